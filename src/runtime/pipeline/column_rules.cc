#include "runtime/pipeline/column_rules.h"

#include <algorithm>

#include "base/ranges.h"
#include "base/text.h"
#include "encode/transforms/catalog.h"
#include "source/ddl/lineage_links.h"
#include "source/ddl/parser.h"
#include "source/stream/continuity.h"
#include "source/stream/definitions.h"
#include "source/stream/lineage_guesses.h"
#include "source/stream/log_reader.h"
#include "state/stored_state.h"

namespace binwake::pipeline {
namespace {

using Rule = ColumnRules::Rule;

void add_rules(const std::string& setting, CaptureNote::Name::Option option,
               const std::vector<Pattern>& patterns, std::vector<Rule>& rules) {
  static const Pattern list_of_names(
      R"(([^|]*(?:\([^()]*\)[^|()]*)*\.)\((?:\?:)?(\w+(?:\|\w+)+)\))");
  static const Pattern plain_alternatives(R"([\w.\\]+(?:\|[\w.\\]+)+)");
  for (const Pattern& pattern : patterns) {
    const std::string& expression = pattern.expression();
    auto parts = list_of_names.groups(expression);
    if (!parts && plain_alternatives.matches(expression) &&
        expression.find("\\|") == std::string::npos) {
      parts = {"", expression};
    }
    if (!parts) {
      rules.push_back({setting, pattern, expression, flag_of(option, pattern.written())});
      continue;
    }
    for (const std::string& name : split(parts->at(1), '|')) {
      rules.push_back({setting, Pattern(parts->at(0) + name), expression});
    }
  }
}

std::vector<Rule> rules_of(const Selection& selection, const FormatOptions& format) {
  using enum ColumnRule::Kind;
  using Option = CaptureNote::Name::Option;
  std::vector<Rule> rules;
  for (const ColumnRule& rule : format.column_rules) {
    if (rule.hashes()) {
      // The rest of the setting's name is the salt.
      add_rules("column.mask.hash", Option::kHash, rule.columns, rules);
    } else if (rule.kind == kMask || rule.kind == kTruncate) {
      add_rules(fmt::format("column.{}.{}.chars", rule.kind == kMask ? "mask.with" : "truncate.to",
                            rule.length),
                Option::kMask, rule.columns, rules);
    }
  }
  add_rules("column.exclude.list", Option::kSkipColumn, selection.columns.exclude, rules);
  add_rules("column.include.list", Option::kSkipColumn, selection.columns.include, rules);
  return rules;
}

bool applies_to(const Rule& rule, const Selection& selection, const ColumnId& column) {
  return std::ranges::any_of(selection.origins_of(column), [&](const ColumnId& origin) {
    return rule.pattern.matches(origin.to_string());
  });
}

std::string nearest_column(const std::string& expression, const std::vector<ColumnId>& columns) {
  std::string meant = to_lower(expression);
  std::erase(meant, '\\');
  std::pair<size_t, std::string> nearest = {SIZE_MAX, ""};
  for (const ColumnId& column : columns) {
    const std::string name = to_lower(column.to_string());
    // The rule may lack the database, or the table too.
    const size_t distance =
        std::min({edit_distance(meant, name), edit_distance(meant, to_lower(column.name)),
                  edit_distance(meant, name.substr(column.table.database.size() + 1))});
    nearest = std::min(nearest, {distance, column.to_string()});
  }
  return nearest.second;
}

std::map<TableId, TablePtr> tables_with(const std::map<TableId, std::vector<std::string>>& names) {
  std::map<TableId, TablePtr> tables;
  for (const auto& [id, columns] : names) {
    Table table{.id = id};
    for (const std::string& name : columns) {
      table.columns.push_back({.name = name});
    }
    tables[id] = std::make_shared<const Table>(std::move(table));
  }
  return tables;
}

Selection with_lineage_for_guard(Selection selection, const FormatOptions& format) {
  if (format.guards_capture && !selection.lineage) {
    selection = with_column_rules(std::move(selection), format);
    selection.lineage = std::make_shared<Lineage>();
  }
  return selection;
}

// A namesake in a database that is not read, such as a staging copy, would hide a typo.
void keep_captured_databases(const Selection& selection, const std::map<TableId, TablePtr>& tables,
                             std::vector<ColumnId>& columns) {
  std::set<std::string> databases;
  for (const auto& [id, table] : tables) {
    if (selection.has_table(id)) {
      databases.insert(id.database);
    }
  }
  std::erase_if(columns,
                [&](const ColumnId& column) { return !databases.contains(column.table.database); });
}

// A table that has appeared unseen may be any excluded table that has the same columns.
void guess_excluded_origins(const Selection& selection, const std::map<TableId, TablePtr>& known,
                            const Table& table) {
  for (const auto& [id, other] : known) {
    if (std::ranges::equal(other->columns, table.columns, {}, &Column::name, &Column::name) &&
        matches_any(selection.tables.exclude, id.to_string())) {
      selection.lineage->add({{id}, {table.id}});
    }
  }
}

void add_problems(CaptureGuard::Problems problems, std::vector<ColumnRules::Finding>& findings) {
  for (std::string& problem : problems) {
    findings.push_back({.problem = std::move(problem)});
  }
}

}  // namespace

Selection with_column_rules(Selection selection, const FormatOptions& format,
                            const EncodingSpec& encoding) {
  selection.masked_columns.clear();
  for (const ColumnRule& rule : format.column_rules) {
    if (rule.hides()) {
      std::ranges::copy(rule.columns, std::back_inserter(selection.masked_columns));
    }
  }
  selection.uninheriting_columns = format.uninheriting_columns;
  const plan::TransformChain chain = transforms::make_chain(encoding, format.types.release).chain;
  if (chain.hides_values()) {
    selection.is_hidden_field = [chain, mode = format.types.field_names](const std::string& name) {
      return chain.hides(debezium::adjusted_field_name(name, mode));
    };
  }
  const bool has_rules = selection.is_hidden_field || !rules_of(selection, format).empty() ||
                         (format.guards_capture && !selection.tables.exclude.empty());
  selection.lineage = has_rules ? std::make_shared<Lineage>() : nullptr;
  return selection;
}

ColumnRules::ColumnRules(const stream::Context& context, const FormatOptions& format)
    : context_(context),
      format_(format),
      selection_(with_lineage_for_guard(context.options.selection, format)),
      lineage_(selection_.lineage.get()),
      rules_(rules_of(selection_, format)) {
  if (format.guards_capture) {
    guard_.emplace(context, selection_, format);
  }
}

void ColumnRules::restore(const HistoryRecord& record) {
  if (lineage_ == nullptr) {
    return;
  }
  if (guard_) {
    guard_->restore(record);
  }
  if (record.role == HistoryRole::kMove && !std::exchange(is_moved_, true)) {
    offset_before_move_ = record.move.previous_offset;
  }
  if (record.role == HistoryRole::kMove) {
    moved_to_.clear();
  }
  for (const TableChange& change : record.table_changes) {
    if (record.role == HistoryRole::kCatalog && change.table) {
      moved_to_[change.id] = change.table;
    }
  }
  if (record.role != HistoryRole::kChange) {
    return;
  }
  for (const TableChange& change : record.table_changes) {
    latest_.erase(change.previous_id.value_or(change.id));
    if (change.table) {
      latest_[change.id] = change.table;
      record_matches(*change.table);
    }
  }
  ddl::StatementContext session = context_.statement_context(record.database);
  ddl::Statement statement = ddl::parse_statement(record.ddl, session);
  // The history does not say under which sql_mode a statement ran.
  if (std::holds_alternative<ddl::UnparsedStatement>(statement.body)) {
    session.dialect.ansi_quotes = true;
    statement = ddl::parse_statement(record.ddl, session);
  }
  if (const auto* database = std::get_if<ddl::DatabaseStatement>(&statement.body);
      database != nullptr && database->verb == ddl::DatabaseStatement::Verb::kDrop) {
    std::erase_if(latest_, [&](const auto& each) { return each.first.database == database->name; });
  }
  ddl::restore_links(ddl::links_of(statement, session), *lineage_);
  stream::guess_selected_copies(selection_, latest_, statement);
}

void ColumnRules::restore(const ColumnNote& note) {
  if (const auto* lineage = std::get_if<LineageNote>(&note);
      lineage != nullptr && lineage_ != nullptr) {
    for (const Lineage::Link& link : lineage->links) {
      lineage_->restore(link);
    }
  } else if (const auto* rules = std::get_if<RulesNote>(&note)) {
    noted_ = *rules;
    is_moved_ = false;
    offset_before_move_.reset();
    if (!moved_to_.empty()) {
      latest_ = std::exchange(moved_to_, {});
    }
    matched_.insert(rules->matched.begin(), rules->matched.end());
  } else if (const auto* capture = std::get_if<CaptureNote>(&note); capture != nullptr && guard_) {
    guard_->restore(*capture);
  }
}

void ColumnRules::record_matches(const Table& table) {
  if (guard_ && !selection_.has_table(table.id)) {
    return;
  }
  for (const Rule& rule : rules_) {
    if (!matched_.contains(rule.pattern.expression()) &&
        std::ranges::any_of(table.columns, [&](const Column& column) {
          return rule.pattern.matches(ColumnId{table.id, column.name}.to_string());
        })) {
      matched_.insert(rule.pattern.expression());
    }
  }
}

std::vector<ColumnRules::Finding> ColumnRules::examine(mysql::Connection& connection,
                                                       const Start& start) {
  if (!guard_) {
    return lineage_ == nullptr ? std::vector<Finding>() : examine_columns(connection, start);
  }
  std::vector<Finding> findings;
  add_problems(guard_->find_table_problems(connection, start.offset, start.has_gap), findings);
  if (findings.empty() && guard_->needs_columns()) {
    findings = examine_columns(connection, start);
    add_problems(guard_->find_column_problems(current_), findings);
  }
  return findings;
}

std::vector<ColumnRules::Finding> ColumnRules::examine_columns(mysql::Connection& connection,
                                                               const Start& start) {
  has_offset_ = start.offset.has_value();
  if (!checked_at_ || start.has_gap) {
    checked_at_ = mysql::read_end_of_log(connection, context_.server);
  }
  // Read the columns before the log, so that the log explains every name that the server shows.
  std::vector<ColumnId> current = read_columns(connection);
  ColumnNames names;
  for (const ColumnId& column : current) {
    names[column.table].push_back(column.name);
  }
  current_ = tables_with(names);
  const bool has_missed_ddl = !read_unseen_ddl(
      connection, start, has_lost_hidden_column(names) || has_possible_copy(names));
  guess_unseen_ddl(names, has_missed_ddl);
  if (guard_) {
    keep_captured_databases(selection_, current_, current);
  }
  std::vector<Finding> findings = match_rules(current);
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (findings[i].columns.empty()) {
      findings[i].problem = problem_of(rules_[i], current, has_missed_ddl);
    } else {
      matched_.insert(rules_[i].pattern.expression());
    }
  }
  return findings;
}

