#include "source/stream/definition_finder.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "source/ddl/parser.h"
#include "source/stream/definitions.h"
#include "source/stream/log_reader.h"

namespace binwake::stream {
namespace {

// The index of a column, and that of one of its labels.
using LabelId = std::pair<size_t, size_t>;

void collect_labels_in_doubt(const Column& column, size_t index, const Value& value,
                             std::set<LabelId>& labels) {
  const auto number = static_cast<uint64_t>(value.integer);
  for (size_t i = 0; i < column.labels.size() && value.state == Value::State::kPresent; ++i) {
    const bool has_it =
        column.type == ColumnType::kEnum ? number == i + 1 : ((number >> i) & 1) != 0;
    if (has_it && column.is_label_uncertain(i)) {
      labels.insert({index, i});
    }
  }
}

std::set<LabelId> labels_in_doubt(const Selection& selection, binlog::RowDecoder& decoder,
                                  binlog::RowsEvent rows) {
  const Table& table = *decoder.table();
  std::set<LabelId> labels;
  const auto collect = [&](const RowChange& change) {
    for (const Row image : {change.before, change.after}) {
      for (size_t i = 0; i < std::min(image.size(), table.columns.size()); ++i) {
        collect_labels_in_doubt(table.columns[i], i, image[i], labels);
      }
    }
  };
  try {
    RowScratch scratch;
    decoder.decode(rows, scratch, collect);
  } catch (const UndecodableRows&) {  // NOLINT(bugprone-empty-catch): their publishing reports it
  }
  std::erase_if(labels, [&](const LabelId& id) { return selection.is_excluded(table, id.first); });
  return labels;
}

std::string as_printed(const std::string& label) {
  return Charset::named("utf8mb3").from_utf8(label);
}

// Reads a label from a row that has it. The newest rows are the likeliest.
std::optional<std::string> select_label(mysql::Connection& connection, const Table& table,
                                        const Column& column, size_t label) {
  const bool is_set = column.type == ColumnType::kSet;
  const uint64_t bit = is_set ? uint64_t{1} << label : 0;
  std::vector<std::string> order;
  order.reserve(table.key.size());
  for (const std::string& name : table.key) {
    order.push_back(quote_name(name) + " DESC");
  }
  const auto rows = connection.query(fmt::format(
      "SELECT {0}, {0} | 0 FROM {1} WHERE {0} {2} {3}{4}{5} LIMIT 1", quote_name(column.name),
      table.id.to_sql(), is_set ? "&" : "+ 0 =", is_set ? bit : label + 1,
      order.empty() ? "" : " ORDER BY ", join(order, ", ")));
  if (rows.empty() || !is_set) {
    return rows.empty() ? std::nullopt : std::optional(rows[0].at(0));
  }
  std::string_view members = rows[0].at(0);
  const uint64_t earlier = parse_number<uint64_t>(rows[0].at(1)).value_or(0) & (bit - 1);
  for (int i = 0; i < std::popcount(earlier); ++i) {
    members.remove_prefix(members.find(',') + 1);
  }
  return std::string(members.substr(0, members.find(',')));
}

std::optional<std::string> label_from_row(const Context& context, DefinitionFinder& finder,
                                          const Table& table, LabelId id, const Position& at) {
  const Column& column = table.columns[id.first];
  const std::string& printed = column.labels[id.second];
  mysql::Connection connection(context.options.endpoint, context.options.query_timeout,
                               context.stop);
  const std::optional<std::string> statement = read_create_table(context, connection, table.id);
  if (!statement) {
    return std::nullopt;
  }
  const Table today = parse_create_table(context, table.id, *statement);
  const std::optional<size_t> index = today.find_column(column.name);
  if (!index) {
    return std::nullopt;
  }
  const std::vector<std::string>& labels = today.columns[*index].labels;
  const auto is_alike = [&](const std::string& each) { return as_printed(each) == printed; };
  // DDL may have moved the label. If its printed form is unique, that form still identifies it.
  const bool is_unique = std::ranges::count_if(column.labels, is_alike) == 1 &&
                         std::ranges::count_if(labels, is_alike) == 1;
  const size_t label =
      is_unique ? static_cast<size_t>(std::ranges::find_if(labels, is_alike) - labels.begin())
                : id.second;
  std::optional<std::string> found;
  try {
    found = label < labels.size() ? select_label(connection, today, today.columns[*index], label)
                                  : std::nullopt;
  } catch (const mysql::Refusal&) {
    return std::nullopt;  // DDL has just changed the table
  }
  if (found && valid_utf8(*found) != *found) {
    refuse_binary_label(table, column);
  }
  return found && is_alike(*found) && (is_unique || finder.from_server(table.id, at))
             ? found
             : std::nullopt;
}

std::optional<std::string> label_from_log(DefinitionFinder& finder, const Table& table, LabelId id,
                                          const Position& at) {
  const Column& column = table.columns[id.first];
  const TablePtr logged = finder.from_earlier_log(table.id, at);
  const std::optional<size_t> index = logged ? logged->find_column(column.name) : std::nullopt;
  if (!index || logged->columns[*index].labels.size() != column.labels.size() ||
      logged->columns[*index].is_label_uncertain(id.second)) {
    return std::nullopt;
  }
  return logged->columns[*index].labels[id.second];
}

}  // namespace

std::vector<TableId> changed_by(const Context& context, const ddl::Statement& statement,
                                const ddl::StatementContext& session) {
  constexpr uint32_t kAtomicDdlSince = 80000;
  if (const auto* database = std::get_if<ddl::DatabaseStatement>(&statement.body)) {
    const bool keeps_charset =
        database->verb == ddl::DatabaseStatement::Verb::kAlter && !database->charset;
    return keeps_charset ? std::vector<TableId>() : std::vector<TableId>{{database->name, ""}};
  }
  if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
      alter != nullptr && alter->keeps_definition()) {
    return {};
  }
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  const bool did_nothing = create != nullptr && create->if_not_exists && !session.took_effect &&
                           context.server.version_number >= kAtomicDdlSince;
  return did_nothing ? std::vector<TableId>() : statement.defined_tables();
}

