#include "commands/apply/history_applier.h"

#include <algorithm>

#include "base/pattern.h"
#include "base/text.h"
#include "commands/apply/loss_checks.h"
#include "model/position.h"
#include "net/kafka/acked_offsets.h"
#include "state/recovery_notes.h"
#include "state/stored_state.h"

namespace binwake::apply {
namespace {

using Edge = kafka::Fetcher::Edge;

const std::string kHistoryPart = "history";

bool is_binwakes(std::string_view record) {
  return record.find(R"("binwake_version":)") != std::string_view::npos;
}

// Debezium's usual snapshot mark is missing from a snapshot's last record, and from all records of
// a blocking snapshot. But only a statement from the binlog has a server id.
bool is_description(const HistoryRecord& record, std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return record.from_snapshot || record.role != HistoryRole::kChange ||
         has(R"("snapshot":"BLOCKING")") || has(R"("snapshot" : "BLOCKING")") ||
         (record.position.server_id == 0 && !is_binwakes(text));
}

// Whether an offset move has skipped changes.
bool skips_changes(const HistoryRecord& record) {
  try {
    const std::optional<std::string>& previous = record.move.previous_offset;
    return record.move.is_unrelated ||
           (previous && !state::read_offset(*previous).furthest().has_reached(record.position));
  } catch (const Error&) {
    return true;  // from a damaged offset
  }
}

// The rows of CREATE TABLE ... SELECT share the statement's transaction, so they seem to precede
// it. Rows of an earlier table with that name are recognized by that table's DROP.
bool may_insert_rows(const std::vector<replica::SchemaStep>& steps) {
  return !steps.empty() && !steps[0].is_description && steps[0].ddl.starts_with("CREATE TABLE");
}

// Whether the step is how the binlog has a CREATE TABLE ... SELECT. MariaDB gives that no mark, but
// lays it out as SHOW CREATE TABLE does, without the character set that a dump would have.
bool is_selected_copy(const replica::SchemaStep& step, const Position& position) {
  static const Pattern mysql(R"((?s)CREATE TABLE .* START TRANSACTION)");
  static const Pattern mariadb(
      R"((?s)CREATE (?:OR REPLACE )?TABLE [^\n]* \(\n  [`"](?!.* DEFAULT CHARSET=).*)");
  const std::string gtids = position.gtids ? position.gtids->to_string() : "";
  const bool is_mariadb = !gtids.empty() && gtids.find(':') == std::string::npos;
  return !step.is_description && step.table_change && step.table_change->table &&
         (is_mariadb ? mariadb : mysql).matches(step.ddl);
}

// The connector notes such links only for the columns that it hides itself.
void link_hidden_namesakes(const replica::Spec& spec, const HistoryCatalog& catalog,
                           const Table& copy) {
  for (const auto& [id, table] : catalog.tables()) {
    for (const Column& column : copy.columns) {
      if (table->find_column(column.name) &&
          (spec.skips({id, column.name}) || spec.mask_of({id, column.name}) != nullptr)) {
        spec.selection.lineage->restore({{id, column.name}, {copy.id, column.name}});
      }
    }
  }
}

// With a mistyped name, the column would be copied in the clear.
void require_masked_columns(const replica::Spec& spec, const std::set<ColumnId>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const ColumnId& column : columns) {
    names.push_back(column.to_string());
  }
  for (const ColumnRule& mask : spec.masks) {
    for (const Pattern& rule : mask.columns) {
      const auto matches = [&](const std::string& name) { return rule.matches(name); };
      if (!spec.is_pending(rule) && std::ranges::none_of(names, matches)) {
        throw Error(
            "--mask {0} matches no column{1}. Correct the name. If the column does not exist yet, "
            "add --pending {0}",
            rule.written(),
            names.empty() ? "" : "; the nearest is " + nearest_word(rule.written(), names));
      }
    }
  }
}

}  // namespace

HistoryApplier::HistoryApplier(const TopicSource& topic_source, const replica::Spec& spec,
                               replica::ReplicaDestination& destination, Log& log,
                               const std::stop_token& stop)
    : topic_source_(topic_source),
      spec_(spec),
      destination_(destination),
      log_(log),
      catalog_(spec, destination.dialect()),
      lookahead_(topic_source, spec.selection.lineage.get(), log, stop),
      fetcher_(topic_source.history.reader, log, stop) {
  const std::string text = destination.load_position(kHistoryPart).value_or("0 0");
  const size_t blank = std::min(text.find(' '), text.size());
  const auto count = parse_number<uint64_t>(text.substr(0, blank));
  const auto checksum = parse_number<uint32_t>(trim(text.substr(blank)));
  if (!count || !checksum) {
    throw Error("{} is damaged in its part {}. Restore it", destination.state_place(),
                kHistoryPart);
  }
  stored_ = {*count, *checksum};
  // There is no server to ask, but the history lists the binlog's base names in order.
  LogOrder::of_this_thread() = LogOrder(LogOrder::Others::kLater);
  if (is_first_apply() || !spec.masks.empty()) {
    lookahead_.begin_overview();
  }
  if (!spec.masks.empty()) {
    lookahead_.expect_renames();
  }
}

