#include "destination/mysql/binding.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "destination/replica/masks.h"

namespace binwake::replica {
namespace {

bool is_absent(const Value& value) {
  return value.state == Value::State::kAbsent;
}

TargetTable read_target(const Table& source, const Options& options, Session& session) {
  const TableId id = options.naming.table(source.id);
  std::optional<TargetTable> target = TargetTable::read(session, id);
  if (!target) {
    throw DeliveryError("the target has no table {} for the rows of {}. Create it there",
                        id.to_string(), source.id.to_string());
  }
  return std::move(*target);
}

}  // namespace

Binding::Binding(TablePtr source, const Options& options, Session& session, Log& log)
    : source_(std::move(source)),
      target_(read_target(*source_, options, session)),
      table_sql_(target_id().to_sql()) {
  check_masked_columns(options, *source_);
  bind_columns(options, log);
  check_masked_keys(options);
  choose_key();
  write_upsert_clause(session.server());
  if (!has_key() && !source_->key.empty() && source_->key_is_primary) {
    log.warn_once(
        "table {} of the target has no primary or unique NOT NULL key for the source's key ({}), "
        "so it is treated as a table with no key",
        target_id().to_string(), join(source_->key, ", "));
  }
  if (!target_.is_transactional) {
    report_risk(options, log, Risk::kNoTransactions,
                fmt::format("table {} of the target has no transactions, so a crash may apply a "
                            "change twice. ALTER it to ENGINE = InnoDB",
                            target_id().to_string()));
  }
  if (target_.has_triggers) {
    report_risk(options, log, Risk::kTriggers,
                fmt::format("table {} of the target has triggers. They fire, although the events "
                            "already hold what the source's triggers did. Drop them there",
                            target_id().to_string()));
  }
}

void Binding::bind_columns(const Options& options, Log& log) {
  columns_.reserve(source_->columns.size());
  by_target_.resize(target_.table.columns.size());
  for (size_t i = 0; i < source_->columns.size(); ++i) {
    const std::string& own_name = source_->columns[i].name;
    const std::string name = options.column_of(*source_, own_name);
    if (name.empty()) {
      if (const auto origin = options.skipped_origin_of({source_->id, own_name})) {
        log.warn_once(
            "column {0}.{1} is left out, since it may hold the values of --skip-column {2}. To "
            "copy it, give {3} {0}.{1}{4}",
            source_->id.to_string(), own_name, origin->to_string(),
            options.renames_lift_skips() ? "--rename-column" : "--unmask",
            options.renames_lift_skips() ? '=' + own_name : "");
      }
      continue;
    }
    const std::optional<size_t> place = target_.table.find_column(name);
    if (!place || by_target_[*place] != nullptr) {
      throw DeliveryError(
          "table {0} of the target has no column {1} to take {2}.{3}. Add it there, or give "
          "--skip-column {2}.{3} or --rename-column {2}.{3}=NAME",
          target_id().to_string(), name, source_->id.to_string(), own_name);
    }
    const ColumnRule* mask = options.mask_of({source_->id, own_name});
    by_target_[*place] = &columns_.emplace_back(*source_, i, target_.table, *place, mask);
    if (!target_.is_generated[*place]) {
      written_.push_back(&columns_.back());
    } else if (mask != nullptr) {
      check_computed_column(options, *source_, own_name);
    }
  }
  has_extra_columns_ = columns_.size() < by_target_.size();
}

void Binding::check_masked_keys(const Options& options) const {
  for (const TargetTable::UniqueKey& unique : target_.unique_keys) {
    for (const size_t place : unique.columns) {
      if (by_target_[place] == nullptr) {
        continue;
      }
      const Column& column = source_->columns[by_target_[place]->index()];
      const ColumnId id{source_->id, column.name};
      const ColumnRule* mask = options.mask_of(id);
      if (mask != nullptr && (!mask->hashes() || unique.has_prefix || target_.is_generated[place] ||
                              hash_digits_of(column) < kKeyHashDigits)) {
        throw DeliveryError(
            "column {} is masked, so two rows may get the same value, but table {} of the target "
            "has it in a unique key. Drop that key there, or make it a plain index",
            id.to_string(), target_id().to_string());
      }
    }
  }
}

// Only a key that is unique on both sides identifies rows.
void Binding::choose_key() {
  const auto covers_source_key = [&](const std::vector<const BoundColumn*>& columns) {
    return !source_->key.empty() && std::ranges::all_of(source_->key, [&](const std::string& name) {
      return std::ranges::any_of(columns, [&](const BoundColumn* column) {
        return column->index() == source_->find_column(name);
      });
    });
  };
  for (const TargetTable::UniqueKey& unique : target_.unique_keys) {
    std::vector<const BoundColumn*> columns;
    for (const size_t place : unique.columns) {
      if (by_target_[place] != nullptr) {
        columns.push_back(by_target_[place]);
      }
    }
    indexed_.insert(columns.begin(), columns.end());
    if (key_.empty() && unique.identifies && columns.size() == unique.columns.size() &&
        covers_source_key(columns)) {
      key_ = std::move(columns);
    }
  }
}

void Binding::write_upsert_clause(const mysql::Server& server) {
  constexpr uint32_t kRowAliasSince = 80019;
  const auto is_written = [&](const BoundColumn* column) {
    return std::ranges::count(written_, column) > 0;
  };
  if (key_.empty() || !std::ranges::all_of(key_, is_written)) {
    return;
  }
  const bool has_alias = !server.is_mariadb && server.version_number >= kRowAliasSince;
  const auto fresh = [&](const BoundColumn* column) {
    return has_alias ? "binwake_row." + column->name_sql() : "VALUES(" + column->name_sql() + ')';
  };

  std::vector<std::string> assignments;
  const bool may_collide = target_.unique_keys.size() > 1 || target_.unique_keys[0].has_prefix ||
                           std::ranges::any_of(key_, &BoundColumn::has_collation);
  if (may_collide) {
    // IF() does not change values of these types.
    const auto carrier = std::ranges::find_if(written_, [](const BoundColumn* column) {
      const ColumnType type = column->target().type;
      return is_integer(type) || (type >= ColumnType::kChar && type <= ColumnType::kBlob);
    });
    if (carrier == written_.end()) {
      return;
    }
    std::vector<std::string> tests;
    tests.reserve(key_.size());
    for (const BoundColumn* column : key_) {
      const std::string old = table_sql_ + '.' + column->name_sql();
      tests.push_back(
          column->has_collation()
              ? fmt::format("CAST({} AS BINARY) <> CAST({} AS BINARY)", old, fresh(column))
              : fmt::format("{} <> {}", old, fresh(column)));
    }
    // An overflow is the one error that an expression can raise under any sql_mode.
    assignments.push_back(fmt::format("{0} = IF({1} + ({2}), {3}, {3})", (*carrier)->name_sql(),
                                      UINT64_MAX, join(tests, " OR "), fresh(*carrier)));
  }
  for (const BoundColumn* column : written_) {
    assignments.push_back(column->name_sql() + " = " + fresh(column));
  }
  upsert_clause_ = fmt::format("{} ON DUPLICATE KEY UPDATE {}", has_alias ? " AS binwake_row" : "",
                               join(assignments, ", "));
}

std::string Binding::column_list(Row row) const {
  std::vector<std::string> names;
  for (const BoundColumn* column : written_) {
    if (row.empty() || !is_absent(column->of(row))) {
      names.push_back(column->name_sql());
    }
  }
  return '(' + join(names, ",") + ')';
}

size_t Binding::append_tuple(Buffer& out, Row row) const {
  size_t invalid_labels = 0;
  std::string_view separator;
  out.append('(');
  for (const BoundColumn* column : written_) {
    if (const Value& value = column->of(row); !is_absent(value)) {
      out.append(std::exchange(separator, ","));
      column->append_literal(out, value);
      invalid_labels += column->is_invalid_label(value) ? 1 : 0;
    }
  }
  out.append(')');
  return invalid_labels;
}

size_t Binding::append_assignments(Buffer& out, Row row) const {
  size_t invalid_labels = 0;
  std::string_view separator;
  for (const BoundColumn* column : written_) {
    if (const Value& value = column->of(row); !is_absent(value)) {
      out.append(std::exchange(separator, ", "));
      out.append(column->name_sql());
      out.append(" = ");
      column->append_literal(out, value);
      invalid_labels += column->is_invalid_label(value) ? 1 : 0;
    }
  }
  return invalid_labels;
}

void Binding::append_key(Buffer& out, Row row) const {
  std::string_view separator;
  for (const BoundColumn* column : key_) {
    const Value& value = column->of(row);
    if (is_absent(value)) {
      throw DeliveryError(
          "a row of table {} lacks its key column {}. Set binlog_row_image=FULL on the source",
          source_->id.to_string(), column->target().name);
    }
    out.append(std::exchange(separator, " AND "));
    if (is_listable()) {
      column->append_literal(out, value);
    } else {
      column->append_match(out, value, true);
    }
  }
}

std::string Binding::condition_for(std::span<const std::string_view> keys) const {
  std::string sql = is_listable() ? key_[0]->name_sql() + " IN (" : "(";
  std::string_view separator;
  for (const std::string_view key : keys) {
    sql += std::exchange(separator, is_listable() ? "," : " OR ");
    sql += key;
  }
  return sql + ')';
}

std::string Binding::condition_for(Row row) const {
  Buffer sql;
  if (has_key()) {
    append_key(sql, row);
    return condition_for(std::array{sql.view()});
  }
  sql.append("TRUE");
  for (const BoundColumn* column : written_) {
    if (const Value& value = column->of(row); !is_absent(value)) {
      sql.append(" AND ");
      column->append_match(sql, value, indexed_.contains(column));
    }
  }
  return sql.str();
}

bool Binding::is_key(Row row) const {
  return std::ranges::all_of(columns_, [&](const BoundColumn& column) {
    return is_absent(column.of(row)) == (std::ranges::count(key_, &column) == 0);
  });
}

std::string Binding::condition_for_present(Row row) const {
  Buffer sql;
  for (const BoundColumn& column : columns_) {
    if (const Value& value = column.of(row); !is_absent(value)) {
      sql.append(sql.empty() ? "" : " AND ");
      column.append_match(sql, value, true);
    }
  }
  return sql.str();
}

bool Binding::is_complete(Row row) const {
  return std::ranges::none_of(written_,
                              [&](const BoundColumn* each) { return is_absent(each->of(row)); });
}

bool Binding::changes_any(const std::set<std::string>& columns, Row before, Row after) const {
  return std::ranges::any_of(columns_, [&](const BoundColumn& column) {
    if (is_absent(column.of(after)) || !columns.contains(fold_name(column.target().name))) {
      return false;
    }
    if (is_absent(column.of(before))) {
      return true;
    }
    Buffer old;
    Buffer fresh;
    column.append_literal(old, column.of(before));
    column.append_literal(fresh, column.of(after));
    return old.view() != fresh.view();
  });
}

}  // namespace binwake::replica
