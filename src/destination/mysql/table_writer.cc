#include "destination/mysql/table_writer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace binwake::replica {
namespace {

constexpr size_t kStatementBytesMax = size_t{256} << 10;
constexpr size_t kRowsPerStatement = 2000;
// More keys would exceed the range optimizer's memory, and cause a table scan.
constexpr size_t kKeysPerStatement = 500;

bool is_collision(const mysql::Refusal& refusal) {
  constexpr unsigned kOverflow = 1690;
  return refusal.code() == kDuplicateEntry || refusal.code() == kOverflow;
}

bool is_conflict(const mysql::Refusal& refusal) {
  constexpr unsigned kRowIsReferenced = 1451;
  constexpr unsigned kNoReferencedRow = 1452;
  return is_collision(refusal) || refusal.code() == kRowIsReferenced ||
         refusal.code() == kNoReferencedRow;
}

}  // namespace

TableWriter::TableWriter(TablePtr source, const Options& options, Session& session, Log& log)
    : options_(options),
      session_(session),
      log_(log),
      binding_(std::move(source), options, session, log) {}

size_t TableWriter::add(const RowChange& change, WriteMode mode) {
  if (mode.has_only_key && !binding_.is_key(change.before)) {
    flush();
    explain_refusal([&] {
      session_.write(fmt::format("DELETE FROM {} WHERE {}", binding_.table_sql(),
                                 binding_.condition_for_present(change.before)));
    });
    return 0;
  }
  const bool is_whole = change.after.empty() || binding_.is_complete(change.after);
  if (!is_whole || (!binding_.has_key() && !change.before.empty())) {
    flush();
    explain_refusal([&] {
      // A partial row must find its target: no later change supplies the missing columns.
      require_row(write_single(change),
                  is_whole ? mode : WriteMode{.may_lack_rows = mode.is_replayed});
    });
    return 0;
  }
  size_t bytes = 0;
  if (!change.before.empty()) {
    Entry& old = entry_of(change.before);
    old.tuple.clear();
    bytes = sizeof(Entry) + old.key->size();
  }
  return bytes + (change.after.empty() ? 0 : put(change.after, mode));
}

TableWriter::Entry& TableWriter::entry_of(Row row) {
  if (!binding_.has_key()) {
    return entries_.emplace_back();
  }
  sql_.clear();
  binding_.append_key(sql_, row);
  const auto [place, is_new] = index_by_key_.try_emplace(sql_.str(), entries_.size());
  return is_new ? entries_.emplace_back(Entry{&place->first}) : entries_[place->second];
}

size_t TableWriter::put(Row row, WriteMode mode) {
  Entry& entry = entry_of(row);
  entry.is_replayed = mode.is_replayed;
  sql_.clear();
  entry.invalid_labels = binding_.append_tuple(sql_, row);
  entry.tuple = sql_.view();
  entry.sequence = ++sequence_;
  sql_.clear();
  if (binding_.has_key() && binding_.has_extra_columns() && !can_upsert(entry)) {
    binding_.append_assignments(sql_, row);
  }
  entry.assignments = sql_.view();
  return (2 * sizeof(Entry)) + entry.tuple.size() + entry.assignments.size();
}

bool TableWriter::write_single(const RowChange& change) {
  const std::string& table = binding_.table_sql();
  sql_.clear();
  if (change.before.empty()) {
    sql_.append(
        fmt::format("INSERT INTO {} {} VALUES ", table, binding_.column_list(change.after)));
    const size_t invalid_labels = binding_.append_tuple(sql_, change.after);
    return session_.write(sql_.view(), invalid_labels) > 0;
  }
  const std::string where = fmt::format(" WHERE {} LIMIT 1", binding_.condition_for(change.before));
  if (change.after.empty()) {
    return session_.write("DELETE FROM " + table + where) > 0;
  }
  const size_t invalid_labels = binding_.append_assignments(sql_, change.after);
  const bool has_changed =
      !sql_.empty() && session_.write(fmt::format("UPDATE {} SET {}{}", table, sql_.view(), where),
                                      invalid_labels) > 0;
  return has_changed || !session_.query("SELECT 1 FROM " + table + where).empty();
}

