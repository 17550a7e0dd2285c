#include "runtime/recovery/loss_auditor.h"

#include <algorithm>

#include "model/calendar.h"
#include "runtime/recovery/publication_history.h"
#include "state/kafka/stores.h"

namespace binwake::recovery {
namespace {

std::string describe_end(const kafka::EndOffsets& ends, const kafka::Partition& partition) {
  const auto& partitions = ends.at(partition.topic);
  if (std::ssize(partitions) <= partition.number) {
    return partitions.empty() ? "the topic does not exist" : "the partition does not exist";
  }
  const int64_t end = end_of(ends, partition).value_or(0);
  return end == 0 ? "it is empty" : fmt::format("it ends before the offset {}", end);
}

bool has_tombstone(const RecoveryContext& context) {
  return std::ranges::any_of(context.offset_topics(), [&](kafka::StateTopicOptions options) {
    options.creates_at_once = options.checks_settings = false;
    kafka::OffsetTopic topic(std::move(options), context.log(), context.stop());
    return !topic.load_offset(context.offset_key()) && topic.has_found_key();
  });
}

bool has_records(ClusterProbes& clusters, const std::set<std::string>& topics) {
  return std::ranges::any_of(
      clusters.await_ends(topics, kafka::kAnswerTimeout), [](const auto& topic) {
        return std::ranges::any_of(topic.second,
                                   [](std::optional<int64_t> end) { return end > 0; });
      });
}

// A partition's recorded tips, and how many of them may still be in Kafka.
struct TipSearch {
  std::vector<SavedTip> saved_tips;
  size_t intact = 0;
  bool is_proven = false;

