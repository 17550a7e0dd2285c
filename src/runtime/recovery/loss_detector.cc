#include "runtime/recovery/loss_detector.h"

#include <algorithm>

#include "encode/debezium/topics.h"
#include "model/setting_ids.h"
#include "model/topic_name.h"
#include "runtime/recovery/publication_history.h"
#include "runtime/rewind/connector_stores.h"
#include "state/stored_state.h"

namespace binwake::recovery {
namespace {

constexpr Millis kPollPeriod{5000};

// Deleting the history topic is Debezium's way to have it rebuilt, so that is no loss. The topic
// must be empty, or no rebuild happens.
bool is_history_rebuild(const RecoveryContext& context, ClusterProbes& clusters,
                        const kafka::Partition& lost) {
  const auto* plan = std::get_if<FromSnapshot>(&context.options().source.start);
  return plan != nullptr && plan->rebuilds_history &&
         context.role_of(lost.topic) == RecoveryContext::Role::kHistory &&
         end_of(clusters.read_ends({lost.topic}), lost) == 0;
}

}  // namespace

LossDetector::~LossDetector() {
  stop_polling();
  save(std::nullopt);
}

void LossDetector::check_start() {
  kafka::LostPartitions findings =
      LossAuditor(context_, clusters_, context_.stop()).audit_local_copy(kafka::kAnswerTimeout);
  if (findings.size() == 1 && is_history_rebuild(context_, clusters_, findings.begin()->first)) {
    context_.log().warn("the history topic is empty, and {} asks for a new history",
                        setting::kSnapshotMode);
    context_.copy().clear_losses({{.last_records = {{findings.begin()->first, {}}}}},
                                 HistoryTexts(), Clock().epoch_millis());
    findings.clear();
  }
  for (const auto& [partition, last_record] : context_.copy().last_records()) {
    acked_offsets_.observe(partition, last_record);
  }
  acked_offsets_.take_advanced();
  record_losses(findings);
  acked_offsets_.throw_if_lost();
  has_started_ = true;
}

config::KafkaSettings LossDetector::watched_settings() {
  config::KafkaSettings settings = context_.kafka();
  const FormatOptions& names = context_.options().format;
  settings.sink.acked_offsets = &acked_offsets_;
  settings.sink.unwatched_topics = {legal_topic_name(names.heartbeat_topic),
                                    names.notification_topic};
  config::StateTopics& state = settings.state;
  for (auto* topic : {&state.offsets, &state.own_offsets, &state.history}) {
    if (*topic) {
      (*topic)->acked_offsets = &acked_offsets_;
    }
  }
  if (state.history) {
    state.history->observer = std::bind_front(&LossDetector::copy_history, this);
  }
  return settings;
}

void LossDetector::begin(const std::optional<std::string>& offset, state::HistoryStore& history) {
  const rewind::CurrentOffset current = rewind::CurrentOffset::of(offset);
  const std::optional<Checkpoint> last = context_.copy().last_checkpoint();
  if (!offset) {
    record_losses(find_lost_offset(context_, clusters_, history));
  } else if (current.stored && !(last && last->offset == current.stored->offset)) {
    adopt_topics(history);
    save(current.text);
  }
  acked_offsets_.throw_if_lost();
  poller_ = std::thread([this] { poll_loop(poller_stop_.get_token()); });
}

void LossDetector::checkpoint(const std::string& offset, const std::function<void()>& store) {
  acked_offsets_.throw_if_lost();
  save(std::nullopt);
  store();
  acked_offsets_.throw_if_lost();
  save(offset);
}

// Starts from the topics' current ends, because the connector has run without this copy: on another
// machine, or under Debezium.
void LossDetector::adopt_topics(state::HistoryStore& history) {
  const std::set<std::string> existing = clusters_.list_record_topics();
  std::set<std::string> topics = PublicationHistory::read(context_.options(), history).table_topics;
  std::erase_if(topics, [&](const std::string& topic) { return !existing.contains(topic); });
  if (context_.kafka().state.history) {
    topics.insert(context_.kafka().state.history->name);
  }
  for (const auto& [partition, last_record] :
       clusters_.read_last_records(clusters_.await_ends(topics, kafka::kAnswerTimeout))) {
    acked_offsets_.observe(partition, last_record);
  }
}

void LossDetector::record_losses(const kafka::LostPartitions& findings) {
  for (const auto& [partition, finding] : findings) {
    acked_offsets_.record_loss(partition, finding);
  }
}

void LossDetector::copy_history(int64_t offset, std::string_view record) {
  constexpr size_t kRecordsPerWrite = 1000;
  // After a loss, the topic's offsets no longer match the copy's.
  if (!acked_offsets_.findings().empty()) {
    return;
  }
  unsaved_.history.emplace(offset, record);
  if (unsaved_.history.size() % kRecordsPerWrite == 0) {
    save(std::nullopt);
  }
}

// A failure only warns: a stale copy costs less than a stopped stream.
void LossDetector::save(std::optional<std::string> offset) {
  kafka::LastRecords moved = acked_offsets_.take_advanced();
  moved.merge(unsaved_.last_records);
  unsaved_.last_records = std::move(moved);
  // Do not save a loss found at startup. Nothing is written, so the next start finds it again, and
  // the cause may be a wrong cluster address.
  unsaved_.losses = has_started_ ? acked_offsets_.findings() : kafka::LostPartitions();
  unsaved_.offset = std::move(offset);
  if (unsaved_.last_records.empty() && unsaved_.history.empty() && unsaved_.losses.empty() &&
      !unsaved_.offset) {
    return;
  }
  try {
    context_.copy().save(unsaved_, Clock().epoch_millis());
    unsaved_ = {};
    if (std::exchange(is_copy_failing_, false)) {
      context_.log().info("the local copy is up to date again");
    }
  } catch (const Error& error) {
    if (!std::exchange(is_copy_failing_, true)) {
      context_.log().warn("{}. The stream continues, and the local copy catches up when it can",
                          error.message());
    }
  }
}

void LossDetector::poll_loop(const std::stop_token& stop) {
  Clock clock;
  LossAuditor audit(context_, clusters_, stop);
  for (clock.sleep(kPollPeriod, stop); !stop.stop_requested(); clock.sleep(kPollPeriod, stop)) {
    try {
      record_losses(audit.poll(acked_offsets_.last_records()));
    } catch (const Stopped&) {
      return;
    } catch (const std::exception& error) {
      context_.log().warn_once("cannot look for losses in Kafka at present: {}", error.what());
    }
  }
}

void LossDetector::stop_polling() {
  poller_stop_.request_stop();
  if (poller_.joinable()) {
    poller_.join();
  }
}

kafka::LostPartitions LossDetector::finish(bool polls_again) {
  stop_polling();
  if (polls_again) {
    ClusterProbes clusters(context_, context_.stop());
    kafka::LastRecords last_records = acked_offsets_.last_records();
    for (const auto& [partition, finding] : acked_offsets_.findings()) {
      last_records.erase(partition);
    }
    record_losses(LossAuditor(context_, clusters, context_.stop()).poll(last_records));
  }
  save(std::nullopt);
  return acked_offsets_.findings();
}

}  // namespace binwake::recovery
