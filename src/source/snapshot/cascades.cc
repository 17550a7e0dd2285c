#include "source/snapshot/cascades.h"

#include <algorithm>
#include <map>

#include "source/ddl/parser.h"
#include "source/snapshot/read_consistency.h"
#include "source/stream/definitions.h"

namespace binwake::snapshot {
namespace {

// Absent if the table's definition cannot be read.
std::optional<std::vector<ddl::Cascade>> read_own(const stream::Context& context,
                                                  mysql::Connection& connection,
                                                  const TableId& id) {
  std::string sql;
  try {
    // information_schema hides foreign keys from a user who has only SELECT, on some servers.
    sql = connection.query("SHOW CREATE TABLE " + id.to_sql()).at(0).at(1);
  } catch (const mysql::Refusal& refusal) {
    return refusal.is_missing_table() ? std::optional(std::vector<ddl::Cascade>()) : std::nullopt;
  }
  const ddl::Statement parsed = ddl::parse_statement(sql, context.statement_context(id.database));
  const auto* create = std::get_if<ddl::CreateTable>(&parsed.body);
  return create != nullptr ? std::optional(create->elements.cascades) : std::nullopt;
}

}  // namespace

Cascades Cascades::read(const stream::Context& context, mysql::Connection& connection,
                        const TableId& id) {
  using enum ddl::Cascade::Action;
  Cascades all;
  for (std::vector<TableId> unread{id}; !unread.empty();) {
    const TableId child = std::move(unread.back());
    unread.pop_back();
    const auto own = read_own(context, connection, child);
    all.is_incomplete_ |= !own;
    for (const ddl::Cascade& cascade : own.value_or(std::vector<ddl::Cascade>())) {
      if (all.ancestors_.insert(cascade.parent).second && cascade.parent != id) {
        unread.push_back(cascade.parent);
      }
      if (cascade.on_delete != kNone) {
        all.on_delete_.insert(stream::hash_of(cascade.parent));
      }
      if (cascade.on_update != kNone) {
        all.on_update_.insert(stream::hash_of(cascade.parent));
      }
      if (cascade.on_update != kNone && child == id) {
        std::ranges::copy(cascade.columns, std::back_inserter(all.updated_columns_));
      }
    }
  }
  return all;
}

bool Cascades::updates_any(const Table& table, const std::vector<size_t>& columns) const {
  return std::ranges::any_of(updated_columns_, [&](const std::string& name) {
    const std::optional<size_t> index = table.find_column(name);
    return index && std::ranges::count(columns, *index) > 0;
  });
}

bool Cascades::may_follow(const stream::Transaction& transaction) const {
  const auto has_any = [&](const std::vector<size_t>& changed, const std::set<size_t>& parents) {
    return std::ranges::any_of(
        changed, [&](size_t hash) { return is_incomplete_ || parents.contains(hash); });
  };
  // The rows of an XA transaction were logged when it was prepared.
  return !ancestors_.empty() && (transaction.kind == stream::Transaction::Kind::kXaCommit ||
                                 has_any(transaction.deleted_from, on_delete_) ||
                                 has_any(transaction.updated, on_update_));
}

bool Cascades::may_follow(const ddl::Statement& statement) const {
  const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
  if (alter != nullptr && !alter->elements.cascades.empty()) {
    return true;
  }
  const std::vector<TableId> invalidated = tables_invalidated_by(statement);
  return std::ranges::any_of(ancestors_, [&](const TableId& id) {
    return std::holds_alternative<ddl::RowStatement>(statement.body) || is_among(invalidated, id);
  });
}

bool fills_replica(const stream::Context& context, const SnapshotJob& job) {
  return context.options.snapshot.needs_exact_passes && job.signal_id.empty();
}

void sort_parents_first(const stream::Context& context, std::vector<TableId>& ids) {
  if (ids.size() < 2) {
    return;
  }
  mysql::Connection connection = context.connect();
  std::map<TableId, size_t> ancestors;
  for (const TableId& id : ids) {
    const Cascades cascades = Cascades::read(context, connection, id);
    ancestors[id] = cascades.ancestors().size() - cascades.ancestors().count(id);
  }
  std::ranges::stable_sort(ids, {}, [&](const TableId& id) { return ancestors.at(id); });
}

}  // namespace binwake::snapshot