std::optional<Table> DefinitionFinder::find(const TableId& id, const Position& at) {
  if (std::optional<Table> table = from_server(id, at)) {
    return table;
  }
  const TablePtr table = from_earlier_log(id, at);
  return table ? std::optional(*table) : std::nullopt;
}

TablePtr DefinitionFinder::from_earlier_log(const TableId& id, const Position& at) {
  forget_other_server();
  replay_until(at);
  return replayed_.find(id);
}

std::string DefinitionFinder::find_charset(const std::string& database, const Position& at) {
  forget_other_server();
  std::string charset;
  connection_.use([&](mysql::Connection& connection) {
    const std::vector<ListedDatabase> listed = list_databases(context_, connection);
    const auto found = std::ranges::find(listed, database, &ListedDatabase::name);
    if (found != listed.end() && is_unchanged_since({database, ""}, at, connection)) {
      charset = found->charset;
    }
  });
  if (!charset.empty()) {
    return charset;
  }
  replay_until(at);
  return replayed_.database_charset(database);
}

std::optional<Table> DefinitionFinder::from_server(const TableId& id, const Position& at) {
  forget_other_server();
  std::optional<std::string> statement;
  bool holds = false;
  connection_.use([&](mysql::Connection& connection) {
    statement = read_create_table(context_, connection, id);
    holds = statement && is_unchanged_since(id, at, connection);
  });
  if (!holds || !statement) {
    return std::nullopt;
  }
  warn_of_cascades(context_,
                   ddl::parse_statement(*statement, context_.statement_context(id.database)));
  return parse_create_table(context_, id, *statement);
}

// Files and offsets of one server's log say nothing about another's.
void DefinitionFinder::forget_other_server() {
  if (std::exchange(server_uuid_, context_.server.uuid) == context_.server.uuid) {
    return;
  }
  last_changes_.clear();
  searched_until_.reset();
  replayed_ = ddl::Catalog();
  replayed_temporaries_.clear();
  replayed_until_.reset();
}

// Call after reading the current definition. DDL is logged before other sessions can see it, so the
// log up to its current end covers all that the definition shows.
bool DefinitionFinder::is_unchanged_since(const TableId& id, const Position& at,
                                          mysql::Connection& connection) {
  const bool can_go_on = searched_until_ && searched_until_->in_log >= at.in_log;
  scan_for_changes(can_go_on ? *searched_until_ : at,
                   mysql::read_end_of_log(connection, context_.server));
  const auto change = last_changes_.find(id);
  return change == last_changes_.end() || change->second <= at.in_log;
}

void DefinitionFinder::scan_for_changes(const Position& from, const Position& until) {
  scan_statements(context_, from, until,
                  [&](const auto& statement, const auto& session, const Position& after) {
                    for (const TableId& id : changed_by(context_, statement, session)) {
                      last_changes_[id] = after.in_log;
                    }
                  });
  searched_until_ = until;
}

