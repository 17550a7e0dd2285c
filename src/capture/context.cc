#include "capture/context.h"

#include "base/error.h"
#include "base/unicode.h"
#include "model/charset.h"

namespace binwake::capture {

mysql::Connection Context::connect() const {
  return {options.endpoint, kQuerySilenceMax, stop};
}

void Context::throw_if_stopped() const {
  if (stop.stop_requested()) {
    throw Stopped();
  }
}

schema::StatementContext Context::statement_context(std::string database) const {
  return {
      .database = server.folds_table_names ? fold_name(database) : std::move(database),
      .server_charset = server.charset,
      .dialect = {.server_version = server.version_number},
      .fold_table_names = server.folds_table_names,
  };
}

schema::StatementContext Context::statement_context(const binlog::QueryEvent& query) const {
  schema::StatementContext context = statement_context(valid_utf8(query.database));
  context.dialect.set_sql_mode(query.sql_mode);
  context.dialect.explicit_timestamp_defaults = query.explicit_timestamp_defaults;
  context.took_effect = query.changed_dictionary;
  if (const Charset* charset = Charset::of_collation(query.server_collation)) {
    context.server_charset = charset->name();
  }
  return context;
}

bool Context::records(const SchemaChange& change) const {
  const Selection& selection = options.selection;
  if (options.only_captured_database_ddl && !change.database.empty() &&
      !selection.has_database(change.database)) {
    return false;
  }
  if (!options.only_captured_table_ddl || !change.table_change) {
    return true;
  }
  const TableChange& table = *change.table_change;
  return selection.has_table(table.id) ||
         (table.previous_id && selection.has_table(*table.previous_id));
}

}  // namespace binwake::capture
