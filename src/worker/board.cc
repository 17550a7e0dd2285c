#include "worker/board.h"

namespace binwake::worker {

void Board::apply(const std::string& key, std::optional<std::string_view> value, int64_t place) {
  std::optional<Said> said;
  try {
    said = read_record(key, value);
  } catch (const Error& error) {
    log_.warn("the record with the key {} is left aside: {}", key, error.what());
  }
  if (!said) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    take(*said, place);
  }
  changed_.notify_all();
  if (!std::holds_alternative<Said::Topic>(said->what)) {
    on_change_();
  }
}

void Board::take(const Said& said, int64_t place) {
  if (const auto* logger = std::get_if<Said::Logger>(&said.what)) {
    if (is_live_) {
      loggers_[said.name] = {logger->level, Clock().epoch_millis()};
    }
    return;
  }
  if (const auto* topic = std::get_if<Said::Topic>(&said.what)) {
    if (topic->is_used) {
      topics_[said.name].insert(topic->name);
    } else if (topics_[said.name].erase(topic->name); topics_[said.name].empty()) {
      topics_.erase(said.name);
    }
    return;
  }
  Card& card = cards_[said.name];
  Order& order = card.order;
  if (const auto* status = std::get_if<Said::Status>(&said.what)) {
    (status->is_task ? card.task : card.connector) = status->state;
  } else {
    order.revision = place;
  }
  if (const auto* given = std::get_if<Said::Config>(&said.what)) {
    if (given->config) {
      order.birth = order.config ? order.birth : place;
      order.config = std::make_shared<const config::Properties>(*given->config);
    } else {
      order = {};
    }
  } else if (const auto* target = std::get_if<Target>(&said.what)) {
    order.target = *target;
  } else if (const auto* restart = std::get_if<Said::Restart>(&said.what)) {
    ++(restart->is_only_if_failed ? order.restarts_if_failed : order.restarts);
  }
  // A first target comes before the config.
  if (!order.config && order.target == Target::kStarted && !card.connector && !card.task) {
    cards_.erase(said.name);
  }
}

void Board::go_live() {
  const std::scoped_lock lock(mutex_);
  is_live_ = true;
}

std::map<std::string, Card> Board::cards() const {
  const std::scoped_lock lock(mutex_);
  return cards_;
}

std::optional<Card> Board::card(const std::string& name) const {
  return await(name, [](const Card& /*card*/) { return true; }, Millis(0), {});
}

std::optional<Card> Board::await(const std::string& name,
                                 const std::function<bool(const Card&)>& holds, Millis patience,
                                 const std::stop_token& stop) const {
  const auto is_known = [&] { return cards_.contains(name) && cards_.at(name).order.config; };
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, patience, [&] { return !is_known() || holds(cards_.at(name)); });
  return is_known() ? std::optional(cards_.at(name)) : std::nullopt;
}

std::set<std::string> Board::topics(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return topics_.contains(name) ? topics_.at(name) : std::set<std::string>();
}

bool Board::has_topic(const std::string& name, const std::string& topic) const {
  const std::scoped_lock lock(mutex_);
  return topics_.contains(name) && topics_.at(name).contains(topic);
}

std::map<std::string, LoggerLevel> Board::loggers() const {
  const std::scoped_lock lock(mutex_);
  return loggers_;
}

}  // namespace binwake::worker