// One finding for each rule, in their order.
std::vector<ColumnRules::Finding> ColumnRules::match_rules(
    const std::vector<ColumnId>& current) const {
  std::vector<Finding> findings =
      map_to_vector(rules_, [&](const Rule& rule) { return Finding{subject_of(rule)}; });
  for (const ColumnId& column : current) {
    for (const ColumnId& origin : selection_.origins_of(column)) {
      for (size_t i = 0; i < rules_.size(); ++i) {
        std::vector<std::string>& columns = findings[i].columns;
        if (rules_[i].pattern.matches(origin.to_string()) &&
            (columns.empty() || columns.back() != column.to_string())) {
          columns.push_back(column.to_string());
        }
      }
    }
  }
  return findings;
}

std::string ColumnRules::subject_of(const Rule& rule) const {
  return guard_ ? rule.flag
                : fmt::format("{} has {}, which", rule.setting, rule.pattern.expression());
}

std::optional<RulesNote> ColumnRules::require_valid(mysql::Connection& connection,
                                                    const Start& start) {
  std::vector<std::string> problems;
  for (const Finding& finding : examine(connection, start)) {
    if (!finding.problem.empty()) {
      problems.push_back(finding.problem);
    }
  }
  if (!problems.empty()) {
    throw Error("{}", join(problems, "\n"));
  }
  // A lineage of this class's own is not stored, so no note may call it whole.
  if (guard_ && !context_.options.selection.lineage) {
    return std::nullopt;
  }
  // Upcoming renames are not stored, so a start that may precede them must scan for them again.
  const bool is_complete = lineage_ != nullptr && !lineage_->expects_renames();
  RulesNote note{is_complete ? expressions() : std::vector<std::string>(),
                 {matched_.begin(), matched_.end()}};
  if (note == noted_ && !is_moved_) {
    return std::nullopt;
  }
  restore(note);
  return note;
}

