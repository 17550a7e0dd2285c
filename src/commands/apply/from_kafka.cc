#include "commands/apply/from_kafka.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "base/text.h"
#include "commands/apply/loss_checks.h"
#include "commands/apply/partition_merger.h"
#include "encode/debezium/topics.h"
#include "model/position.h"
#include "model/setting_ids.h"
#include "net/kafka/topic_admin.h"

namespace binwake::apply {
namespace {

using Edge = kafka::Fetcher::Edge;
using Group = std::vector<PartitionCursor*>;

int64_t offset_in(const kafka::TopicOffsets& offsets, const std::string& topic, size_t partition) {
  const auto found = offsets.find(topic);
  return found != offsets.end() && partition < found->second.size() ? found->second[partition] : 0;
}

// The prefix that all table topics share, under any naming strategy.
std::string table_topic_prefix(const FormatOptions& format) {
  const std::string one = debezium::topic_name_of(format, {"a", "a"});
  const std::string other = debezium::topic_name_of(format, {"b", "b"});
  return {one.begin(), std::ranges::mismatch(one, other).in1};
}

// For the writers' pipelines, which apply the replica's own masks and exclusions.
PipelineSpec masking_spec(const replica::Spec& spec, const TopicSource& topic_source) {
  PipelineSpec masking{.name = spec.name};
  masking.source.metrics = topic_source.metrics;
  masking.source.selection = {.tables = spec.only_tables,
                              .uninheriting_columns = spec.unmasked_columns,
                              .lineage = spec.selection.lineage};
  masking.format.column_rules = spec.masks;
  masking.format.guards_capture = true;
  return masking;
}

// The main loop of apply. Each round reads the connector's offset, then the topics' end offsets,
// then the history's end. So the topics' ends cover every row before a DDL that the offset has
// passed, and the history has every DDL before a row within those ends.
class TopicApplier {
 public:
  TopicApplier(const TopicSource& topic_source, replica::Target& target,
               RejectionTracker& rejections, Log& log, const std::stop_token& stop)
      : topic_source_(topic_source),
        spec_(target.spec()),
        rejections_(rejections),
        log_(log),
        stop_(stop),
        pipeline_(masking_spec(spec_, topic_source)),
        destination_(target.open_destination(pipeline_.source, clock_, log, stop)),
        fetcher_(topic_source.consumer, log, stop),
        history_(topic_source, spec_, *destination_, log, stop),
        skips_(worker(0).state(), *topic_source.metrics, log) {}

  void run() {
    log_startup(history_.find_end());
    if (history_.is_first_apply()) {
      await_history();
    }
    history_.start();
    std::optional<int64_t> last_record;
    for (bool is_first = true;; is_first = false) {
      const Instant began = clock_.now();
      poll_offsets(is_first);
      const int64_t history_end = history_.find_end();
      if (is_first && topic_source_.until_caught_up) {
        last_record = history_end;
      }
      if (is_first) {
        topic_source_.metrics->record_streaming();
      }
      apply_round();
      rejections_.clear();
      topic_source_.metrics->record_activity();
      if (!is_waiting_ && goals_ == committed_) {
        topic_source_.metrics->record_end_of_log();
      }
      if (last_record && history_.next_offset() >= *last_record) {
        break;
      }
      pause(kRoundPeriod - std::chrono::duration_cast<Millis>(clock_.now() - began));
    }
    uint64_t rows = 0;
    for (const ApplyWorker& worker : workers_) {
      rows += worker.rows();
    }
    log_.info("caught up, after {}", counted(rows, "change"));
  }

 private:
  static constexpr Millis kRoundPeriod{100};

  void pause(Millis duration) {
    clock_.sleep(duration, stop_);
    if (stop_.stop_requested()) {
      throw Stopped();
    }
  }

  // A starting connector writes its tables one by one. Wait until the checks can see them all.
  void await_history() {
    int64_t previous = 0;
    for (int64_t end = history_.find_end(); end == 0 || end != previous;
         end = history_.find_end()) {
      previous = end;
      pause(kRoundPeriod);
    }
  }

  void log_startup(int64_t history_end) {
    if (history_end > 0) {
      log_.info("applying the topics of {}", topic_source_.format.topic_prefix);
    } else if (topic_source_.until_caught_up) {
      throw Error("the history topic {} is missing or empty. Check {}, and run the {} first",
                  topic_source_.history.name, setting::kOffsetKey, setting::kConnector);
    } else {
      log_.info("waiting for the {} to write its history topic {}", setting::kConnector,
                topic_source_.history.name);
    }
  }