void HistoryApplier::start() {
  if (!is_first_apply() && spec_.masks.empty()) {
    return;
  }
  const HistoryOverview overview = lookahead_.end_overview();
  require_masked_columns(spec_, overview.columns);
  if (!is_first_apply()) {
    return;
  }
  std::vector<TableId> ids;
  std::vector<TablePtr> definitions;
  for (const auto& [id, table] : overview.tables) {
    if (!spec_.has_table(id)) {
      continue;
    }
    check_masks(*table.first, topic_source_, lookahead_.hashed_columns(), spec_);
    ids.push_back(id);
    // The target's table may have been made to fit any of a table's definitions.
    if (!table.is_superseded) {
      definitions.push_back(table.first);
    }
  }
  destination_.start_anew(ids, definitions, overview.gtids);
}

int64_t HistoryApplier::find_end() {
  const std::string& topic = topic_source_.history.name;
  if (!reader_ && fetcher_.list_topics(topic).contains(topic)) {
    const int64_t first = fetcher_.read_edges({{topic, 1}}, Edge::kStart).at(topic).at(0);
    lookahead_.begin_at(first);
    lookahead_.read_to(fetcher_.read_edges({{topic, 1}}, Edge::kEnd).at(topic).at(0));
    next_ = start_ = lookahead_.start();
    if (first > start_) {
      throw Error(
          "the history topic {} has lost its first records, without which the events cannot be "
          "read. Run binwake recover for what writes it, or apply from the source",
          topic);
    }
    reader_.emplace(fetcher_, topic, 0);
    reader_->seek(start_);
  }
  end_ = reader_ ? fetcher_.read_edges({{topic, 1}}, Edge::kEnd).at(topic).at(0) : 0;
  if (end_ < next_) {
    refuse_history("has lost records");
  }
  if (reader_) {
    lookahead_.read_to(end_);
  }
  if (lookahead_.start() != start_) {
    throw RestartNeeded("the history topic {} has been restored", topic);
  }
  return end_;
}

void HistoryApplier::refuse_history(std::string_view fault) const {
  throw Error(
      "the history topic {} {} that {} has had. If Kafka has lost them, run binwake recover for "
      "what writes it. If not, check the config; or start over with another --name and an empty "
      "target",
      topic_source_.history.name, fault, destination_.state_place());
}

void HistoryApplier::count(std::string_view text) {
  if (state::RecoveryNote::read(text, topic_source_.format.topic_prefix)) {
    return;
  }
  constexpr uint32_t kFactor = 31;
  read_ = {read_.count + 1, (read_.checksum * kFactor) + kafka::checksum_of(text)};
  if (read_.count == stored_.count && read_ != stored_) {
    refuse_history("has other records than those");
  }
}

const Barrier* HistoryApplier::advance() {
  while (!waiting_ && reader_) {
    const rd_kafka_message_s* raw = reader_->peek(end_);
    if (raw == nullptr) {
      next_ = end_;
      break;
    }
    const auto message = kafka::Message::of(*raw);
    count(message.value.value_or(""));
    Item item = read_item(message.value.value_or(""), message.offset);
    reader_->pop();
    next_ = message.offset;
    const bool is_done = read_.count <= stored_.count;
    if (!is_done && (!item.tables.empty() || item.barrier.changes_log)) {
      waiting_ = std::move(item);
    } else {
      follow(item, is_done);
      if (read_.count == stored_.count) {
        destination_.start(engine::Checkpoint());
      }
    }
  }
  if (read_.count < stored_.count) {
    refuse_history("has lost records");
  }
  store_position();
  return waiting_ ? &waiting_->barrier : nullptr;
}

void HistoryApplier::apply_waiting() {
  follow(*waiting_, false);
  waiting_.reset();
  store_position();
}

