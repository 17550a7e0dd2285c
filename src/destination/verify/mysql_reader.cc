#include "destination/verify/table_reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace binwake::verify {
namespace {

constexpr int kBuckets = 4096;
constexpr size_t kCellOverheadBytes = 64;
// The optimizer scans the whole table if a key list needs too much memory.
constexpr size_t kKeysInQueryMax = 500;
constexpr size_t kKeyBytesInQueryMax = 256 << 10;

uint64_t number_in(std::string_view cell) {
  return parse_number<uint64_t>(cell).value_or(0);
}

std::string joined(const std::vector<std::string>& tokens) {
  return tokens.empty() ? "''" : fmt::format("CONCAT({})", join(tokens, ", "));
}

// Builds a balanced tree, because a long chain of additions overruns the server's stack.
std::string sum_of(std::span<const std::string> terms) {
  const size_t half = terms.size() / 2;
  return half == 0
             ? terms[0]
             : fmt::format("({} + {})", sum_of(terms.first(half)), sum_of(terms.subspan(half)));
}

std::string bytes_of_row(const Definition& table) {
  std::vector<std::string> terms = {std::to_string(kCellOverheadBytes * table.fields.size())};
  for (const Field& field : table.fields) {
    if (!is_integer(field.column.type)) {
      terms.push_back(fmt::format("IFNULL(LENGTH({}), 0)", quote_name(field.column.name)));
    }
  }
  return sum_of(terms);
}

}  // namespace

std::string key_condition(const Plan& plan, Side side, const RowId& id) {
  std::vector<std::string> terms;
  for (size_t i = 0; i < plan.key.size(); ++i) {
    const ColumnPair& column = plan.columns[plan.key[i]];
    terms.push_back(column.name(side) + " = " + column.key_literal(side, id.at(i)));
  }
  return join(terms, " AND ");
}

TableReader::TableReader(mysql::Connection& connection, const Plan& plan, Side side)
    : connection_(connection),
      plan_(plan),
      side_(side),
      table_(plan.tables.at(side).id.to_sql()),
      bytes_(bytes_of_row(plan.tables.at(side))) {
  std::vector<std::string> tokens;
  tokens.reserve(plan.columns.size());
  for (const ColumnPair& column : plan.columns) {
    tokens.push_back(column.token(side));
  }
  std::vector<std::string> key_tokens;
  key_tokens.reserve(plan.key.size());
  for (const size_t index : plan.key) {
    key_tokens.push_back(tokens[index]);
  }
  // CRC32 is linear, so values swapped between rows could cancel out. MySQL 9.6 has no MD5 or SHA1.
  checksum_ =
      fmt::format("CAST(CONV(LEFT(SHA2({}, 256), 16), 16, 10) AS UNSIGNED)", joined(tokens));
  bucket_hash_ =
      fmt::format("IFNULL(CRC32({}), 0)", joined(plan.key.empty() ? tokens : key_tokens));
}

Scope TableReader::range(const KeyBound& lower, const KeyBound& upper) const {
  const snapshot::ChunkKey& order = plan_.order->at(side_);
  const std::vector<std::string> terms = order.range(lower, upper);
  return order.index_hint() + (terms.empty() ? "" : " WHERE (" + join(terms, ") AND (") + ')');
}

KeyBound TableReader::bound_after(const KeyBound& lower, uint64_t rows) const {
  const snapshot::ChunkKey& order = plan_.order->at(side_);
  const auto found =
      connection_.query(fmt::format("SELECT {} FROM {}{}{} LIMIT {}, 1", order.bound_list(), table_,
                                    range(lower, {}), order.order_by(), rows - 1));
  return found.empty() ? KeyBound() : order.bound_of(found[0]);
}

// Uses SUM, because two copies of a row would cancel out in an XOR. A row that the server fails to
// hash counts differently on each side, so it never compares as equal.
std::string TableReader::digest_items() const {
  return fmt::format("COUNT(*), SUM(IFNULL({}, {}))", checksum_, side_ == kSource ? 1 : 2);
}

Digest TableReader::digest(const Scope& scope) const {
  const auto rows =
      connection_.query(fmt::format("SELECT {} FROM {}{}", digest_items(), table_, scope));
  return {number_in(rows.at(0).at(0)), rows[0].at(1)};
}

std::map<std::string, Digest> TableReader::digest_buckets() const {
  std::map<std::string, Digest> digests;
  for (const auto& row :
       connection_.query(fmt::format("SELECT {} % {}, {} FROM {} GROUP BY 1", bucket_hash_,
                                     kBuckets, digest_items(), table_))) {
    digests[row.at(0)] = {number_in(row.at(1)), row.at(2)};
  }
  return digests;
}

