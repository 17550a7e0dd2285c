#include "runtime/pipeline/capture_guard.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "source/snapshot/job_registry.h"
#include "source/stream/definitions.h"

namespace binwake::pipeline {
namespace {

using CaptureOption = CaptureNote::Name::Option;

bool is_hiding(const CaptureNote::Name& name) {
  using enum CaptureOption;
  return name.option == kMask || name.option == kHash || name.option == kSkipColumn;
}

bool is_table_filter(const CaptureNote::Name& name) {
  return name.option <= CaptureOption::kExcludeTable;
}

// The expression itself says where letter case does not count.
Pattern pattern_of_name(const CaptureNote::Name& name) {
  return Pattern(name.expression, false);
}

std::vector<Pattern> patterns_in(const CaptureNote& note, CaptureOption option) {
  std::vector<Pattern> patterns;
  for (const CaptureNote::Name& name : note.names) {
    if (name.option == option) {
      patterns.push_back(pattern_of_name(name));
    }
  }
  return patterns;
}

CaptureNote capture_note_of(const Selection& selection, const FormatOptions& format) {
  using enum CaptureOption;
  // In a pipeline, only --avro adjusts names.
  CaptureNote note{.writes_avro = format.schema_names == NameMode::kAvro};
  const auto add = [&](CaptureOption option, const std::vector<Pattern>& patterns) {
    for (const Pattern& pattern : patterns) {
      note.names.push_back({option, pattern.written(), pattern.expression()});
    }
  };
  add(kDatabase, selection.databases.include);
  add(kTable, selection.tables.include);
  add(kExcludeTable, selection.tables.exclude);
  add(kSkipColumn, selection.columns.exclude);
  for (const ColumnRule& rule : format.column_rules) {
    add(rule.hashes() ? kHash : kMask, rule.columns);
  }
  add(kUnmask, selection.uninheriting_columns);
  add(kKey, selection.key_columns);
  return note;
}

// `selection`, with the note's options in place of its own.
Selection with_options_of(const CaptureNote& note, Selection selection) {
  using enum CaptureOption;
  selection.databases.include = patterns_in(note, kDatabase);
  selection.tables = {patterns_in(note, kTable), patterns_in(note, kExcludeTable)};
  selection.columns.exclude = patterns_in(note, kSkipColumn);
  selection.masked_columns = patterns_in(note, kMask);
  std::ranges::move(patterns_in(note, kHash), std::back_inserter(selection.masked_columns));
  selection.uninheriting_columns = patterns_in(note, kUnmask);
  selection.key_columns = patterns_in(note, kKey);
  return selection;
}

bool matches_an_origin(const std::vector<Pattern>& patterns, const Selection& selection,
                       const ColumnId& column) {
  return std::ranges::any_of(selection.origins_of(column), [&](const ColumnId& origin) {
    return matches_any(patterns, origin.to_string());
  });
}

// As a flag takes it.
std::string typed_name(const ColumnId& column) {
  std::vector<std::string> parts = {column.table.database, column.table.name, column.name};
  for (std::string& part : parts) {
    part = part.find_first_of(".=`,") == std::string::npos ? part : quote(part, '`');
  }
  return join(parts, ".");
}

// The column that a rule stands for while no table has one of its name.
ColumnId column_named(const std::string& written) {
  const size_t first = written.find('.');
  const size_t last = written.rfind('.');
  return {{written.substr(0, first), written.substr(first + 1, last - first - 1)},
          written.substr(last + 1)};
}

std::vector<std::string> at_most(std::vector<std::string> items, size_t count) {
  if (const size_t all = items.size(); all > count) {
    items.resize(count);
    items.push_back(fmt::format("and {} more", all - count));
  }
  return items;
}

std::string key_text(const Selection& selection, const Table& table) {
  const auto names = map_to_vector(selection.key_columns_of(table),
                                   [&](size_t index) { return table.columns[index].name; });
  return names.empty() ? "no column" : join(names, ",");
}

}  // namespace

std::string flag_of(CaptureNote::Name::Option option, const std::string& written) {
  using enum CaptureOption;
  switch (option) {
    case kDatabase:
      return "the database " + written;
    case kTable:
      return "--table " + written;
    case kExcludeTable:
      return "--exclude-table " + written;
    case kMask:
      return "--mask " + written;
    case kHash:
      return "--mask " + written + "=hash";
    case kSkipColumn:
      return "--skip-column " + written;
    case kUnmask:
      return "--unmask " + written;
    case kKey:
      break;
  }
  const ColumnId column = column_named(written);
  return fmt::format("--key {}={}", column.table.to_string(), column.name);
}

// Whoever can read the history may test a guess of the salt, so each test is made slow.
std::string salt_check_of(const ColumnRule& hash, const std::string& nonce) {
  constexpr int kIterations = 600'000;
  constexpr size_t kCheckBytes = 4;
  Buffer hex;
  append_hex(hex, pbkdf2_sha256(hash.digest(""), nonce, kIterations).substr(0, kCheckBytes));
  return std::string(hex.view());
}

CaptureGuard::CaptureGuard(const stream::Context& context, const Selection& selection,
                           const FormatOptions& format)
    : context_(context),
      selection_(selection),
      format_(format),
      note_(capture_note_of(selection, format)) {}

void CaptureGuard::restore(const HistoryRecord& record) {
  for (const TableChange& change : record.table_changes) {
    if (!change.table) {
      continue;
    }
    const TablePtr before = std::exchange(history_tables_[change.id], change.table);
    for (size_t i = 0; before && i < before->columns.size(); ++i) {
      if (!change.table->find_column(before->columns[i].name)) {
        former_columns_.insert({change.id, before->columns[i].name});
      }
    }
  }
}

void CaptureGuard::restore(const CaptureNote& note) {
  earlier_ = note;
  earlier_selection_ = with_options_of(note, selection_);
  note_.job_uid = note.job_uid;
  note_.job_tables = note.job_tables;
  for (Name& name : note_.names) {
    name.has_matched |= std::ranges::any_of(note.names, [&](const Name& other) {
      return other.has_matched && other.expression == name.expression;
    });
  }
}

bool CaptureGuard::needs_columns() const {
  return !selection_.tables.exclude.empty() || !std::ranges::all_of(note_.names, is_table_filter) ||
         (earlier_ && !std::ranges::all_of(earlier_->names, is_table_filter));
}

std::set<TableId> CaptureGuard::known_tables() const {
  std::set<TableId> ids(server_tables_.begin(), server_tables_.end());
  for (const auto& [id, table] : history_tables_) {
    ids.insert(id);
  }
  return ids;
}

std::set<std::string> CaptureGuard::databases_of(const Selection& selection) const {
  std::set<std::string> names;
  for (const TableId& id : known_tables()) {
    if (selection.has_table(id)) {
      names.insert(id.database);
    }
  }
  return names;
}

// A server that has taken over from another has some of that one's GTIDs, or is listed beside it.
void CaptureGuard::require_same_server(mysql::Connection& connection, const Offset& offset) const {
  if (!offset.log || context_.server.is(offset.log->server) ||
      context_.options.addresses.size() > 1) {
    return;
  }
  const GtidSet read = offset.resume.gtids.value_or(GtidSet());
  const Position end = mysql::read_end_of_log(connection, context_.server);
  if (read.without(end.gtids.value_or(GtidSet())) == read) {
    throw Error(
        "the pipeline of this name has read another server so far, and not the one at {}. Give "
        "each server's pipeline its own --name. If this server replaces the other, take a new "
        "snapshot with {}{}",
        context_.options.endpoint.address(), setting::kNewSnapshot,
        UserMessage(", or continue without one after {} --new-server", setting::kSetOffset)
            .or_else(""));
  }
}

CaptureGuard::Problems CaptureGuard::find_table_problems(mysql::Connection& connection,
                                                         const std::optional<Offset>& offset,
                                                         bool has_gap) {
  is_resumed_ = offset.has_value();
  if (offset && has_gap) {
    require_same_server(connection, *offset);
  }
  server_tables_ =
      map_to_vector(stream::list_tables(context_, connection, false), &stream::ListedTable::id);
  const std::vector<std::string> tables = map_to_vector(server_tables_, &TableId::to_string);
  Problems problems;
  for (Name& name : note_.names) {
    if (name.option == CaptureOption::kDatabase) {
      check_name(name,
                 map_to_vector(stream::list_databases(context_, connection),
                               &stream::ListedDatabase::name),
                 problems);
    } else if (is_table_filter(name)) {
      check_name(name, tables, problems);
    }
  }
  if (earlier_ && earlier_->writes_avro != note_.writes_avro) {
    report_changed_format(problems);
  }
  if (!problems.empty() || !offset || !earlier_) {
    return problems;
  }
  const std::set<std::string> before = databases_of(earlier_selection_);
  const std::set<std::string> now = databases_of(selection_);
  const bool has_other_database = !selection_.databases.include.empty() &&
                                  !earlier_selection_.databases.include.empty() &&
                                  selection_.databases.include[0].expression() !=
                                      earlier_selection_.databases.include[0].expression();
  if (has_other_database || (!before.empty() && !now.empty() &&
                             std::ranges::find_first_of(before, now) == before.end())) {
    problems.push_back(fmt::format(
        "the pipeline of this name has read another database so far{}. Give each database's "
        "pipeline its own --name",
        before.empty() ? "" : ", " + *before.begin()));
  }
  return problems;
}

// Publishing the tables again is no way out: a key with the same text does not count as stale.
void CaptureGuard::report_changed_format(Problems& problems) const {
  const std::string change = fmt::format(
      "an earlier run wrote {}, and this one would write {}, so every key would get other bytes, "
      "and the old keys would stay in the topics",
      earlier_->writes_avro ? "Avro" : "JSON", note_.writes_avro ? "Avro" : "JSON");
  if (!is_resumed_) {
    context_.log.warn_once("{}, unless you have deleted the tables' topics", change);
    return;
  }
  problems.push_back(fmt::format(
      "{}. {}, or give another --name for new topics. To keep the name, delete the tables' topics "
      "and then run binwake recover --accept and binwake offsets reset",
      change, earlier_->writes_avro ? "Give --avro again" : "Remove --avro"));
}

// `present` has the server's names of that kind.
void CaptureGuard::check_name(Name& name, const std::vector<std::string>& present,
                              Problems& problems) const {
  const Pattern pattern = pattern_of_name(name);
  name.has_matched =
      name.has_matched ||
      std::ranges::any_of(present,
                          [&](const std::string& each) { return pattern.matches(each); }) ||
      std::ranges::any_of(history_tables_, [&](const auto& each) {
        const bool is_database = name.option == CaptureOption::kDatabase;
        return is_table_filter(name) &&
               pattern.matches(is_database ? each.first.database : each.first.to_string());
      });
  if (!name.has_matched && is_table_filter(name) && name.option != CaptureOption::kDatabase &&
      name.written.find(',') != std::string::npos) {
    problems.push_back(fmt::format(
        "{} matches no table, since a comma does not separate names. Give each name by itself: "
        "repeat the flag, or write a list in a pipeline file",
        flag_of(name.option, name.written)));
    return;
  }
  if (name.has_matched || matches_any(format_.pending_rules, name.written)) {
    return;
  }
  const std::string lower = to_lower(name.written);
  const auto nearest = std::ranges::min_element(
      present, {}, [&](const std::string& each) { return edit_distance(lower, to_lower(each)); });
  std::string finding =
      name.option == CaptureOption::kKey ? "matches no column" : "matches no table";
  finding = name.option == CaptureOption::kDatabase ? "is not on the server" : finding;
  problems.push_back(fmt::format(
      "{} {}{}. Correct the name, or check the grants of user {}. If it does not exist yet, or no "
      "longer, add --pending {}",
      flag_of(name.option, name.written), finding,
      nearest == present.end() ? "" : "; the nearest is " + *nearest,
      context_.options.endpoint.user, name.written));
}

CaptureGuard::Problems CaptureGuard::find_column_problems(const Tables& current) {
  Problems problems;
  for (Name& name : note_.names) {
    if (name.option != CaptureOption::kKey) {
      continue;
    }
    std::vector<std::string> columns;
    for (const auto& [id, table] : current) {
      for (const Column& column : table->columns) {
        columns.push_back(ColumnId{id, column.name}.to_string());
      }
    }
    check_name(name, columns, problems);
  }
  if (earlier_) {
    find_forgotten_masks(current, problems);
  }
  // A new start publishes every table anyway.
  if (earlier_ && is_resumed_ && problems.empty()) {
    find_changed_records(current, problems);
  }
  constexpr size_t kLinesMax = 20;
  return at_most(std::move(problems), kLinesMax);
}

// A rewind brings back the columns and tables that are gone.
std::set<ColumnId> CaptureGuard::known_columns(const Tables& current) const {
  std::set<ColumnId> columns = former_columns_;
  for (const Tables* tables : {&current, &history_tables_}) {
    for (const auto& [id, table] : *tables) {
      for (const Column& column : table->columns) {
        columns.insert({id, column.name});
      }
    }
  }
  std::erase_if(columns, [&](const ColumnId& column) {
    return !selection_.has_table(column.table) && !earlier_selection_.has_table(column.table);
  });
  return columns;
}

bool CaptureGuard::is_hidden_or_unmasked(const ColumnId& column) const {
  return matches_any(selection_.uninheriting_columns, column.to_string()) ||
         matches_an_origin(selection_.masked_columns, selection_, column) ||
         matches_an_origin(selection_.columns.exclude, selection_, column);
}

// A rule for a column's later name also covers its rows from before the rename.
bool CaptureGuard::has_later_name(const ColumnId& column, const Tables& current,
                                  const std::set<ColumnId>& known) const {
  const auto is_present = [&](const ColumnId& id) {
    const auto table = current.find(id.table);
    return table != current.end() && table->second->find_column(id.name);
  };
  const Lineage& lineage = *selection_.lineage;
  if (is_present(column) ||
      (!lineage.was_renamed(column) && !lineage.was_renamed({column.table, ""}))) {
    return false;
  }
  const auto is_it = [&](const ColumnId& origin) {
    return origin.table == column.table && same_column_name(origin.name, column.name);
  };
  return std::ranges::any_of(known, [&](const ColumnId& other) {
    return (is_present(other) || is_hidden_or_unmasked(other)) &&
           std::ranges::any_of(lineage.origins_of(other), is_it);
  });
}

void CaptureGuard::find_forgotten_masks(const Tables& current, Problems& problems) const {
  std::optional<std::set<ColumnId>> known;
  std::set<ColumnId> reported;
  for (const Name& rule : earlier_->names) {
    const auto is_same = [&](const Name& name) {
      return is_hiding(name) && name.expression == rule.expression;
    };
    if (!is_hiding(rule) || std::ranges::any_of(note_.names, is_same)) {
      continue;
    }
    if (!known) {
      known = known_columns(current);
    }
    const std::vector<Pattern> patterns = {pattern_of_name(rule)};
    std::vector<ColumnId> hidden;
    std::ranges::copy_if(*known, std::back_inserter(hidden), [&](const ColumnId& column) {
      return matches_an_origin(patterns, earlier_selection_, column);
    });
    // Its column may still be added, or its table may join the capture.
    if (hidden.empty()) {
      hidden.push_back(column_named(rule.written));
    }
    for (const ColumnId& column : hidden) {
      if (!is_hidden_or_unmasked(column) && !has_later_name(column, current, *known) &&
          reported.insert(column).second) {
        problems.push_back(fmt::format(
            "an earlier run hid {}. Give {} again, or --unmask {} to publish it",
            column.to_string(), flag_of(rule.option, typed_name(column)), typed_name(column)));
      }
    }
  }
}

void CaptureGuard::find_changed_records(const Tables& current, Problems& problems) {
  tables_to_republish_.clear();
  for (const auto& [id, names] : current) {
    const auto defined = history_tables_.find(id);
    if (defined == history_tables_.end() || !selection_.has_table(id) ||
        !earlier_selection_.has_table(id)) {
      continue;
    }
    Table table = *names;
    table.key = defined->second->key;
    const std::string change = change_of(table);
    if (change.empty()) {
      continue;
    }
    if (matches_any(format_.republished_tables, id.to_string())) {
      tables_to_republish_.push_back(id);
      continue;
    }
    const UserMessage way_out =
        UserMessage("give {} {} to publish the table again and delete its old keys",
                    setting::kRepublishTables, id.to_string())
            .or_else(UserMessage("start over, with {}", setting::kNewSnapshot));
    problems.push_back(
        UserMessage("{}, or {}", change, way_out).in(context_.log.front_end()).text());
  }
}

// How the table's records would differ from the last run's, and how to avoid that. Empty if they
// would not. The encoder refuses a new hash on a key, whose old keys no delete may repeat.
std::string CaptureGuard::change_of(const Table& table) {
  const std::string name = table.id.to_string();
  if (const std::string key = key_text(earlier_selection_, table);
      key != key_text(selection_, table)) {
    const bool was_given = std::ranges::any_of(table.columns, [&](const Column& column) {
      return matches_any(earlier_selection_.key_columns, name + '.' + column.name);
    });
    return fmt::format(
        "an earlier run keyed the records of {} by {}, and this one would key them by {}. {}", name,
        key, key_text(selection_, table),
        was_given ? fmt::format("Give --key {}={} again", name, key) : "Remove its --key");
  }
  const std::vector<Pattern> hashed_before = patterns_in(*earlier_, CaptureOption::kHash);
  const std::vector<Pattern> hashed_now = patterns_in(note_, CaptureOption::kHash);
  const std::vector<size_t> key = selection_.key_columns_of(table);
  for (size_t i = 0; i < table.columns.size() && !hashed_before.empty(); ++i) {
    const ColumnId column{table.id, table.columns[i].name};
    if (!matches_an_origin(hashed_before, earlier_selection_, column)) {
      continue;
    }
    const bool is_hashed = matches_an_origin(hashed_now, selection_, column);
    if (is_hashed && salt_check() != earlier_->salt_check) {
      return fmt::format(
          "an earlier run hashed {} with another salt, so equal values would now get other hashes. "
          "Put that salt back in BINWAKE_MASK_SALT or mask-salt",
          column.to_string());
    }
    if (!is_hashed && std::ranges::count(key, i) > 0) {
      return fmt::format(
          "an earlier run hashed {}, which is in the key, so its rows would now get other keys. "
          "Give {} again",
          column.to_string(), flag_of(CaptureOption::kHash, typed_name(column)));
    }
  }
  return "";
}

const std::string& CaptureGuard::salt_check() {
  const auto hash = std::ranges::find_if(format_.column_rules, &ColumnRule::hashes);
  if (note_.salt_check.empty() && hash != format_.column_rules.end()) {
    note_.salt_nonce = earlier_ && !earlier_->salt_nonce.empty()
                           ? earlier_->salt_nonce
                           : new_uuid(context_.clock.epoch_millis());
    note_.salt_check = salt_check_of(*hash, note_.salt_nonce);
  }
  return note_.salt_check;
}

bool CaptureGuard::has_other_salt() {
  return earlier_ && !earlier_->salt_check.empty() && !salt_check().empty() &&
         salt_check() != earlier_->salt_check;
}

std::map<TableId, std::set<std::string>> CaptureGuard::newly_hidden_columns() const {
  const auto is_hidden = [](const Selection& selection, const ColumnId& column) {
    return matches_an_origin(selection.masked_columns, selection, column) ||
           matches_an_origin(selection.columns.exclude, selection, column);
  };
  std::map<TableId, std::set<std::string>> columns;
  if (!earlier_ || earlier_->names == note_.names) {
    return columns;
  }
  for (const ColumnId& column : known_columns({})) {
    if (!is_hidden(selection_, column) || is_hidden(earlier_selection_, column)) {
      continue;
    }
    // A table's former name has a topic of its own.
    for (const ColumnId& origin : selection_.origins_of(column)) {
      if ((origin == column ||
           (origin.table != column.table && selection_.lineage->was_renamed({origin.table, ""}))) &&
          history_tables_.contains(origin.table) && earlier_selection_.has_table(origin.table)) {
        columns[origin.table].insert(origin.name);
      }
    }
  }
  return columns;
}

CaptureGuard::Problems CaptureGuard::find_other_tables() const {
  std::vector<std::string> added;
  std::vector<std::string> lacking;
  for (const TableId& id : earlier_ ? known_tables() : std::set<TableId>()) {
    if (selection_.has_table(id) != earlier_selection_.has_table(id)) {
      (selection_.has_table(id) ? added : lacking).push_back(id.to_string());
    }
  }
  if (added.empty() && lacking.empty()) {
    return {};
  }
  std::vector<std::string> flags;
  for (const Name& name : earlier_->names) {
    if (is_table_filter(name) && name.option != CaptureOption::kDatabase) {
      flags.push_back(flag_of(name.option, name.written));
    }
  }
  constexpr size_t kNamesMax = 10;
  return {fmt::format(
      "the last run {} {}, and a recovery has to take the same tables. Run binwake recover with {}",
      added.empty() ? "published" : "left out",
      join(at_most(added.empty() ? lacking : added, kNamesMax), ", "),
      flags.empty() ? "no --table and no --exclude-table" : join(flags, " "))};
}

std::optional<CaptureNote> CaptureGuard::take_note() {
  salt_check();
  if (!tables_to_republish_.empty()) {
    note_.job_uid = new_uuid(context_.clock.epoch_millis());
    note_.job_tables = std::exchange(tables_to_republish_, {});
  }
  // A replica that starts anew has cleared its history.
  if (note_ == earlier_ && is_resumed_) {
    return std::nullopt;
  }
  restore(CaptureNote(note_));
  return note_;
}

std::optional<SnapshotJob> CaptureGuard::republishing_job() const {
  if (note_.job_tables.empty()) {
    return std::nullopt;
  }
  return SnapshotJob{.uid = note_.job_uid,
                     .signal_id = std::string(snapshot::kRecoverySignal),
                     .kind = SnapshotKind::kIncremental,
                     .tables = note_.job_tables,
                     .deletes_stale_keys = true};
}

}  // namespace binwake::pipeline
