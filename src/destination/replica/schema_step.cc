#include "destination/replica/schema_step.h"

#include <algorithm>
#include <functional>
#include <set>

#include "source/ddl/parser.h"

namespace binwake::replica {
namespace {

using ColumnTest = std::function<bool(const ddl::ColumnDefinition&, const Column& result)>;

// Tests each column that the statement defines, together with the resulting column in the history.
bool any_column(const ddl::Statement& statement, const SchemaStep& step, const ColumnTest& test) {
  const Table* table = step.table_change ? step.table_change->table.get() : nullptr;
  const auto holds = [&](const ddl::ColumnDefinition& definition) {
    const auto index = table != nullptr ? table->find_column(definition.column.name) : std::nullopt;
    return index && test(definition, table->columns[*index]);
  };
  if (const auto* create = std::get_if<ddl::CreateTable>(&statement.body)) {
    return std::ranges::any_of(create->columns, holds);
  }
  const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
  return alter != nullptr && std::ranges::any_of(alter->edits, [&](const ddl::ColumnEdit& edit) {
           return !edit.name_only && holds(edit.definition);
         });
}

bool gives_result(const ddl::Statement& statement, const SchemaStep& step) {
  const auto differs = [](const ddl::ColumnDefinition& definition, const Column& result) {
    const Column& ours = definition.column;
    return ours.labels != result.labels ||
           (ours.default_text && ours.default_text != result.default_text) ||
           (result.type == ColumnType::kFloat && ours.type == ColumnType::kDouble);
  };
  return std::get_if<ddl::UnparsedStatement>(&statement.body) == nullptr &&
         !any_column(statement, step, differs);
}

// Whether the statement has a TIMESTAMP that says neither NULL nor NOT NULL, and became `nullable`.
// Only explicit_defaults_for_timestamp decides that, outside a key.
bool has_plain_timestamp(const ddl::Statement& statement, const SchemaStep& step, bool nullable) {
  return any_column(statement, step, [&](const auto& definition, const Column& result) {
    return result.type == ColumnType::kTimestamp && !definition.states_nullability &&
           result.nullable == nullable &&
           std::ranges::count(step.table_change->table->key, result.name) == 0;
  });
}

}  // namespace

ParsedDdl ParsedDdl::of(const SchemaStep& step, const ddl::Dialect& server) {
  ddl::StatementContext context{
      .database = step.session != nullptr && !step.session->database.empty()
                      ? std::string(step.session->database)
                      : step.database,
      .dialect = server};
  context.dialect.set_sql_mode(step.session != nullptr ? step.session->sql_mode : 0);
  ParsedDdl parsed{ddl::parse_statement(step.ddl, context), context.dialect};
  // The history lacks the statement's sql_mode, so try modes until the recorded result comes out.
  constexpr uint64_t kRealAsFloat = 0x1;
  constexpr uint64_t kAnsiQuotes = 0x4;
  constexpr uint64_t kNoEscapes = 0x100000;
  if (step.session == nullptr && !gives_result(parsed.statement, step)) {
    for (const uint64_t mode : {kAnsiQuotes, kNoEscapes, kRealAsFloat, kAnsiQuotes | kNoEscapes,
                                kAnsiQuotes | kRealAsFloat}) {
      context.dialect.set_sql_mode(mode);
      if (auto other = ddl::parse_statement(step.ddl, context); gives_result(other, step)) {
        parsed = {std::move(other), context.dialect};
        break;
      }
    }
  }

  parsed.dialect.explicit_timestamp_defaults =
      step.is_description || !has_plain_timestamp(parsed.statement, step, false);

  parsed.shows_timestamp_mode =
      step.shows_timestamp_mode &&
      has_plain_timestamp(parsed.statement, step, parsed.dialect.explicit_timestamp_defaults);
  // A definition that was read from the server has a comment as its DDL.
  parsed.only_describes =
      step.is_description || step.ddl.ends_with(kDefinitionOnly) ||
      (step.table_change && !step.is_drop() && parsed.as<ddl::OtherStatement>() != nullptr);

  if (const auto* alter = parsed.as<ddl::AlterTable>()) {
    parsed.from = alter->id;
    parsed.to = alter->new_id.value_or(alter->id);
  } else if (const auto* create = parsed.as<ddl::CreateTable>()) {
    parsed.from = parsed.to = create->id;
  } else if (const auto* rename = parsed.as<ddl::RenameTables>()) {
    parsed.from = rename->pairs.at(0).from;
    parsed.to = rename->pairs.at(0).to;
  } else if (const auto* unread = parsed.as<ddl::UnparsedStatement>();
             unread != nullptr && !unread->tables.empty()) {
    parsed.from = unread->tables.front();
    parsed.to = unread->tables.back();
  }
  if (const auto& change = step.table_change) {
    const bool keeps_name = parsed.from == parsed.to;
    parsed.to = change->id;
    parsed.from =
        change->previous_id ? change->previous_id : (keeps_name ? parsed.to : parsed.from);
  }
  return parsed;
}

std::vector<TableId> tables_changed_by(const SchemaStep& step, const ParsedDdl& parsed,
                                       const std::map<TableId, TablePtr>& tables) {
  std::vector<TableId> ids;
  if (parsed.only_describes) {
    const auto known = parsed.to ? tables.find(*parsed.to) : tables.end();
    if (known != tables.end() && step.table_change && !step.is_drop() &&
        known->second->columns != step.table_change->table->columns) {
      ids.push_back(known->first);
    }
  } else if (const auto* database = parsed.as<ddl::DatabaseStatement>()) {
    for (const auto& [id, table] : tables) {
      if (database->verb == ddl::DatabaseStatement::Verb::kDrop && id.database == database->name) {
        ids.push_back(id);
      }
    }
  } else if (parsed.to) {
    std::set changed{*parsed.from, *parsed.to};
    if (const auto* alter = parsed.as<ddl::AlterTable>()) {
      changed.insert(alter->loses_rows.begin(), alter->loses_rows.end());
    }
    ids.assign(changed.begin(), changed.end());
  }
  return ids;
}

}  // namespace binwake::replica
