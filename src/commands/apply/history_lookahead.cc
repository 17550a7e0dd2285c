#include "commands/apply/history_lookahead.h"

#include <algorithm>

#include "base/json_tree.h"
#include "source/ddl/lineage_links.h"
#include "source/ddl/parser.h"
#include "state/recovery_notes.h"
#include "state/stored_history.h"
#include "state/stored_state.h"

namespace binwake::apply {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;

bool has_time_between(const std::set<int64_t>& epoch_millis, int64_t first_epoch_nanos,
                      int64_t last_epoch_nanos) {
  const auto next = epoch_millis.lower_bound(first_epoch_nanos / kNanosPerMilli);
  return next != epoch_millis.end() && *next <= last_epoch_nanos / kNanosPerMilli;
}

void expect_renames_of(const HistoryRecord& record, Lineage& lineage) {
  ddl::StatementContext context{.database = record.database};
  ddl::Statement statement = ddl::parse_statement(record.ddl, context);
  // The history does not say under which sql_mode a statement ran.
  if (std::holds_alternative<ddl::UnparsedStatement>(statement.body)) {
    context.dialect.ansi_quotes = true;
    statement = ddl::parse_statement(record.ddl, context);
  }
  for (const Lineage::Link& rename : ddl::links_of(statement, context).renames) {
    lineage.expect_rename(rename);
  }
}

}  // namespace

void HistoryOverview::add(const HistoryRecord& record) {
  if (record.position.gtids) {
    gtids = record.position.gtids;
  }
  for (const TableChange& change : record.table_changes) {
    for (const TableId& id : {change.id, change.previous_id.value_or(change.id)}) {
      if (const auto known = tables.find(id); known != tables.end()) {
        known->second.is_superseded = true;
      }
    }
    if (change.table) {
      tables.try_emplace(change.id, Definitions{change.table});
      for (const Column& column : change.table->columns) {
        columns.insert({change.id, column.name});
      }
    }
  }
}

void HistoryLookahead::begin_at(int64_t offset) {
  reader_.emplace(fetcher_, topic_source_.history.name, 0);
  reader_->seek(offset);
}

void HistoryLookahead::read_to(int64_t end) {
  while (const rd_kafka_message_s* raw = reader_->peek(end)) {
    const auto message = kafka::Message::of(*raw);
    try {
      read(message.value.value_or(""), message.offset);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): HistoryApplier reports it
    }
    reader_->pop();
  }
}

void HistoryLookahead::read(std::string_view text, int64_t offset) {
  const std::string& prefix = topic_source_.format.topic_prefix;
  if (const auto note = state::RecoveryNote::read(text, prefix)) {
    if (note->kind == state::RecoveryNote::Kind::kHistoryFollows) {
      start_ = offset + 1;
    } else {
      replay_epoch_millis_.insert(note->epoch_millis);
      recovery_epoch_millis_.insert(note->epoch_millis);
    }
    return;
  }
  if (const auto note = state::read_column_note(text, prefix)) {
    read_column_note(*note, text);
    return;
  }
  const bool may_start_snapshot = text.find("\"SET ") != std::string_view::npos;
  if (!overview_ && !expects_renames_ && !may_start_snapshot && !state::may_be_note_record(text) &&
      !state::may_be_move_record(text)) {
    return;
  }
  const HistoryRecord record = state::read_history_record(text, prefix).value_or(HistoryRecord());
  if (overview_) {
    overview_->add(record);
  }
  if (expects_renames_ && record.role == HistoryRole::kChange) {
    expect_renames_of(record, *lineage_);
  }
  const auto* part = std::get_if<JobPart>(&record.note.body);
  if (record.role == HistoryRole::kMove) {
    replay_epoch_millis_.insert(record.written_epoch_millis);
  } else if (record.role == HistoryRole::kChange && record.starts_snapshot()) {
    if (!snapshot_epoch_millis_.empty()) {
      new_snapshot_ = Barrier{record.position, record.written_epoch_millis};
    }
    snapshot_epoch_millis_.insert(record.written_epoch_millis);
  } else if (const auto* end = std::get_if<JobEnd>(&record.note.body)) {
    end_epoch_millis_by_job_[end->uid] = record.written_epoch_millis;
  } else if (part != nullptr) {
    for (const TableId& id : part->job.tables) {
      jobs_[id].push_back({part->job.uid, record.written_epoch_millis, part->job.is_follow_up,
                           part->job.deletes_stale_keys});
      if (!part->job.conditions.empty()) {
        partly_read_.insert(id);
      }
    }
  }
}

std::span<const HistoryLookahead::Job> HistoryLookahead::jobs_of(const TableId& id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? std::span<const Job>() : found->second;
}

bool HistoryLookahead::is_in_follow_up(const TableId& id, int64_t epoch_nanos) const {
  const std::span<const Job> jobs = jobs_of(id);
  const auto last = std::find_if(jobs.rbegin(), jobs.rend(), [&](const Job& job) {
    return job.epoch_millis <= epoch_nanos / kNanosPerMilli;
  });
  return last != jobs.rend() && last->is_follow_up;
}

// A job's start may be by another machine's clock, so only its end is compared.
bool HistoryLookahead::is_by_recover(const Event& event) const {
  return std::ranges::none_of(jobs_of(event.table), [&](const Job& job) {
    const auto end = end_epoch_millis_by_job_.find(job.uid);
    return job.deletes_stale_keys && (end == end_epoch_millis_by_job_.end() ||
                                      end->second >= event.stamp.epoch_nanos / kNanosPerMilli);
  });
}

void HistoryLookahead::read_column_note(const ColumnNote& note, std::string_view text) {
  if (const auto* forms = std::get_if<FormsNote>(&note)) {
    const auto epoch_millis = binwake::member<int64_t>(parse_object(text), "ts_ms");
    forms_by_epoch_millis_[epoch_millis.value_or(0)] = *forms;
  } else if (const auto* capture = std::get_if<CaptureNote>(&note)) {
    for (const CaptureNote::Name& name : capture->names) {
      if (name.option == CaptureNote::Name::Option::kHash &&
          std::ranges::count(hashed_columns_, name.expression, &Pattern::expression) == 0) {
        hashed_columns_.emplace_back(name.expression, false);
      }
    }
  } else if (const auto* lineage = std::get_if<LineageNote>(&note);
             lineage != nullptr && lineage_ != nullptr) {
    for (const Lineage::Link& link : lineage->links) {
      lineage_->restore(link);
    }
  }
}

const FormsNote* HistoryLookahead::forms_at(int64_t epoch_nanos) const {
  const auto next = forms_by_epoch_millis_.upper_bound(epoch_nanos / kNanosPerMilli);
  return next == forms_by_epoch_millis_.begin() ? nullptr : &std::prev(next)->second;
}

bool HistoryLookahead::has_replay_between(int64_t first_epoch_nanos,
                                          int64_t last_epoch_nanos) const {
  return has_time_between(replay_epoch_millis_, first_epoch_nanos, last_epoch_nanos);
}

bool HistoryLookahead::has_recovery_between(int64_t first_epoch_nanos,
                                            int64_t last_epoch_nanos) const {
  return has_time_between(recovery_epoch_millis_, first_epoch_nanos, last_epoch_nanos);
}

bool HistoryLookahead::has_snapshot_between(int64_t first_epoch_nanos,
                                            int64_t last_epoch_nanos) const {
  // A snapshot's first row may be made in the millisecond in which it began.
  return has_time_between(snapshot_epoch_millis_, first_epoch_nanos + kNanosPerMilli,
                          last_epoch_nanos);
}

}  // namespace binwake::apply