// A database that no statement in the log names has had its current character set all along.
void DefinitionFinder::start_replay() {
  context_.log.info("searching the earlier binlog for a definition");
  mysql::Connection connection = context_.connect();
  const std::vector<ListedDatabase> databases = list_databases(context_, connection);
  const Position start{{mysql::read_log_files(connection).at(0).name, kFirstEventOffset}};
  scan_for_changes(start, mysql::read_end_of_log(connection, context_.server));
  for (const ListedDatabase& database : databases) {
    if (!last_changes_.contains({database.name, ""})) {
      replayed_.adopt_database(database.name, database.charset);
    }
  }
  replayed_until_ = start;
}

void DefinitionFinder::replay_until(const Position& at) {
  if (!replayed_until_) {
    start_replay();
  }
  scan_statements(
      context_, *replayed_until_, {at.in_log},
      [&](const auto& statement, const auto& session, const Position& after) {
        replayed_.apply(statement, session);
        replayed_until_ = {after.in_log};
      },
      &replayed_temporaries_);
  replayed_until_ = {at.in_log};
}

Position DefinitionFinder::load_current(mysql::Connection& connection, ddl::Catalog& catalog,
                                        bool with_uncaptured) {
  Position start = mysql::read_end_of_log(connection, context_.server);
  const std::vector<ListedDatabase> databases = list_databases(context_, connection);
  for (const ListedTable& listed : list_tables(context_, connection, false)) {
    const bool is_captured = context_.options.selection.has_table(listed.id);
    const auto statement = is_captured || with_uncaptured
                               ? read_create_table(context_, connection, listed.id)
                               : std::nullopt;
    catalog.mark_unknown(listed.id);
    if (!statement) {
      continue;
    }
    try {
      catalog.adopt(parse_create_table(context_, listed.id, *statement));
    } catch (const Error&) {
      if (is_captured) {
        throw;
      }
    }
    const auto session = context_.statement_context(listed.id.database);
    warn_of_cascades(context_, ddl::parse_statement(*statement, session));
  }
  scan_for_changes(start, mysql::read_end_of_log(connection, context_.server));
  for (const auto& [id, position] : last_changes_) {
    catalog.mark_unknown(id);
  }
  for (const ListedDatabase& database : databases) {
    if (!last_changes_.contains({database.name, ""})) {
      catalog.adopt_database(database.name, database.charset);
    }
  }
  catalog.set_complete(true);
  return start;
}

std::optional<Table> find_labels(const Context& context, DefinitionFinder& finder,
                                 binlog::RowDecoder& decoder, binlog::RowsEvent rows,
                                 const Position& before, const Position& after) {
  const std::set<LabelId> wanted = labels_in_doubt(context.options.selection, decoder, rows);
  if (wanted.empty()) {
    return std::nullopt;
  }
  Table table = *decoder.table();
  for (const LabelId& id : wanted) {
    Column& column = table.columns[id.first];
    if (column.labels[id.second].find('?') == std::string::npos) {
      refuse_binary_label(table, column);
    }
    // CREATE TABLE ... SELECT has its DDL inside the transaction.
    std::optional<std::string> label = label_from_row(context, finder, table, id, after);
    label = label ? label : label_from_log(finder, table, id, before);
    if (!label) {
      throw Blocked(
          "a row has label {} of column {}.{}, which the server prints as '{}'. Its ? may stand "
          "for an emoji, and no row has the label now, or the table has had DDL since. Give one "
          "row that label, and start again; after DDL, take a new snapshot with {}. "
          "{}binlog_row_metadata=FULL prevents this",
          id.second + 1, table.id.to_string(), column.name, column.labels[id.second],
          setting::kNewSnapshot,
          UserMessage("{} takes labels as they are printed, and ", setting::kPrintedLabels)
              .or_else(""));
    }
    column.labels[id.second] = *label;
    column.confirmed_labels.push_back(id.second);
  }
  return table;
}

void refuse_binary_label(const Table& table, const Column& column) {
  throw Blocked(
      "a row has a label of column {}.{} whose bytes are not text, and a label is published as "
      "text. Make the column a VARBINARY and take a new snapshot{}",
      table.id.to_string(), column.name,
      UserMessage(", or leave it out with {}", setting::kExcludeColumnsOrFlag).or_else(""));
}

}  // namespace binwake::stream