HistoryApplier::Item HistoryApplier::read_item(std::string_view text, int64_t offset) {
  std::optional<HistoryRecord> record;
  try {
    record = text.empty() ? std::nullopt
                          : state::read_history_record(text, topic_source_.format.topic_prefix);
  } catch (const Error& error) {
    throw Error(
        "cannot use the record at offset {} of the history topic {}: {}. Restore the history",
        offset, topic_source_.history.name, error.message());
  }
  if (record && read_.count > stored_.count) {
    report_gap(*record);
  }
  if (!record || record->role == HistoryRole::kNote || record->role == HistoryRole::kSkip) {
    return {};
  }
  const Position& position = record->position;
  if (record->role == HistoryRole::kChange) {
    LogOrder::of_this_thread().add(position.in_log.file);
  }
  const bool is_behind =
      furthest_ && !position.has_reached(*furthest_) && furthest_->has_reached(position);
  // A snapshot starts at the end of its log.
  Item item{.barrier = {position, record->written_epoch_millis,
                        record->move.is_unrelated || (record->starts_snapshot() && is_behind)}};
  if (item.barrier.changes_log) {
    furthest_.reset();
  }
  if (record->role == HistoryRole::kMove) {
    is_move_forward_ = !furthest_ || !furthest_->has_reached(position);
    return item;
  }

  item.statement = {fmt::format("record:{}", read_.count), position, is_binwakes(text)};
  replica::SchemaStep step{.database = record->database,
                           .ddl = record->ddl,
                           .is_description = is_description(*record, text)};
  for (size_t i = 0; i < std::max<size_t>(record->table_changes.size(), 1); ++i) {
    if (i < record->table_changes.size()) {
      step.table_change = record->table_changes[i];
    }
    item.steps.push_back(step);
    std::ranges::move(catalog_.tables_changed_by(step), std::back_inserter(item.tables));
  }
  if (is_repeat(*record, step.is_description)) {
    record_repeat(item);
    return {};
  }
  return item;
}

void HistoryApplier::report_gap(const HistoryRecord& record) const {
  std::string gap;
  if (record.role == HistoryRole::kSkip && record.skip.state == SkipNote::State::kSkipped) {
    gap = fmt::format("the connector has skipped changes at {}", record.skip.place);
  } else if (record.role == HistoryRole::kMove && skips_changes(record)) {
    gap = fmt::format("the connector's offset was moved forward to {}",
                      record.position.in_log.to_string());
  } else {
    return;
  }
  replica::report_risk(spec_, log_, replica::Risk::kMissedChanges,
                       gap + ", so the target may lack some. Check it with binwake verify");
}

bool HistoryApplier::is_repeat(const HistoryRecord& record, bool is_description) {
  if (record.role != HistoryRole::kChange && !is_move_forward_) {
    return true;
  }
  if (!furthest_ || !furthest_->has_reached(record.position)) {
    furthest_ = record.position;
    seen_at_furthest_.clear();
  } else if (!record.position.has_reached(*furthest_)) {
    return true;
  }
  std::string key = fmt::format("{} {} {}", is_description, record.database, record.ddl);
  for (const TableChange& change : record.table_changes) {
    key += change.id.to_sql();
  }
  return !seen_at_furthest_.insert(std::move(key)).second;
}

// A rewind may go back past the first snapshot, to rows that older DDL has changed since.
void HistoryApplier::record_repeat(const Item& item) {
  if (item.steps[0].is_description || may_insert_rows(item.steps)) {
    return;
  }
  for (const TableId& id : item.tables) {
    const Barrier* last = last_change_of(id);
    if (last == nullptr || !last->position.has_reached(item.barrier.position)) {
      last_changes_[id] = {item.barrier.position};
    }
  }
}

void HistoryApplier::follow(const Item& item, bool is_done) {
  std::vector<SchemaChange> changes;
  for (const replica::SchemaStep& step : item.steps) {
    if (spec_.selection.lineage && is_selected_copy(step, item.statement.position)) {
      link_hidden_namesakes(spec_, catalog_, *step.table_change->table);
    }
    changes.push_back(catalog_.follow(step));
    if (is_done) {
      destination_.restore(HistoryRecord::of(changes.back(), item.statement.position));
    }
    ++version_;
  }
  if (!is_done && !changes.empty()) {
    destination_.change_recorded_schema(changes, item.statement);
  }
  if (item.barrier.changes_log) {
    last_changes_.clear();
    log_start_ = item.barrier;
  }
  if (!may_insert_rows(item.steps)) {
    for (const TableId& id : item.tables) {
      last_changes_[id] = item.barrier;
    }
  }
  ++next_;
  applied_ = read_;
}

const Barrier* HistoryApplier::last_change_of(const TableId& id) const {
  const auto found = last_changes_.find(id);
  return found == last_changes_.end() ? nullptr : &found->second;
}

void HistoryApplier::store_position() {
  if (applied_.count > stored_.count) {
    destination_.set_position(kHistoryPart,
                              fmt::format("{} {}", applied_.count, applied_.checksum));
    destination_.commit();
    stored_ = applied_;
  }
}

}  // namespace binwake::apply
