#include "capture/definition_finder.h"

#include "capture/definitions.h"
#include "capture/log_reader.h"
#include "schema/parser.h"

namespace binwake::capture {
namespace {

using StatementVisitor =
    std::function<void(const schema::Statement&, const schema::StatementContext&, const Position&)>;

void scan_statements(const Context& context, const Position& from, const Position& until,
                     const StatementVisitor& visit) {
  scan_log(context, from, until, {}, [&](Transaction& transaction, const Position& after) {
    transaction.events.replay([&](const binlog::Event& event) {
      if (event.type == binlog::EventType::kQuery) {
        const auto query = binlog::QueryEvent::parse(event);
        const schema::StatementContext session = context.statement_context(query);
        visit(schema::parse_statement(query.text_in_utf8(), session), session, after);
      }
    });
  });
}

// An IF NOT EXISTS that the log shows to have done nothing changes no definition.
bool is_proved_idle(const Context& context, const schema::Statement& statement,
                    const schema::StatementContext& session) {
  constexpr uint32_t kAtomicDdlSince = 80000;
  const auto* create = std::get_if<schema::CreateTable>(&statement.body);
  return create != nullptr && create->if_not_exists && !session.took_effect &&
         context.server.version_number >= kAtomicDdlSince;
}

}  // namespace

std::optional<Table> DefinitionFinder::find(const TableId& id, const Position& at) {
  std::optional<Table> table = from_server(id, at);
  return table ? table : from_earlier_log(id, at);
}

// Today's definition held at `at` if the log shows no DDL on the table since. DDL is logged before
// others can see it, so reading the end of the log second covers all that the definition shows.
std::optional<Table> DefinitionFinder::from_server(const TableId& id, const Position& at) {
  mysql::Connection connection = context_.connect();
  const std::optional<std::string> statement = read_create_table(context_, connection, id);
  if (!statement) {
    return std::nullopt;
  }
  const bool can_go_on = searched_until_ && searched_until_->in_log >= at.in_log;
  note_changes(can_go_on ? *searched_until_ : at,
               mysql::read_end_of_log(connection, context_.server));
  const auto change = last_changes_.find(id);
  if (change != last_changes_.end() && change->second > at.in_log) {
    return std::nullopt;
  }
  return parse_create_table(context_, id, *statement);
}

std::optional<Table> DefinitionFinder::from_earlier_log(const TableId& id, const Position& at) {
  if (!replayed_until_) {
    context_.log.info("searching the earlier binlog for the definition of {}", id.to_string());
    mysql::Connection connection = context_.connect();
    load_databases(context_, connection, replayed_);
    replayed_until_ = {{mysql::read_log_files(connection).at(0).name, kFirstEventOffset}};
  }
  scan_statements(context_, *replayed_until_, {at.in_log},
                  [&](const auto& statement, const auto& session, const Position& after) {
                    replayed_.apply(statement, session);
                    replayed_until_ = {after.in_log};
                  });
  replayed_until_ = {at.in_log};
  const TablePtr table = replayed_.find(id);
  return table ? std::optional(*table) : std::nullopt;
}

void DefinitionFinder::note_changes(const Position& from, const Position& until) {
  scan_statements(context_, from, until,
                  [&](const auto& statement, const auto& session, const Position& after) {
                    if (!is_proved_idle(context_, statement, session)) {
                      for (const TableId& id : statement.defined_tables()) {
                        last_changes_[id] = after.in_log;
                      }
                    }
                  });
  searched_until_ = until;
}

Position DefinitionFinder::load_current(mysql::Connection& connection, schema::Catalog& catalog) {
  const Position start = mysql::read_end_of_log(connection, context_.server);
  load_databases(context_, connection, catalog);
  size_t captured = 0;
  for (const ListedTable& listed : list_tables(context_, connection, false)) {
    const bool is_captured = context_.options.selection.has_table(listed.id);
    if (const auto statement =
            is_captured ? read_create_table(context_, connection, listed.id) : std::nullopt) {
      catalog.adopt(parse_create_table(context_, listed.id, *statement));
      const auto session = context_.statement_context(listed.id.database);
      warn_of_cascades(context_, schema::parse_statement(*statement, session));
      ++captured;
    } else {
      catalog.mark_unknown(listed.id);
    }
  }
  if (captured == 0) {
    warn_of_no_tables(context_);
  }
  note_changes(start, mysql::read_end_of_log(connection, context_.server));
  for (const auto& [id, position] : last_changes_) {
    catalog.mark_unknown(id);
  }
  catalog.set_complete(true);
  return start;
}

void load_databases(const Context& context, mysql::Connection& connection,
                    schema::Catalog& catalog) {
  const schema::StatementContext session = context.statement_context("");
  for (const ListedDatabase& database : list_databases(context, connection)) {
    catalog.apply(schema::parse_statement(database.create_statement, session), session);
  }
}

}  // namespace binwake::capture