void ColumnRules::follow_until(const Position& snapshot) {
  if (const std::optional<Position> from = std::exchange(checked_at_, std::nullopt)) {
    scan(*from, snapshot, has_offset_);
  }
}

std::vector<std::string> ColumnRules::expressions() const {
  std::vector<std::string> all;
  all.reserve(rules_.size() + 1);
  for (const Rule& rule : rules_) {
    all.push_back(rule.setting + '=' + rule.pattern.expression());
  }
  if (const auto& is_hidden_field = selection_.is_hidden_field) {
    std::set<std::string> fields;
    for (const auto& [id, table] : current_) {
      for (const Column& column : table->columns) {
        if (is_hidden_field(column.name)) {
          fields.insert(column.name);
        }
      }
    }
    all.push_back("transforms=" + join(std::vector(fields.begin(), fields.end()), ","));
  }
  return all;
}

bool ColumnRules::read_unseen_ddl(mysql::Connection& connection, const Start& start,
                                  bool must_look_ahead) {
  const Position end = mysql::read_end_of_log(connection, context_.server);
  bool has_read_all = !start.has_gap && (start.offset || offset_before_move_);
  if (offset_before_move_) {
    std::optional<Offset> left;
    try {
      left = state::read_offset(*offset_before_move_);
    } catch (const Error&) {
      has_read_all = false;  // the move has replaced a damaged offset
    }
    const bool has_skipped =
        left && !(start.offset && left->resume.has_reached(start.offset->resume));
    if (has_skipped && stream::find_gap(context_, connection, *left)) {
      has_read_all = false;
    } else if (has_skipped) {
      scan(left->resume, end, false);
    }
  }
  // A new rule may have a column's present name, while rows with its old one are still to come.
  if (start.offset && !start.has_gap &&
      (must_look_ahead || is_moved_ || noted_.rules != expressions())) {
    scan(start.offset->resume, end, true);
  }
  return has_read_all;
}

