#include "destination/verify/mysql_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace binwake::verify {
namespace {

// A keyless table is read by one long statement. TCP keepalive detects a dead server.
constexpr Millis kReadTimeout = std::chrono::hours(24);

// Modulo 2^64, since a sum of checksums has more digits.
uint64_t number_in(std::string_view digits) {
  uint64_t number = 0;
  for (const char c : digits) {
    number = (number * 10) + static_cast<uint64_t>(c - '0');
  }
  return number;
}

std::vector<Cell> cells_of(mysql::TextRow row) {
  std::vector<Cell> cells;
  for (const std::string_view cell : row) {
    cells.push_back(cell.data() == nullptr ? Cell() : Cell(cell));
  }
  return cells;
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

std::string bytes_of_row(const Definition& table, size_t overhead_bytes) {
  std::vector<std::string> terms = {std::to_string(overhead_bytes * table.fields.size())};
  for (const Field& field : table.fields) {
    if (!is_integer(field.column.type)) {
      terms.push_back(fmt::format("IFNULL(LENGTH({}), 0)", quote_name(field.column.name)));
    }
  }
  return sum_of(terms);
}

std::optional<snapshot::ChunkKey> read_order(const Plan& plan, Side side,
                                             mysql::Connection& connection) {
  const Table table = plan.tables.at(side).table();
  auto order = snapshot::ChunkKey::read(connection, table);
  const auto is_same_column = [&](size_t in_table, size_t in_plan) {
    return plan.find_column(side, table.columns[in_table].name) == in_plan;
  };
  // A prefix index gives no order.
  const bool fits = order && !order->order_by().empty() &&
                    std::ranges::equal(order->columns(), plan.key, is_same_column);
  return fits ? order : std::nullopt;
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

MysqlSession::MysqlSession(const Endpoint& endpoint, const std::stop_token& stop)
    : connection(endpoint, kReadTimeout, stop) {
  // Values then arrive in their column's character set, and February 31 can be looked up.
  connection.execute("SET character_set_results = binary, sql_mode = 'ALLOW_INVALID_DATES'");
  connection.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY");
  server = mysql::Server::read(connection);
}

TableList MysqlSession::list_tables() {
  TableList tables;
  for (const auto& row : connection.query(
           "SELECT table_schema, table_name, table_rows FROM information_schema.tables "
           "WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema "
           "NOT IN ('information_schema', 'performance_schema')")) {
    tables[{row.at(0), row.at(1)}] = parse_number<uint64_t>(row.at(2)).value_or(0);
  }
  return tables;
}

MysqlRowReader::MysqlRowReader(mysql::Connection& connection, const Plan& plan, Side side)
    : TableReader(plan),
      connection_(connection),
      side_(side),
      order_(plan.sorts_alike ? read_order(plan, side, connection) : std::nullopt) {}

KeyBound MysqlRowReader::bound_after(const KeyBound& lower, uint64_t rows) const {
  const auto found =
      connection_.query(fmt::format("SELECT {}{}{} LIMIT {}, 1", order_->bound_list(),
                                    from(KeyRange{lower}), order_->order_by(), rows - 1));
  return found.empty() ? KeyBound() : order_->bound_of(found[0]);
}

std::string MysqlRowReader::from(const Scope& scope) const {
  std::string sql = " FROM " + plan().tables.at(side_).id.to_sql();
  if (const auto* range = std::get_if<KeyRange>(&scope); range != nullptr && order_) {
    const std::vector<std::string> terms = order_->range(range->lower, range->upper);
    return sql + order_->index_hint() +
           (terms.empty() ? "" : " WHERE (" + join(terms, ") AND (") + ')');
  }
  const auto* ids = std::get_if<std::span<const RowId>>(&scope);
  if (ids == nullptr || plan().key.empty()) {
    return sql;
  }
  const ColumnPair& first = plan().columns[plan().key[0]];
  const bool is_list = plan().key.size() == 1;
  std::vector<std::string> items;
  for (const RowId& id : *ids) {
    items.push_back(is_list ? first.key_literal(side_, id[0]) : key_condition(plan(), side_, id));
  }
  return is_list ? fmt::format("{} WHERE {} IN ({})", sql, first.name(side_), join(items, ","))
                 : fmt::format("{} WHERE {}", sql, join(items, " OR "));
}

std::string MysqlRowReader::cell_items() const {
  std::vector<std::string> items;
  items.reserve(plan().columns.size() + plan().kept_columns.size());
  for (const ColumnPair& column : plan().columns) {
    items.push_back(column.value(side_));
  }
  if (side_ == kTarget) {
    for (const ColumnPair& column : plan().kept_columns) {
      items.push_back(column.value(side_));
    }
  }
  return items.empty() ? "NULL" : join(items, ", ");
}

void MysqlRowReader::visit(const Scope& scope, bool /*needs_cells*/, const Visit& consume) const {
  const auto hash = hash_rows(scope, consume);
  connection_.stream("SELECT " + cell_items() + from(scope), [&](mysql::TextRow row) {
    std::vector<Cell> cells = cells_of(row);
    for (size_t i = 0; side_ == kSource && i < plan().columns.size(); ++i) {
      if (Cell& cell = cells[i]; cell && plan().columns[i].is_hashed()) {
        cell = plan().columns[i].hash_of(*cell);
      }
    }
    hash(std::move(cells));
  });
}

MysqlChecksumReader::MysqlChecksumReader(mysql::Connection& connection, const Plan& plan, Side side)
    : MysqlRowReader(connection, plan, side),
      bytes_(bytes_of_row(plan.tables.at(side), kCellOverheadBytes)) {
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

// Uses SUM, because two copies of a row would cancel out in an XOR. A row that the server fails to
// hash counts differently on each side, so it never compares as equal.
std::string MysqlChecksumReader::digest_items() const {
  return fmt::format("COUNT(*), SUM(IFNULL({}, {}))", checksum_, side() == kSource ? 1 : 2);
}

Digest MysqlChecksumReader::digest(const KeyRange& range) const {
  const auto rows = connection().query("SELECT " + digest_items() + from(range));
  return {number_in(rows.at(0).at(0)), number_in(rows[0].at(1))};
}

std::map<uint64_t, Digest> MysqlChecksumReader::digest_buckets() const {
  std::map<uint64_t, Digest> digests;
  for (const auto& row :
       connection().query(fmt::format("SELECT {} % {}, {}{} GROUP BY 1", bucket_hash_, kBuckets,
                                      digest_items(), from(BucketSlice())))) {
    digests[number_in(row.at(0))] = {number_in(row.at(1)), number_in(row.at(2))};
  }
  return digests;
}

std::string MysqlChecksumReader::where_hash(const Scope& scope) const {
  if (const auto* part = std::get_if<BucketSlice>(&scope)) {
    const std::string slice = part->slices == 1
                                  ? ""
                                  : fmt::format("{} DIV {} % {} = {} AND ", bucket_hash_, kBuckets,
                                                part->slices, part->slice);
    return fmt::format(" WHERE {}{} % {} IN ({})", slice, bucket_hash_, kBuckets,
                       fmt::join(part->buckets, ","));
  }
  const auto* ids = std::get_if<std::span<const RowId>>(&scope);
  if (ids == nullptr || !plan().key.empty()) {
    return "";
  }
  std::vector<uint64_t> hashes;
  for (const RowId& id : *ids) {
    hashes.push_back(number_in(id[0]));
  }
  return fmt::format(" WHERE {} IN ({})", bucket_hash_, fmt::join(hashes, ","));
}

void MysqlChecksumReader::visit(const Scope& scope, bool needs_cells, const Visit& consume) const {
  const std::vector<size_t>& key = plan().key;
  std::vector<std::string> id_items;
  id_items.reserve(key.size() + 1);
  for (const size_t index : key) {
    id_items.push_back(plan().columns[index].value(side()));
  }
  if (key.empty()) {
    id_items.push_back(bucket_hash_);
  }
  const std::string sql =
      fmt::format("SELECT {}, {}, {}{}{}", checksum_, join(id_items, ", "),
                  needs_cells ? cell_items() : bytes_, from(scope), where_hash(scope));
  connection().stream(sql, [&](mysql::TextRow row) {
    if (row[0].data() == nullptr) {
      throw Error("MySQL at {} could not hash a row of {}. Raise its max_allowed_packet",
                  connection().endpoint().address(), plan().tables.at(side()).id.to_string());
    }
    const mysql::TextRow id_cells = row.subspan(1, id_items.size());
    const mysql::TextRow rest = row.subspan(1 + id_items.size());
    RowId id(id_cells.begin(), id_cells.end());
    if (key.empty()) {
      id.emplace_back(row[0]);
    }
    consume(std::move(id), needs_cells ? 0 : number_in(rest[0]),
            {number_in(row[0]), needs_cells ? cells_of(rest) : std::vector<Cell>()});
  });
}

}  // namespace binwake::verify