Scope TableReader::slice_of(std::span<const std::string> buckets, uint64_t slice,
                            uint64_t slices) const {
  const std::string part =
      slices == 1 ? ""
                  : fmt::format("{} DIV {} % {} = {} AND ", bucket_hash_, kBuckets, slices, slice);
  return fmt::format(" WHERE {}{} % {} IN ({})", part, bucket_hash_, kBuckets, join(buckets, ","));
}

void TableReader::select(const std::string& items, const Scope& scope,
                         const Consume& consume) const {
  std::vector<std::string> id_items;
  id_items.reserve(plan_.key.size() + 1);
  for (const size_t index : plan_.key) {
    id_items.push_back(plan_.columns[index].value(side_));
  }
  if (plan_.key.empty()) {
    id_items.push_back(bucket_hash_);
  }
  const std::string sql = fmt::format("SELECT {}, {}, {} FROM {}{}", checksum_,
                                      join(id_items, ", "), items, table_, scope);
  connection_.stream(sql, [&](mysql::TextRow row) {
    if (row[0].data() == nullptr) {
      throw Error("MySQL at {} could not hash a row of {}. Raise its max_allowed_packet",
                  connection_.endpoint().address(), plan_.tables.at(side_).id.to_string());
    }
    const mysql::TextRow id_cells = row.subspan(1, id_items.size());
    RowId id(id_cells.begin(), id_cells.end());
    if (plan_.key.empty()) {
      id.emplace_back(row[0]);
    }
    consume(std::move(id), number_in(row[0]), row.subspan(1 + id_items.size()));
  });
}

RowVersions TableReader::list(const Scope& scope) const {
  RowVersions versions;
  select(bytes_, scope, [&](RowId id, uint64_t checksum, mysql::TextRow rest) {
    RowVersion& version = versions[std::move(id)];
    version = {version.checksum + checksum, version.copies + 1, number_in(rest[0])};
  });
  return versions;
}

std::string TableReader::condition_for(std::span<const RowId> ids) const {
  std::vector<std::string> items;
  if (plan_.key.size() > 1) {
    for (const RowId& id : ids) {
      items.push_back(key_condition(plan_, side_, id));
    }
    return join(items, " OR ");
  }
  const ColumnPair* column = plan_.key.empty() ? nullptr : &plan_.columns[plan_.key[0]];
  for (const RowId& id : ids) {
    items.push_back(column != nullptr ? column->key_literal(side_, id[0])
                                      : std::to_string(number_in(id[0])));
  }
  return fmt::format("{} IN ({})", column != nullptr ? column->name(side_) : bucket_hash_,
                     join(items, ","));
}

// Without a key each query scans the whole table, so all ids go into one query.
std::vector<Scope> TableReader::scopes_of(std::span<const RowId> ids) const {
  std::vector<Scope> scopes;
  while (!ids.empty()) {
    size_t count = plan_.key.empty() ? ids.size() : 0;
    for (size_t bytes = 0;
         count < std::min(ids.size(), kKeysInQueryMax) && bytes < kKeyBytesInQueryMax; ++count) {
      bytes += join(ids[count], "").size();
    }
    scopes.push_back(" WHERE " + condition_for(ids.first(count)));
    ids = ids.subspan(count);
  }
  return scopes;
}

RowVersions TableReader::look_up(std::span<const RowId> ids) const {
  RowVersions versions;
  for (const Scope& scope : scopes_of(ids)) {
    versions.merge(list(scope));
  }
  return versions;
}

std::map<RowId, Row> TableReader::fetch(std::span<const RowId> ids) const {
  std::vector<std::string> items;
  items.reserve(plan_.columns.size() + plan_.kept_columns.size());
  for (const ColumnPair& column : plan_.columns) {
    items.push_back(column.value(side_));
  }
  if (side_ == kTarget) {
    for (const ColumnPair& column : plan_.kept_columns) {
      items.push_back(column.value(side_));
    }
  }
  std::map<RowId, Row> rows;
  const auto keep = [&](RowId id, uint64_t checksum, mysql::TextRow cells) {
    Row row{checksum};
    for (const std::string_view cell : cells) {
      row.cells.push_back(cell.data() == nullptr ? Cell() : Cell(cell));
    }
    rows.emplace(std::move(id), std::move(row));
  };
  for (const Scope& scope : scopes_of(ids)) {
    select(items.empty() ? "NULL" : join(items, ", "), scope, keep);
  }
  return rows;
}

}  // namespace binwake::verify