void ColumnRules::scan(const Position& from, const Position& until, bool is_ahead) {
  if (from.has_reached(until)) {
    return;
  }
  context_.log.info("reading the DDL from {} on, for the column rules to follow", from.to_string());
  std::vector<Lineage::Link> renames;
  stream::scan_statements(
      context_, from, {until.in_log},
      [&](const ddl::Statement& statement, const auto& session, const Position& /*after*/) {
        const ddl::LineageLinks links = ddl::links_of(statement, session);
        ddl::follow_links(links, *lineage_);
        for (const auto* known : {&latest_, &current_}) {
          stream::guess_selected_copies(selection_, *known, statement);
        }
        std::ranges::copy(links.renames, std::back_inserter(renames));
        std::ranges::copy(statement.defined_tables(), std::inserter(altered_, altered_.end()));
      });
  for (const Lineage::Link& rename : is_ahead ? renames : std::vector<Lineage::Link>()) {
    lineage_->expect_rename(rename);
  }
}

bool ColumnRules::has_lost_hidden_column(const ColumnNames& current) const {
  for (const auto& [id, table] : latest_) {
    const auto names = current.find(id);
    for (size_t i = 0; names != current.end() && i < table->columns.size(); ++i) {
      if (std::ranges::count(names->second, table->columns[i].name) == 0 &&
          selection_.is_confidential(*table, i)) {
        return true;
      }
    }
  }
  return false;
}

bool ColumnRules::has_possible_copy(const ColumnNames& current) const {
  return std::ranges::any_of(current, [&](const auto& each) {
    return !latest_.contains(each.first) && selection_.has_table(each.first) &&
           !stream::find_originals(selection_, latest_, each.second).empty();
  });
}

