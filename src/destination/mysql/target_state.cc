#include "destination/mysql/target_state.h"

#include "base/binary_text.h"
#include "state/stored_history.h"

namespace binwake::replica {
namespace {

constexpr const char* kOffsetPart = "offset";
constexpr const char* kSkipPrefix = "skip:";
constexpr const char* kRequestPrefix = "request:";

void store_skip(CheckpointTable& table, Session& session, const std::string& record) {
  const size_t number = table.read_parts(session, kSkipPrefix).size() + 1;
  table.store(session, fmt::format("{}{:010}", kSkipPrefix, number), record);
}

}  // namespace

std::optional<std::string> TargetState::stored_offset() const {
  return table_.find(kOffsetPart);
}

std::optional<engine::Checkpoint> TargetState::load_checkpoint() {
  const std::optional<std::string> text = stored_offset();
  if (!text) {
    log_.info("{} has no position on the target yet, so it starts with a snapshot", options_.name);
    return std::nullopt;
  }
  try {
    return engine::Checkpoint{state::read_offset(*text)};
  } catch (const Error& error) {
    throw unusable(error.what());
  }
}

void TargetState::store_checkpoint(const Offset& offset) {
  table_.store(writer_, kOffsetPart, state::write_offset(offset));
  has_uncommitted_records_ = false;
}

void TargetState::read_history(const std::function<void(HistoryRecord)>& visit,
                               const std::function<void(const ColumnNote&)>& visit_note) {
  const auto read = [&](std::string_view text) {
    if (auto record = state::read_history_record(text, kHistoryName)) {
      visit(std::move(*record));
    } else if (const auto note = state::read_column_note(text, std::string(kHistoryName))) {
      visit_note(*note);
    }
  };
  const auto read_masks = [&](std::string_view text) {
    const auto note = state::read_column_note(text, std::string(kHistoryName));
    if (note && std::holds_alternative<CaptureNote>(*note)) {
      visit_note(*note);
    }
  };
  try {
    // The operator starts anew by deleting the position, which leaves a stale history behind.
    if (stored_offset()) {
      table_.read_history(control_, read);
    } else {
      table_.read_stale_history(control_, read_masks);
    }
    for (const std::string& text : table_.find_all(kSkipPrefix)) {
      read(text);
    }
  } catch (const DeliveryError&) {
    throw;
  } catch (const Error& error) {
    throw unusable(error.what());
  }
}

// A request moves into the history in one transaction, so a crash neither loses nor repeats it.
std::vector<SnapshotNote> TargetState::read_requests() {
  constexpr Millis kPollPeriod{1000};
  std::vector<SnapshotNote> notes;
  if (last_poll_ && clock_.now() < *last_poll_ + kPollPeriod) {
    return notes;
  }
  last_poll_ = clock_.now();
  Position position;
  for (const auto& [part, text] : table_.read_parts(control_, kRequestPrefix)) {
    if (!taken_requests_.insert(part).second) {
      continue;
    }
    try {
      const HistoryRecord record = state::read_history_record(text, kHistoryName).value();
      notes.push_back(record.note);
      position = record.position;
    } catch (const std::exception& error) {
      throw DeliveryError("cannot use the part {} of {}: {}. Delete that row", part, table_.place(),
                          error.what());
    }
    append(text);
    table_.erase(writer_, part);
  }
  refuse_unfit_jobs(notes, position);
  return notes;
}

// A job with a refused table fails before the source sees it. The waiting command reports that.
void TargetState::refuse_unfit_jobs(std::vector<SnapshotNote>& notes, const Position& position) {
  std::map<std::string, std::string> problems_by_job;
  for (const SnapshotNote& note : notes) {
    if (const auto* part = std::get_if<JobPart>(&note.body)) {
      for (const TableId& id : part->job.tables) {
        if (std::string problem = check_request_(id); !problem.empty()) {
          problems_by_job.try_emplace(part->job.uid, std::move(problem));
        }
      }
    }
  }
  for (const auto& [uid, problem] : problems_by_job) {
    log_.warn("a snapshot is refused: {}", problem);
    append_jobs({{JobEnd{uid, JobEnd::Outcome::kFailed, 0, problem}}}, position);
  }
  std::erase_if(notes, [&](const SnapshotNote& note) {
    const auto* part = std::get_if<JobPart>(&note.body);
    return part != nullptr && problems_by_job.contains(part->job.uid);
  });
}

void TargetState::append_schema(std::span<const SchemaChange> changes, const Position& position) {
  for (const SchemaChange& change : changes) {
    append(state::write_history_record(HistoryRecord::of(change, position), stamp()));
  }
}

void TargetState::append_jobs(const std::vector<SnapshotNote>& notes, const Position& position) {
  for (const SnapshotNote& note : notes) {
    append(state::write_note_record(note, position, stamp()));
  }
}

void TargetState::append_column_notes(std::span<const ColumnNote> notes) {
  for (const ColumnNote& note : notes) {
    append(state::write_column_note(note, std::string(kHistoryName), clock_.epoch_millis()));
  }
}

void TargetState::append_skip(const SkipNote& note, const Position& position) {
  store_skip(table_, control_, state::write_skip_record(note, position, stamp()));
  control_.commit();
}

void TargetState::append(std::string_view record) {
  table_.append_history(writer_, record);
  has_uncommitted_records_ = true;
}

std::string TargetState::how_to_skip(BadEvent::Kind /*kind*/) const {
  return fmt::format(
      "To continue without it, allow the skip, start again, and repair the target with binwake "
      "verify --repair-sql. The command that allows it is: {}",
      options_.skip_command);
}

Error TargetState::unusable(std::string_view cause) const {
  return Error("cannot use {}: {}. To start over, delete its rows there and empty the tables",
               table_.place(), cause);
}

state::HistoryStamp TargetState::stamp() const {
  return {kHistoryName, clock_.epoch_millis(), {.with_comments = true}};
}

std::optional<std::string> TargetStateClient::load_offset(const std::string& /*key*/) {
  if (!table_.exists(session_)) {
    return std::nullopt;
  }
  const auto parts = table_.read_parts(session_, kOffsetPart);
  return parts.empty() ? std::nullopt : std::optional(parts.begin()->second);
}

void TargetStateClient::store_offset(const std::string& /*key*/, const std::string& /*value*/) {
  throw UsageError("only apply moves {}, together with the rows", place());
}

void TargetStateClient::read_history(const std::function<void(std::string_view)>& consume) {
  if (!table_.exists(session_)) {
    return;
  }
  // Requests are read first, so one that moves into the history meanwhile is not missed.
  const auto requests = table_.read_parts(session_, kRequestPrefix);
  table_.read_history(session_, consume);
  for (const auto& parts : {requests, table_.read_parts(session_, kSkipPrefix)}) {
    for (const auto& [part, text] : parts) {
      consume(text);
    }
  }
}

void TargetStateClient::read_new_history(const std::function<void(std::string_view)>& consume) {
  table_.read_new_history(session_, consume);
}

void TargetStateClient::append_history(std::span<const std::string> records) {
  const std::string id = new_uuid(Clock().epoch_millis());
  for (size_t i = 0; i < records.size(); ++i) {
    if (state::may_be_note_record(records[i])) {
      table_.store(session_, fmt::format("{}{}:{:06}", kRequestPrefix, id, i), records[i]);
    } else {
      store_skip(table_, session_, records[i]);
    }
  }
  session_.commit();
}

}  // namespace binwake::replica