  void poll_offsets(bool is_first) {
    constexpr Millis kListingPeriod{1000};
    const std::optional<Barrier>& snapshot = history_.lookahead().new_snapshot();
    const bool is_unchecked = snapshot && snapshot->made_epoch_millis != checked_snapshot_;
    if (is_waiting_ || is_unchecked) {
      offset_ = topic_source_.read_offset();
    }
    if (is_unchecked && offset_ && !offset_->snapshot_unfinished &&
        offset_->furthest().has_reached(snapshot->position)) {
      finished_snapshot_ = snapshot->made_epoch_millis;
    }
    if (is_first || is_waiting_ || clock_.now() >= last_listing_ + kListingPeriod) {
      last_listing_ = clock_.now();
      listed_ = fetcher_.list_topics(table_topic_prefix(topic_source_.format));
    }
    // Aim for the previous round's ends: few records older than those are still in flight.
    goals_ = std::exchange(committed_, fetcher_.read_edges(listed_, Edge::kCommittedEnd));
    if (is_first || topic_source_.until_caught_up) {
      goals_ = committed_;
    }
    starts_ = fetcher_.read_edges(listed_, Edge::kStart);
    ends_ = fetcher_.read_edges(listed_, Edge::kEnd);
  }

  void apply_round() {
    while (true) {
      const Barrier* barrier = history_.advance();
      const bool is_passed =
          barrier != nullptr &&
          (barrier->changes_log || (offset_ && offset_->furthest().has_reached(barrier->position)));
      drain(is_passed ? ends_ : goals_, barrier);
      if (!is_passed) {
        if (barrier == nullptr) {
          check_empty_snapshots();
        }
        warn_if_waiting(barrier);
        return;
      }
      is_waiting_ = false;
      if (barrier->changes_log) {
        offset_.reset();
      }
      history_.apply_waiting();
    }
  }

  // An empty table gets no record from a new snapshot, so no PartitionMerger sees that snapshot.
  void check_empty_snapshots() {
    const int64_t began = finished_snapshot_;
    if (began == checked_snapshot_) {
      return;
    }
    bool is_all_checked = true;
    for (const auto& [id, name] : topic_names_) {
      const auto found = topics_.find(name);
      if (found == topics_.end()) {
        continue;
      }
      DataTopic& topic = found->second;
      int64_t last = topic.progress.empty_snapshot_epoch_millis;
      for (const PartitionProgress& each : topic.progress.partitions) {
        last = std::max(last, each.last_stamp.epoch_nanos / 1'000'000);
      }
      if (last == 0 || last >= began) {
        continue;
      }
      if (std::ranges::any_of(topic.partitions, [](const PartitionCursor& each) {
            return each.progress().next < each.end;
          })) {
        is_all_checked = false;
        continue;
      }
      report_new_snapshot(id, spec_, log_);
      topic.progress.empty_snapshot_epoch_millis = began;
      topic.has_unstored_progress = true;
      worker(0).adopt(topic);
      worker(0).finish();
    }
    if (is_all_checked) {
      checked_snapshot_ = began;
    }
  }

