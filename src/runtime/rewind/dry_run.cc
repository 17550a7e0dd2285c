#include "runtime/rewind/dry_run.h"

#include "source/stream/definitions.h"
#include "source/stream/log_reader.h"

namespace binwake::rewind {

void DryRun::replay_transaction(stream::Transaction& transaction) {
  const Position before{transaction.start()};
  transaction.events.replay([&](const binlog::Event& event) {
    if (event.type == binlog::EventType::kQuery) {
      on_statement(transaction, event, before);
    } else if (event.type == binlog::EventType::kTableMap) {
      on_table_map(event, before);
    }
  });
}

void DryRun::on_statement(const stream::Transaction& transaction, const binlog::Event& event,
                          const Position& before) {
  auto [query, session, statement] = stream::LoggedStatement::parse(context_, transaction, event);
  temporaries_.follow(statement, session);
  if (stream::Transaction::is_undone(event)) {
    return;
  }
  decoders_.prepare_for(statement, before);
  decoders_.forget(catalog_.apply(statement, session).changes);
  for (const TableId& id : stream::changed_by(context_, statement, session)) {
    changed_.insert(id);
  }
}

void DryRun::on_table_map(const binlog::Event& event, const Position& before) {
  const TableId id = binlog::TableMapHead::parse(event.body).id();
  if (unreadable_.contains(id)) {
    return;
  }
  try {
    decoders_.find(event.body, before);
    used_.insert(id);
  } catch (const TransientError&) {
    throw;
  } catch (const Error&) {
    unreadable_.insert(id);
  }
}

void DryRun::on_definition(const SchemaChange& change) {
  if (!change.table_change) {
    if (!changed_.contains({change.database, ""})) {
      start_.adopt_database(change.database, catalog_.database_charset(change.database));
    }
  } else if (const TableId& id = change.table_change->id;
             changed_.contains(id) || used_.contains(id)) {
    defined_late_.insert(id);
  } else {
    start_.adopt(*change.table_change->table);
  }
}

void DryRun::find_undefined_tables() {
  mysql::Connection connection = context_.connect();
  for (const stream::ListedTable& table : stream::list_tables(context_, connection, false)) {
    if (context_.options.selection.has_table(table.id) && changed_.contains(table.id) &&
        !catalog_.find(table.id)) {
      defined_late_.insert(table.id);
    }
  }
}

}  // namespace binwake::rewind
