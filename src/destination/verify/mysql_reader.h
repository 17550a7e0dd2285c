#pragma once

#include "destination/verify/table_reader.h"
#include "net/mysql/server.h"
#include "source/snapshot/chunk_key.h"

namespace binwake::verify {

// Each table's estimated row count.
using TableList = std::map<TableId, uint64_t>;

// A read-only connection to the source, or to a MySQL target.
struct MysqlSession {
  MysqlSession(const Endpoint& endpoint, const std::stop_token& stop);

  TableList list_tables();

  mysql::Connection connection;
  mysql::Server server;
};

// Reads one side of a table from MySQL, and has binwake compute the checksums, as ValueReader does.
class MysqlRowReader : public TableReader {
 public:
  MysqlRowReader(mysql::Connection& connection, const Plan& plan, Side side);

  [[nodiscard]] bool has_order() const override { return order_.has_value(); }
  [[nodiscard]] KeyBound bound_after(const KeyBound& lower, uint64_t rows) const override;

 protected:
  void visit(const Scope& scope, bool needs_cells, const Visit& consume) const override;

  // The next two methods return SQL. The first selects by range and by key, but by no hash.
  [[nodiscard]] std::string from(const Scope& scope) const;
  [[nodiscard]] std::string cell_items() const;
  [[nodiscard]] mysql::Connection& connection() const { return connection_; }
  [[nodiscard]] Side side() const { return side_; }

 private:
  mysql::Connection& connection_;
  Side side_;
  std::optional<snapshot::ChunkKey> order_;
};

// Has the server compute the checksums, so that equal rows never cross the network.
class MysqlChecksumReader : public MysqlRowReader {
 public:
  MysqlChecksumReader(mysql::Connection& connection, const Plan& plan, Side side);

  [[nodiscard]] Digest digest(const KeyRange& range) const override;
  [[nodiscard]] std::map<uint64_t, Digest> digest_buckets() const override;

 private:
  void visit(const Scope& scope, bool needs_cells, const Visit& consume) const override;
  [[nodiscard]] std::string where_hash(const Scope& scope) const;
  [[nodiscard]] std::string digest_items() const;

  // SQL fragments.
  std::string checksum_;
  std::string bucket_hash_;
  std::string bytes_;
};

// A condition for the row with this key, under the column's collation.
std::string key_condition(const Plan& plan, Side side, const RowId& id);

}  // namespace binwake::verify