void TableWriter::require_row(bool is_there, WriteMode mode) const {
  if (!is_there && !mode.may_lack_rows) {
    throw RowRejected(
        binding_.source().id, RowRejected::Cause::kConflict,
        fmt::format("table {} of the target lacks a row that the source has changed, so the two "
                    "differ. binwake verify shows how, and --repair-sql fixes it",
                    binding_.target_id().to_string()));
  }
}

void TableWriter::write_with_cascades(const RowChange& change, WriteMode mode) {
  const bool is_whole = change.after.empty() || binding_.is_complete(change.after);
  bool is_there = false;
  const auto refusal = refusal_of([&] {
    if (mode.is_replayed && binding_.has_key() && is_whole && !change.after.empty()) {
      // The row may already be at its new key, from the first delivery of this change.
      session_.write(fmt::format("DELETE FROM {} WHERE {} AND NOT {}", binding_.table_sql(),
                                 binding_.condition_for(change.after),
                                 binding_.condition_for(change.before)));
    }
    session_.execute("SET foreign_key_checks = 1");
    is_there = write_single(change);
    if (!is_there && !mode.is_replayed && binding_.has_key() &&
        binding_.is_complete(change.before)) {
      // A snapshot may have copied the row's children first, and they need the cascade.
      session_.execute("SET foreign_key_checks = 0");
      write_single({.after = change.before});
      session_.execute("SET foreign_key_checks = 1");
      is_there = write_single(change);
    }
  });
  if (refusal) {
    if (!(mode.is_replayed || mode.may_lack_rows) || !is_conflict(*refusal)) {
      refuse(*refusal);
    }
    report_risk(options_, log_, Risk::kCascades,
                fmt::format("a change to table {} could not cascade, as it came again or beside a "
                            "snapshot. Check the "
                            "tables that refer to it with binwake verify",
                            binding_.target_id().to_string()));
  }
  session_.execute("SET foreign_key_checks = 0");
  if (!is_there) {
    add(change, mode);
  }
}

// No order of single-row writes can swap two unique values. So all colliding rows are deleted, and
// then inserted.
void TableWriter::flush() {
  Entries deleted;
  Entries plain;
  Entries left;
  for (const Entry& entry : entries_) {
    (entry.tuple.empty() ? deleted : (can_upsert(entry) ? plain : left)).push_back(&entry);
  }
  explain_refusal([&] {
    delete_rows(deleted);
    const Entries collided = upsert(plain, kRowsPerStatement);
    left.insert(left.end(), collided.begin(), collided.end());
    if (binding_.has_key() && binding_.has_extra_columns()) {
      left = write_in_place(std::move(left));
    }
    if (binding_.has_key()) {
      delete_rows(left);
    }
    insert(left);
  });
  // Free the memory too, because there may be thousands of tables.
  entries_ = std::vector<Entry>();
  index_by_key_ = decltype(index_by_key_)();
  sql_ = Buffer();
}

void TableWriter::delete_rows(const Entries& entries) {
  std::vector<std::string_view> keys;
  size_t bytes = 0;
  for (const Entry* entry : entries) {
    keys.emplace_back(*entry->key);
    bytes += entry->key->size();
    if (keys.size() == kKeysPerStatement || bytes >= kStatementBytesMax ||
        entry == entries.back()) {
      session_.write(fmt::format("DELETE FROM {} WHERE {}", binding_.table_sql(),
                                 binding_.condition_for(keys)));
      keys.clear();
      bytes = 0;
    }
  }
}

bool TableWriter::can_upsert(const Entry& entry) const {
  return entry.invalid_labels == 0 && !binding_.upsert_clause().empty();
}

// Writes the rows one by one, which keeps the target's extra columns. A row may need a unique value
// that another has yet to give up, so this repeats while any succeeds. Returns the rest.
TableWriter::Entries TableWriter::write_in_place(Entries entries) {
  std::ranges::sort(entries, {}, &Entry::sequence);
  const auto write = [&](const Entry* entry) {
    return can_upsert(*entry) ? upsert({entry}, 1).empty() : update_or_insert(*entry);
  };
  while (std::erase_if(entries, write) > 0) {
    // A chain of rows that each wait for the next then takes one pass.
    std::ranges::reverse(entries);
  }
  return entries;
}