// DDL may have run in a part of the log that is gone, or with sql_log_bin=0.
void ColumnRules::guess_unseen_ddl(const ColumnNames& current, bool has_missed_ddl) {
  for (const auto& [id, names] : current) {
    const auto known = latest_.find(id);
    if (known != latest_.end() && (has_missed_ddl || !altered_.contains(id))) {
      stream::guess_renames(selection_, *known->second, names);
    } else if (known == latest_.end() && has_missed_ddl && selection_.has_table(id)) {
      stream::guess_copies(selection_, latest_, id, names);
      if (guard_ && !latest_.empty()) {
        guess_excluded_origins(selection_, latest_, *current_.at(id));
        guess_excluded_origins(selection_, current_, *current_.at(id));
      }
    } else if (known == latest_.end() && !altered_.contains(id) && selection_.has_table(id)) {
      stream::guess_whole_copies(selection_, latest_, id, names);
    }
    if (has_lost_history_ && selection_.has_table(id)) {
      stream::guess_copies(selection_, current_, id, names);
    }
  }
  has_lost_history_ = false;
}

std::vector<ColumnId> ColumnRules::read_columns(mysql::Connection& connection) {
  std::set<TableId> tables;
  for (const stream::ListedTable& table : stream::list_tables(context_, connection, false)) {
    tables.insert(table.id);
  }
  std::vector<ColumnId> columns;
  for (const auto& row : connection.query(
           "SELECT table_schema, table_name, column_name, "
           "CONCAT_WS(' ', generation_expression, column_default) FROM information_schema.columns "
           "WHERE table_schema NOT IN ('information_schema', 'performance_schema') "
           "ORDER BY table_schema, table_name, ordinal_position")) {
    const ColumnId column{{row.at(0), row.at(1)}, row.at(2)};
    if (!tables.contains(column.table)) {
      continue;
    }
    columns.push_back(column);
    // The server puts the columns of an expression in backticks.
    static const Pattern operand(R"((?s)[^`]*`((?:[^`]|``)+)`(.*))");
    for (auto parts = operand.groups(row.at(3)); parts; parts = operand.groups(parts->at(1))) {
      lineage_->add({{column.table, parts->at(0)}, column});
    }
  }
  return columns;
}

std::string ColumnRules::problem_of(const Rule& rule, const std::vector<ColumnId>& current,
                                    bool has_missed_ddl) const {
  const std::string& expression = rule.pattern.expression();
  const bool is_pending = std::ranges::any_of(format_.pending_rules, [&](const Pattern& pending) {
    const std::array texts = {expression, rule.written, rule.pattern.written()};
    return std::ranges::any_of(texts, [&](const std::string& text) {
      return equal_ignoring_case(pending.expression(), text) || pending.matches(text);
    });
  });
  const bool was_there_before_gap =
      has_missed_ddl && std::ranges::any_of(latest_, [&](const auto& each) {
        return std::ranges::any_of(each.second->columns, [&](const Column& column) {
          return applies_to(rule, selection_, {each.first, column.name});
        });
      });
  if (was_there_before_gap) {
    return fmt::format(
        "{} is gone, and the binlog no longer shows whether it was dropped or renamed. Give the "
        "rule the column's new name, or remove the rule",
        guard_ ? "the column of " + rule.flag
               : fmt::format("{} has {}, whose column", rule.setting, expression));
  }
  if (is_pending || matched_.contains(expression)) {
    return "";
  }
  const std::string& written = rule.pattern.written();
  const std::string nearest = nearest_column(written, current);
  const std::string finding = fmt::format("{} matches no column{}", subject_of(rule),
                                          nearest.empty() ? "" : "; the nearest is " + nearest);
  if (guard_) {
    return fmt::format("{}. Correct the name. If the column does not exist yet, add --pending {}",
                       finding, written);
  }
  // Connect only.
  return fmt::format(
      "{}. Correct it, as database.table.column. If the column is still to be added, also set "
      "column.rules.pending={}",
      finding, written);
}

}  // namespace binwake::pipeline
