#include "api/service.h"

#include "base/text.h"

namespace binwake::api {

Service::Hold::Hold(Service& service, std::string name)
    : service_(service), name_(std::move(name)) {
  constexpr Millis kPatience{15'000};
  std::unique_lock lock(service_.mutex_);
  if (!service_.released_.wait_for(lock, service_.stop_, kPatience,
                                   [&] { return service_.held_.insert(name_).second; })) {
    throw Refusal(409, "another request is changing connector {}. Try again when it has ended",
                  name_);
  }
}

Service::Hold::~Hold() {
  const std::scoped_lock lock(service_.mutex_);
  service_.held_.erase(name_);
  service_.released_.notify_all();
}

worker::Board& Service::current_board() const {
  worker_.coordinator().catch_up();
  return worker_.board();
}

std::map<std::string, worker::Card> Service::connectors() const {
  std::map<std::string, worker::Card> cards = current_board().cards();
  std::erase_if(cards, [](const auto& each) { return !each.second.order.config; });
  return cards;
}

void Service::change(const worker::Coordinator::Decision& decide) const {
  worker_.coordinator().change(decide, stop_);
}

worker::Card existing(const worker::Board& board, const std::string& name) {
  std::optional<worker::Card> card = board.card(name);
  if (!card) {
    throw Refusal(404, "Connector {} not found", name);
  }
  return std::move(*card);
}

worker::Card supported(const worker::Board& board, const std::string& name) {
  worker::Card card = existing(board, name);
  if (!is_supported(card)) {
    throw Refusal(
        400,
        "connector {} is no MySQL or MariaDB source, so binwake leaves it as it is. Run it "
        "on Kafka Connect, or delete it",
        name);
  }
  return card;
}

bool is_supported(const worker::Card& card) {
  return config::plugin_of(*card.order.config) != nullptr;
}

std::string setting_of(const config::Properties& config, const std::string& key) {
  const auto found = config.find(key);
  return found == config.end() ? "" : std::string(trim(found->second));
}

}  // namespace binwake::api