// Returns false if the row collides with another.
bool TableWriter::update_or_insert(const Entry& entry) {
  const std::string& table = binding_.table_sql();
  const std::string where = binding_.condition_for(std::array{std::string_view(*entry.key)});
  const bool is_there =
      !session_.query(fmt::format("SELECT 1 FROM {} WHERE {} FOR UPDATE", table, where)).empty();
  return write_unless_colliding(
      is_there
          ? fmt::format("UPDATE {} SET {} WHERE {}", table, entry.assignments, where)
          : fmt::format("INSERT INTO {} {} VALUES {}", table, binding_.column_list(), entry.tuple),
      entry.invalid_labels);
}

bool TableWriter::write_unless_colliding(std::string_view sql, size_t invalid_labels) {
  const auto refusal = refusal_of([&] { session_.write(sql, invalid_labels); });
  if (refusal && !is_collision(*refusal)) {
    refuse(*refusal);
  }
  return !refusal;
}

// Returns the rows of the statements that collided.
TableWriter::Entries TableWriter::upsert(const Entries& entries, size_t rows_max) {
  Entries collided;
  for_each_statement(entries, "INSERT", rows_max, [&](std::span<const Entry* const> rows) {
    sql_.append(binding_.upsert_clause());
    if (!write_unless_colliding(sql_.view(), 0)) {
      collided.insert(collided.end(), rows.begin(), rows.end());
    }
  });
  return collided;
}

void TableWriter::insert(Entries entries) {
  const auto write = [&](std::span<const Entry* const> rows) {
    session_.write(sql_.view(), rows[0]->invalid_labels);
  };
  const auto fresh = std::ranges::stable_partition(entries, &Entry::is_replayed);
  for_each_statement({entries.begin(), fresh.begin()}, "REPLACE", kRowsPerStatement, write);
  for_each_statement({fresh.begin(), fresh.end()}, "INSERT", kRowsPerStatement, write);
}

void TableWriter::for_each_statement(
    const Entries& entries, std::string_view verb, size_t rows_max,
    const std::function<void(std::span<const Entry* const>)>& write) {
  for (std::span<const Entry* const> rest = entries; !rest.empty();) {
    sql_.clear();
    sql_.append(
        fmt::format("{} INTO {} {} VALUES ", verb, binding_.table_sql(), binding_.column_list()));
    sql_.append(rest[0]->tuple);
    size_t count = 1;
    // A row that needs non-strict mode gets its own statement.
    for (; count < std::min(rest.size(), rows_max) &&
           rest[0]->invalid_labels + rest[count]->invalid_labels == 0 &&
           sql_.size() + rest[count]->tuple.size() < kStatementBytesMax;
         ++count) {
      sql_.append(',');
      sql_.append(rest[count]->tuple);
    }
    write(rest.first(count));
    rest = rest.subspan(count);
  }
}

void TableWriter::delete_all() {
  entries_.clear();
  index_by_key_.clear();
  explain_refusal([&] { session_.write("DELETE FROM " + binding_.table_sql()); });
}

void TableWriter::explain_refusal(const std::function<void()>& call) const {
  if (const auto refusal = refusal_of(call)) {
    refuse(*refusal);
  }
}

void TableWriter::refuse(const mysql::Refusal& refusal) const {
  const std::string table = binding_.target_id().to_string();
  if (is_conflict(refusal)) {
    throw RowRejected(
        binding_.source().id, RowRejected::Cause::kConflict,
        fmt::format("a row does not fit beside another in table {} of the target: {}. The target "
                    "has a key, a "
                    "collation or a row that the source has not: remove that, and start again",
                    table, refusal.what()));
  }
  const bool may_lack_label =
      refusal.code() == kDataTruncated &&
      std::ranges::any_of(binding_.source().columns, [](const Column& column) {
        return column.has_uncertain_labels() || !column.confirmed_labels.empty();
      });
  const std::string message = fmt::format(
      "cannot write to table {}: {}. {}, and start again", table, refusal.what(),
      may_lack_label
          ? "The source prints an emoji in an ENUM or SET label as ?, so the target may lack that "
            "label. Give the column its real labels there, with ALTER TABLE ... MODIFY"
          : "Fix that on the target, or leave a column out with --skip-column");
  // A missing grant is no fault of a row.
  if (refusal.is_denial()) {
    throw DeliveryError("{}", message);
  }
  throw RowRejected(binding_.source().id, RowRejected::Cause::kValue, message);
}

}  // namespace binwake::replica
