#pragma once

#include <functional>

#include "source/binlog/row_decoder.h"
#include "source/ddl/statement.h"
#include "source/stream/transaction.h"

namespace binwake::stream {

// What the stream tells whoever derives the rows that foreign keys change.
class CascadeFollower : public Polymorphic {
 public:
  // One rows event of a captured or a wanted table.
  struct Rows {
    const binlog::RowDecoder& decoder;
    const binlog::RowsEvent& event;
    const Origin& origin;
    // Takes the derived rows.
    ChangeListener& listener;
    // Null unless the transaction is counted.
    const std::function<void()>& report_offset;
    // The settings leave the transaction out, so it only changes the index.
    bool is_left_out = false;
  };

  // Whether it needs the table's rows, captured or not. The revision grows when that may change.
  [[nodiscard]] virtual bool wants(const TableId& id) const = 0;
  [[nodiscard]] virtual uint64_t revision() const = 0;
  // Whether the transaction may be far larger than its events.
  [[nodiscard]] virtual bool may_delete_children(const Transaction& transaction) const = 0;

  // A transaction that has begun and not ended is published again.
  virtual void begin_transaction() = 0;
  virtual void end_transaction() = 0;
  // Called before the rows themselves are published.
  virtual void follow_rows(const Rows& rows) = 0;
  // The table has changes that cannot be read.
  virtual void miss_rows(const TableId& id) = 0;
  virtual void miss_all_rows() = 0;
  // Called before the statement has had any effect, so it may fail and be called again.
  virtual void prepare_for(const ddl::Statement& statement, const FilePosition& start) = 0;
  // Called once the catalog has the statement.
  virtual void follow_statement(const ddl::Statement& statement) = 0;
};

}  // namespace binwake::stream
