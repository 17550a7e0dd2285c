#include "runtime/worker/distributed_coordinator.h"

#include "base/clock.h"
#include "base/text.h"
#include "engine/supervisor.h"
#include "net/kafka/state_topic.h"

namespace binwake::worker {
namespace {

// Indexes into the follower's list of topics.
constexpr size_t kConfigTopic = 0;
constexpr size_t kSlotTopic = 2;

constexpr Millis kReplyTimeout{5000};

int slot_of(const std::string& connector) {
  return kafka::partition_of(connector, config::kSlotCount);
}

void prepare_topic(kafka::StateTopicOptions options, bool has_fixed_partitions, Log& log,
                   const std::stop_token& stop) {
  const kafka::TopicSpec spec = options.spec;
  options.writer.worker_hooks.give_up = stop;
  kafka::StateTopic topic(std::move(options), log, stop);
  const std::string policy = topic.settings()["cleanup.policy"];
  if (spec.settings.at("cleanup.policy") == "compact" && !policy.empty() && policy != "compact") {
    throw Error(
        "the topic {} has cleanup.policy={}, so its records would expire. Set it to compact",
        topic.name(), policy);
  }
  if (has_fixed_partitions && topic.partitions() != spec.partitions) {
    throw Error("the topic {} has {} partitions, and needs exactly {}. Create it anew",
                topic.name(), topic.partitions(), spec.partitions);
  }
}

}  // namespace

DistributedCoordinator::DistributedCoordinator(const config::WorkerConfig& config,
                                               std::string instance, ClusterState& cluster_state,
                                               ReportStore& report_store,
                                               kafka::SlotGroup::Listener on_assignment, Log& log,
                                               const std::stop_token& stop)
    : settings_(*config.cluster),
      cluster_state_(cluster_state),
      report_store_(report_store),
      on_assignment_(std::move(on_assignment)),
      log_(log),
      instance_(std::move(instance)),
      producer_(settings_.workers.link, log) {
  const kafka::WorkerOptions& workers = settings_.workers;
  producer_.client().connect(stop);
  cluster_id_ = producer_.client().cluster_id();
  if (const int members = kafka::count_members(producer_.client(), workers.group).value_or(0);
      members > 0) {
    throw Error(
        "the group {} has {} of Kafka Connect, which would run the same connectors. Stop them all "
        "first; one that was killed stays a member until its session.timeout.ms has passed",
        workers.group, counted(members, "worker"));
  }
  prepare_topic(settings_.configs, true, log, stop);
  prepare_topic(settings_.statuses, false, log, stop);
  prepare_topic(settings_.offsets, false, log, stop);
  prepare_topic(settings_.slots, true, log, stop);
  const std::vector<kafka::TopicFollower::Subscription> topics = {
      {settings_.configs.name}, {settings_.statuses.name}, {settings_.slots.name, false, 1}};
  follower_.emplace(workers.link, topics, log, stop,
                    std::bind_front(&DistributedCoordinator::take, this));
  follower_->await_start(stop);
  group_.emplace(kafka::SlotGroupOptions{workers.link, workers.own_group(), settings_.slots.name,
                                         config.id, settings_.session},
                 log, on_assignment_);
  watcher_ = std::jthread([this](const std::stop_token& ended) { watch_for_connect(ended); });
  log.info("worker {} joins the cluster {}", config.id, workers.group);
}

void DistributedCoordinator::take(size_t topic, const kafka::Message& message) {
  const std::string key(message.key.value_or(""));
  if (topic != kSlotTopic) {
    cluster_state_.apply(key, message.value, topic == kConfigTopic ? message.offset : 0);
  } else if (key != instance_) {
    try {
      report_store_.take(parse_object(message.value.value_or("")));
    } catch (const Error&) {
      log_.warn_once("the topic {} has a record that is no worker's", settings_.slots.name);
    }
  }
}

// Each writer fences the previous writer, so no leader is needed.
void DistributedCoordinator::change(const Decision& decide, const std::stop_token& stop) {
  const std::scoped_lock lock(writer_mutex_);
  ConnectorMetrics unreported;
  Clock clock;
  engine::Supervisor supervisor({.restarts_max = 19,
                                 .backoff = engine::RestartPolicy::Backoff::kRandom,
                                 .pause = Millis(100),
                                 .pause_max = Millis(2000)},
                                unreported, clock, log_, stop);
  try {
    if (!supervisor.run<kafka::Uncommitted>([&](auto /*failure*/) { try_change(decide, stop); })) {
      throw Stopped();
    }
  } catch (const kafka::Uncommitted& error) {
    throw TransientError("{}. Look whether the change was made, and try again", error.what());
  }
}

void DistributedCoordinator::try_change(const Decision& decide, const std::stop_token& stop) {
  try {
    if (!writer_) {
      const Deadline deadline(stop, kafka::kAnswerTimeout);
      writer_.emplace(settings_.workers.link, "connect-cluster-" + settings_.workers.group, log_,
                      deadline.token());
    }
    if (!read_to_end(kReplyTimeout)) {
      throw TransientError("cannot read the topic {} at present. Check Kafka, and try again",
                           settings_.configs.name);
    }
    if (const std::vector<Record> records = decide(); !records.empty()) {
      follower_->await(writer_->write(settings_.configs.name, records), kReplyTimeout);
    }
  } catch (const kafka::Unreachable& error) {
    throw TransientError("{}", error.what());
  } catch (const DeliveryError&) {
    writer_.reset();
    throw;
  }
}

bool DistributedCoordinator::read_to_end(Millis timeout) {
  const std::optional<int64_t> end = producer_.read_end(settings_.configs.name, timeout);
  return end && follower_->await(*end, timeout);
}

void DistributedCoordinator::catch_up() {
  if (group_->trouble().empty()) {
    read_to_end(Millis(1000));
  }
}

void DistributedCoordinator::post_status(const Record& record) {
  const std::scoped_lock lock(producer_mutex_);
  producer_.send(settings_.statuses.name, std::nullopt, record.key, record.value);
}

void DistributedCoordinator::post_report(const Json& report) {
  const std::string text = to_text(report);
  const std::scoped_lock lock(producer_mutex_);
  producer_.send(settings_.slots.name, 0, instance_, text);
}

bool DistributedCoordinator::is_assigned(const std::string& connector) const {
  return !has_connect_ && group_->has_slot(slot_of(connector));
}

void DistributedCoordinator::verify_assignment(const std::string& connector,
                                               const std::stop_token& stop) const {
  if (!group_->verify_slot(slot_of(connector), stop)) {
    throw TransientError("the group no longer places the connector on this worker");
  }
}

std::string DistributedCoordinator::trouble() const {
  return has_connect_ ? "Kafka Connect has workers in the group " + settings_.workers.group
                      : group_->trouble();
}

void DistributedCoordinator::leave() {
  watcher_ = {};
  group_->leave();
}

// Kafka Connect does not know about binwake's workers, so they stop their connectors while it runs.
void DistributedCoordinator::watch_for_connect(const std::stop_token& stop) {
  constexpr Millis kPeriod{5000};
  Clock clock;
  for (clock.sleep(kPeriod, stop); !stop.stop_requested(); clock.sleep(kPeriod, stop)) {
    if (!group_->trouble().empty()) {
      continue;
    }
    // The broker may delete an emptied group before a poll sees it empty.
    const std::optional<int> members =
        kafka::count_members(producer_.client(), settings_.workers.group, 0);
    if (!members || has_connect_.exchange(members > 0) == (members > 0)) {
      continue;
    }
    if (members > 0) {
      log_.warn("{}, so this worker runs no connector until they have gone", trouble());
    } else {
      log_.info("Kafka Connect has gone, so this worker runs its connectors again");
    }
    on_assignment_(false);
  }
}

}  // namespace binwake::worker