  void warn_if_waiting(const Barrier* barrier) {
    constexpr Millis kWarningPeriod{10'000};
    if (!std::exchange(is_waiting_, barrier != nullptr)) {
      last_warning_ = clock_.now();
    } else if (is_waiting_ && clock_.now() >= last_warning_ + kWarningPeriod) {
      last_warning_ = clock_.now();
      log_.warn(
          "the DDL at {0} waits for the {1}'s stored offset to pass it. Check that the {1} runs{2}",
          barrier->position.in_log.to_string(), setting::kConnector,
          UserMessage("; Debezium stores it each offset.flush.interval.ms, and on a quiet source "
                      "needs heartbeat.interval.ms")
              .for_pipeline(""));
    }
  }

  // Call after the history has advanced.
  void refresh_tables() {
    std::set<TablePtr> checked;
    std::vector<TablePtr> unchecked;
    topic_names_.clear();
    for (const auto& [id, table] : history_.catalog().tables()) {
      if (!history_.follows(id)) {
        continue;
      }
      if (!checked_.contains(table)) {
        check_masks(*table, topic_source_, history_.lookahead().hashed_columns(), spec_);
        unchecked.push_back(table);
      }
      checked.insert(table);
      topic_names_[id] = debezium::topic_name_of(topic_source_.format, id);
    }
    destination_->ensure_tables(unchecked);
    check_missing_topics();
    checked_ = std::move(checked);
    for (ApplyWorker& worker : workers_) {
      worker.forget_tables();
    }
    linked_topics_.reset();
  }

  // A separate client, because the fetcher's would cache for a while that a topic is missing.
  kafka::Client& probe_client() {
    if (!probe_client_) {
      kafka::ClientSettings settings = topic_source_.consumer;
      settings["allow.auto.create.topics"] = "false";
      probe_client_.emplace(settings, log_).connect(stop_);
    }
    return *probe_client_;
  }

  // Kafka's listing omits topics that the user may not see, as if they had no rows yet.
  void check_missing_topics() {
    for (const auto& [id, name] : topic_names_) {
      if (!listed_.contains(name) && probed_.insert(name).second &&
          kafka::is_forbidden(probe_client(), name)) {
        throw Error(
            "Kafka's user may not see the topic {}, which has the rows of table {}. Allow it to "
            "read and describe the topic, or leave the table out with --table",
            name, id.to_string());
      }
    }
  }

  // Topics linked by foreign keys are merged, so a cascade hits the same rows as on the source.
  const std::set<std::string>& linked_topics() {
    if (!linked_topics_) {
      linked_topics_.emplace();
      for (const auto& [id, name] : topic_names_) {
        if (destination_->cascade_role_of(id).is_linked) {
          linked_topics_->insert(name);
        }
      }
    }
    return *linked_topics_;
  }

  void drain(const kafka::TopicOffsets& goals, const Barrier* barrier) {
    // A new lineage link or hash may put a column of an unchanged table under a mask.
    const auto& lineage = spec_.selection.lineage;
    const uint64_t masks_revision =
        (lineage ? lineage->revision() : 0) + history_.lookahead().hashed_columns().size();
    if (std::exchange(refreshed_masks_, masks_revision) != masks_revision) {
      checked_.clear();
      refreshed_version_ = 0;
    }
    if (std::exchange(refreshed_version_, history_.version()) != history_.version()) {
      refresh_tables();
    }
    std::map<std::string, Group> groups;
    std::set<std::string> opened;
    for (const auto& [id, name] : topic_names_) {
      if (ends_.contains(name) && opened.insert(name).second) {
        Group& group = groups[linked_topics().contains(name) ? "" : name];
        for (PartitionCursor& partition : open_topic(name, goals).partitions) {
          group.push_back(&partition);
        }
      }
    }
    for (auto& [name, topic] : topics_) {
      for (PartitionCursor& partition : topic.partitions) {
        if (!opened.contains(name)) {
          partition.release();
        }
      }
    }
    std::vector<Group> due;
    size_t partitions = 0;
    for (auto& [name, group] : groups) {
      partitions += group.size();
      if (std::ranges::any_of(
              group, [](PartitionCursor* each) { return each->progress().next < each->goal; })) {
        due.push_back(std::move(group));
      }
    }
    constexpr size_t kFetchedAheadMax = 32;
    run_workers(due, barrier, partitions > kFetchedAheadMax);
  }

  DataTopic& open_topic(const std::string& name, const kafka::TopicOffsets& goals) {
    const auto [place, is_new] = topics_.try_emplace(name);
    DataTopic& topic = place->second;
    if (is_new) {
      topic.name = name;
      topic.progress = read_progress(topic);
      topic.decode = decoder_for(topic_source_.registry.get());
      topic.decode_key = decoder_for(topic_source_.key_registry.get());
    }
    const size_t count = ends_.at(name).size();
    const size_t known = topic.progress.partitions.size();
    topic.progress.partitions.resize(std::max(count, known));
    for (size_t i = 0; i < count; ++i) {
      const bool is_unchecked = i == topic.partitions.size();
      PartitionCursor& partition = is_unchecked
                                       ? topic.partitions.emplace_back(fetcher_, skips_, topic, i)
                                       : topic.partitions[i];
      partition.start = offset_in(starts_, name, i);
      partition.end = offset_in(ends_, name, i);
      partition.goal = std::min(partition.end, offset_in(goals, name, i));
      if (is_unchecked ? !partition.is_unchanged() : partition.progress().next > partition.end) {
        restart_partition(partition);
      }
      if (partition.progress().next < partition.start) {
        skip_gap(partition);
      }
    }
    return topic;
  }

  DataTopic::Decoder decoder_for(avro::Registry* registry) {
    if (registry == nullptr) {
      return {};
    }
    return [this, registry](Buffer& out, std::string_view bytes, const kafka::Message& message) {
      const avro::Framing& framing = registry->framing();
      if (const auto framed = framing.split(bytes, [&] { return message.headers(); })) {
        registry->append_as_json(out, *framed, {log_, stop_});
      } else if (framing.is_json()) {
        out.append(bytes);  // from before the connector had this converter
      } else {
        throw Error("it is not Avro with a schema's id, as the config's converter says");
      }
    };
  }

  [[nodiscard]] TopicProgress read_progress(const DataTopic& topic) const {
    const std::optional<std::string> text = destination_->load_position(topic.position_name());
    try {
      return text ? TopicProgress::parse(*text) : TopicProgress();
    } catch (const Error& error) {
      throw Error("{} is damaged in its part {}: {}. Restore it", destination_->state_place(),
                  topic.position_name(), error.message());
    }
  }

  // The records that Kafka has lost may include some that were never applied.
  void restart_partition(PartitionCursor& partition) {
    const int64_t last_applied = partition.progress().last_stamp.epoch_nanos;
    if (!topic_source_.accepts_gap &&
        !history_.lookahead().has_replay_between(last_applied, INT64_MAX)) {
      throw Error(
          "{} has lost records, perhaps also some that were never applied. Run binwake recover for "
          "what writes the topic, or rewind that to before them; or give --accept-gap to continue "
          "without them",
          partition.name());
    }
    log_.warn("{} has lost records since they were applied, and is read again from its start",
              partition.name());
    partition.start_at(partition.start);
  }

  void skip_gap(PartitionCursor& partition) {
    const std::string gap =
        fmt::format("Kafka has removed the offsets {} to {} of {} unread",
                    partition.progress().next, partition.start - 1, partition.name());
    if (!topic_source_.accepts_gap) {
      throw Error(
          "{}. Rewind what writes the topic to before them, or have it take a snapshot of the "
          "table, which does not bring back deletes; then give --accept-gap",
          gap);
    }
    log_.warn("{}. Continuing without them", gap);
    partition.start_at(partition.start);
    worker(0).adopt(partition.topic());
    worker(0).finish();
  }

  ApplyWorker& worker(size_t number) {
    while (workers_.size() <= number) {
      workers_.emplace_back(
          ApplyWorker::Context{topic_source_, pipeline_, spec_, history_, rejections_, log_},
          workers_.empty() ? destination_ : destination_->open_writer(), stop_);
    }
    return workers_[number];
  }

  void run_workers(const std::vector<Group>& groups, const Barrier* barrier, bool frees_memory) {
    std::atomic<size_t> next = 0;
    std::stop_source failure;
    const std::stop_callback on_stop(stop_, [&] { failure.request_stop(); });
    const LogOrder order = LogOrder::of_this_thread();
    const auto work = [&](ApplyWorker& worker) {
      LogOrder::of_this_thread() = order;
      try {
        for (size_t i = next++; i < groups.size(); i = next++) {
          PartitionMerger(worker, skips_, groups[i], barrier).run(failure.get_token());
          for (PartitionCursor* partition : frees_memory ? groups[i] : Group()) {
            partition->release();
          }
        }
        worker.finish();
      } catch (const Stopped&) {
        return;  // another worker has failed, or the stop is thrown below
      } catch (...) {
        failure.request_stop();
        throw;
      }
    };
    std::vector<std::future<void>> results;
    for (size_t i = 0; i < std::min(groups.size(), topic_source_.writers); ++i) {
      results.push_back(std::async(std::launch::async, work, std::ref(worker(i))));
    }
    for (std::future<void>& result : results) {
      result.get();
    }
    if (stop_.stop_requested()) {
      throw Stopped();
    }
  }

  const TopicSource& topic_source_;
  const replica::Spec& spec_;
  RejectionTracker& rejections_;
  Log& log_;
  std::stop_token stop_;
  Clock clock_;
  PipelineSpec pipeline_;
  // It runs the DDL, and is also the first writer.
  std::shared_ptr<replica::ReplicaDestination> destination_;
  kafka::Fetcher fetcher_;
  HistoryApplier history_;
  std::deque<ApplyWorker> workers_;
  RecordSkips skips_;
  std::map<std::string, DataTopic> topics_;

  std::optional<Offset> offset_;
  // Whether a DDL is waiting for offset_ to pass it.
  bool is_waiting_ = false;
  Instant last_warning_;
  // Start times of new snapshots, in epoch milliseconds, or 0.
  int64_t finished_snapshot_ = 0;
  int64_t checked_snapshot_ = 0;
  std::map<std::string, int> listed_;
  Instant last_listing_;
  kafka::TopicOffsets starts_;
  kafka::TopicOffsets goals_;
  kafka::TopicOffsets committed_;
  kafka::TopicOffsets ends_;

  uint64_t refreshed_version_ = 0;
  uint64_t refreshed_masks_ = 0;
  std::set<TablePtr> checked_;
  std::optional<kafka::Client> probe_client_;
  std::set<std::string> probed_;
  std::map<TableId, std::string> topic_names_;
  std::optional<std::set<std::string>> linked_topics_;
};

}  // namespace

Attempt apply_from_kafka(const TopicSource& topic_source, replica::Target& target, Log& log,
                         const std::stop_token& stop) {
  check_operations(topic_source, target.spec(), log);
  // A restart takes a second, so a late partition has a minute.
  RejectionTracker tracker(topic_source.until_caught_up ? 2 : 60);
  return
      [&topic_source, &target, &log, stop, tracker](const std::function<void()>& on_start) mutable {
        try {
          TopicApplier applier(topic_source, target, tracker, log, stop);
          on_start();
          applier.run();
        } catch (const replica::RowRejected& rejected) {
          tracker.restart_after(rejected);
          throw;
        }
      };
}

}  // namespace binwake::apply