  // Skips the tips that can be judged without fetching a record.
  void skip_unverifiable(int64_t end) {
    for (; intact > 0 && !is_proven; --intact) {
      const kafka::LastRecord& last_record = saved_tips[intact - 1].last_record;
      is_proven = last_record.offset < 0;
      if (is_proven || (last_record.offset < end && last_record.checksum)) {
        return;
      }
    }
  }
};

// Finds each partition's last intact tip. Kafka loses only the end of a log, so one intact record
// proves all earlier records.
void find_intact_tips(std::map<kafka::Partition, TipSearch>& searches, ClusterProbes& clusters,
                      const kafka::EndOffsets& ends) {
  while (true) {
    std::map<kafka::Partition, int64_t> offsets;
    for (auto& [partition, search] : searches) {
      search.skip_unverifiable(end_of(ends, partition).value_or(0));
      if (search.intact > 0 && !search.is_proven) {
        offsets[partition] = search.saved_tips[search.intact - 1].last_record.offset;
      }
    }
    if (offsets.empty()) {
      return;
    }
    kafka::LastRecords records = clusters.read_records(offsets);
    for (const auto& [partition, offset] : offsets) {
      TipSearch& search = searches.at(partition);
      search.is_proven = records[partition] == search.saved_tips[search.intact - 1].last_record;
      search.intact -= search.is_proven ? 0 : 1;
    }
  }
}

void bound(Loss& loss, const TipSearch& search, const std::vector<Checkpoint>& checkpoints) {
  loss.first_offset =
      search.intact == 0 ? 0 : search.saved_tips[search.intact - 1].last_record.offset + 1;
  loss.last_offset = std::max(loss.first_offset, search.saved_tips.back().last_record.offset);
  const int64_t first_lost_checkpoint = search.intact < search.saved_tips.size()
                                            ? search.saved_tips[search.intact].checkpoint
                                            : INT64_MAX;
  const auto later =
      std::ranges::lower_bound(checkpoints, first_lost_checkpoint, {}, &Checkpoint::id);
  if (later != checkpoints.begin()) {
    loss.complete_until = static_cast<size_t>(later - checkpoints.begin()) - 1;
  }
}

std::string describe_span(const Loss& loss, const std::vector<Checkpoint>& checkpoints) {
  if (checkpoints.empty()) {
    return "";
  }
  const std::string until = source_time_of(checkpoints.back().offset.furthest());
  if (!loss.complete_until) {
    return ", with changes up to " + until;
  }
  return fmt::format(", with changes from {} to {}",
                     source_time_of(checkpoints[*loss.complete_until].offset.furthest()), until);
}

}  // namespace

kafka::LostPartitions LossAuditor::audit_local_copy(std::optional<Millis> timeout) {
  kafka::LostPartitions findings = context_.copy().losses();
  const auto is_found = [&](const auto& each) { return findings.contains(each.first); };
  kafka::LastRecords last_records = context_.copy().last_records();
  std::erase_if(last_records, is_found);
  // A restart needs the history from its first record on.
  kafka::LastRecords permanent;
  if (const auto first = context_.copy().first_history_record();
      first && context_.kafka().state.history) {
    permanent[{context_.kafka().state.history->name, 0}] = *first;
  }
  std::set<std::string> topics = topics_of(last_records);
  topics.merge(topics_of(permanent));
  clusters_.connect(topics);
  const kafka::EndOffsets ends = clusters_.await_ends(topics, timeout);

  findings.merge(confirm(last_records, ends, Expiry::kAllowed));
  std::erase_if(permanent, is_found);
  findings.merge(confirm(permanent, ends, Expiry::kNever));
  return findings;
}

kafka::LostPartitions LossAuditor::poll(const kafka::LastRecords& last_records) {
  const bool is_unchanged = last_records == last_records_;
  const kafka::EndOffsets cached = clusters_.cached_ends(topics_of(last_records));
  if (is_unchanged && !cached.empty() && cached == unchanged_ends_) {
    clusters_.close_connections();
    return {};
  }
  const kafka::EndOffsets ends = clusters_.read_ends(topics_of(last_records));
  kafka::LastRecords expected = last_records;
  for (auto& [partition, last_record] : expected) {
    const std::optional<int64_t> end = end_of(ends, partition);
    // A partition that is being written is checked through its acknowledgements.
    const bool is_quiet = std::exchange(last_records_[partition], last_record) == last_record;
    if (!is_quiet) {
      compared_ends_.erase(partition);
    }
    const bool needs_record =
        is_quiet && end && std::exchange(compared_ends_[partition], *end) != *end;
    last_record.checksum = needs_record ? last_record.checksum : std::nullopt;
  }
  kafka::LostPartitions findings = confirm(expected, ends, Expiry::kAllowed);
  unchanged_ends_ = is_unchanged && findings.empty() ? ends : kafka::EndOffsets();
  return findings;
}

// Checks each suspected loss twice: a broker that has just started or lost leadership may give a
// stale answer.
kafka::LostPartitions LossAuditor::confirm(const kafka::LastRecords& last_records,
                                           const kafka::EndOffsets& ends, Expiry expiry) {
  constexpr Millis kPause{2000};
  kafka::LastRecords suspects;
  for (const auto& [partition, finding] : compare(last_records, ends, expiry)) {
    suspects[partition] = last_records.at(partition);
  }
  if (suspects.empty()) {
    return {};
  }
  Clock().sleep(kPause, stop_);
  const kafka::EndOffsets later = clusters_.await_ends(topics_of(suspects), kafka::kAnswerTimeout);
  kafka::LostPartitions findings = compare(suspects, later, expiry);
  if (stop_.stop_requested()) {
    throw Stopped();
  }
  return findings;
}

kafka::LostPartitions LossAuditor::compare(const kafka::LastRecords& last_records,
                                           const kafka::EndOffsets& ends, Expiry expiry) {
  kafka::LostPartitions findings;
  std::map<kafka::Partition, int64_t> offsets;
  for (const auto& [partition, last_record] : last_records) {
    const std::optional<int64_t> end = end_of(ends, partition);
    if (end && *end <= last_record.offset) {
      findings[partition] = describe_end(ends, partition);
    } else if (end && last_record.checksum) {
      offsets[partition] = last_record.offset;
    }
  }
  for (const auto& [partition, record] : clusters_.read_records(offsets)) {
    if (record.checksum && record != last_records.at(partition)) {
      findings[partition] = fmt::format("it has another record at the offset {}", record.offset);
    } else if (!record.checksum && expiry == Expiry::kNever) {
      findings[partition] = "its first records have been deleted";
    }
  }
  return findings;
}

kafka::LostPartitions find_lost_offset(const RecoveryContext& context, ClusterProbes& clusters,
                                       state::HistoryStore& history) {
  if (context.offset_topics().empty()) {
    return {};
  }
  const PublicationHistory publications = PublicationHistory::read(context.options(), history);
  const bool has_had_one = context.copy().last_checkpoint().has_value();
  if (publications.ends_with_reset ||
      !(has_had_one || has_records(clusters, publications.table_topics)) ||
      has_tombstone(context)) {
    return {};
  }
  return {{{context.offset_topics()[0].name, kWholeTopic},
           has_had_one ? "it has no offset under this name"
                       : "it has no offset under this name, although there is a history and there "
                         "are records"}};
}

LossReport LossReport::assess(const RecoveryContext& context, ClusterProbes& clusters,
                              const kafka::LostPartitions& findings,
                              std::optional<Millis> timeout) {
  std::map<kafka::Partition, TipSearch> searches;
  for (const auto& [partition, finding] : findings) {
    if (const std::vector<SavedTip> saved_tips = context.copy().saved_tips(partition);
        !saved_tips.empty()) {
      searches[partition] = {saved_tips, saved_tips.size()};
    }
  }
  find_intact_tips(searches, clusters, clusters.await_ends(topics_of(searches), timeout));

  LossReport loss_report{.checkpoints = context.copy().checkpoints()};
  for (const auto& [partition, finding] : findings) {
    Loss& loss =
        loss_report.losses.emplace_back(Loss{partition, context.role_of(partition.topic), finding});
    if (searches.contains(partition)) {
      bound(loss, searches.at(partition), loss_report.checkpoints);
    }
  }
  return loss_report;
}

std::set<std::string> LossReport::topics(RecoveryContext::Role role) const {
  std::set<std::string> names;
  for (const Loss& loss : losses) {
    if (loss.role == role) {
      names.insert(loss.partition.topic);
    }
  }
  return names;
}

std::vector<std::string> LossReport::describe() const {
  std::vector<std::string> lines;
  for (const Loss& loss : losses) {
    const auto& [topic, number] = loss.partition;
    const std::string place =
        number == kWholeTopic ? topic : fmt::format("{}, partition {}", topic, number);
    if (loss.role == RecoveryContext::Role::kRecords) {
      lines.push_back(fmt::format("topic {}, offsets {} to {}{}: {}", place, loss.first_offset,
                                  loss.last_offset, describe_span(loss, checkpoints),
                                  loss.finding));
    } else {
      lines.push_back(fmt::format(
          "{} topic {}: {}", loss.role == RecoveryContext::Role::kOffsets ? "offset" : "history",
          place, loss.finding));
    }
  }
  return lines;
}

std::string source_time_of(const Position& position) {
  return position.epoch_seconds == 0 ? position.in_log.to_string()
                                     : iso_time(position.epoch_seconds * kMicrosPerSecond);
}

}  // namespace binwake::recovery
