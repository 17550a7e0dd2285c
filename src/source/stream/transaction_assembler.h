#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/bad_event.h"
#include "model/table.h"
#include "source/binlog/control_events.h"
#include "source/stream/transaction.h"

namespace binwake::stream {

// The savepoints of one logged transaction. Names come as the log has them, in any quotes.
class Savepoints {
 public:
  struct Place {
    // The size of the spool at the savepoint, and the savepoint's offset in the binlog file.
    uint64_t held_bytes = 0;
    uint64_t offset = 0;
  };

  // The version decides how names are compared.
  void set_server_version(const std::string& version);

  void set(std::string_view name, Place place);
  // Throws for a name that was not set.
  [[nodiscard]] Place find(std::string_view name) const;
  void clear() { places_.clear(); }

 private:
  [[nodiscard]] std::u16string key_of(std::string_view name) const;

  bool tells_accents_apart_ = false;
  std::map<std::u16string, Place> places_;
};

// Selects the events that are kept in a transaction.
struct EventFilter {
  std::function<bool(const TableId&)> table = [](const TableId& /*unused*/) { return false; };
  bool row_queries = false;
  // If false, only the table maps of wanted tables are kept.
  bool rows = true;
  // Called for an event of an unknown type, which is skipped if the callback returns.
  std::function<void(const BadEvent&)> on_unknown_event;
};

// Groups a log's events into whole transactions, without what was rolled back inside them:
//   group = [GTID] (statement | incident | payload | begin event* end)
//   begin = "BEGIN" | "XA START" | on MariaDB, the GTID itself
//   end   = XID | "COMMIT" | "ROLLBACK" | "XA END" XA_PREPARE
class TransactionAssembler {
 public:
  TransactionAssembler(EventFilter filter, const std::string& spill_folder)
      : filter_(std::move(filter)), transaction_(spill_folder), undone_(spill_folder) {}

  // Returns whether `event` completes a transaction, which is valid until the next call. Throws for
  // an unexpected event that may carry data.
  bool add(const binlog::Event& event, const std::string& file);
  Transaction& transaction() { return transaction_; }
  [[nodiscard]] bool is_between_transactions() const { return state_ == State::kOutside; }
  // Call between transactions, when the filter may want other tables.
  void forget_tables() { seen_tables_.clear(); }
  // MariaDB rolls back the transaction that a crash has cut short, but leaves it in the log.
  void drop_unfinished() { state_ = State::kOutside; }

 private:
  enum class State : uint8_t { kOutside, kAfterGtid, kInside };

  struct SeenTable {
    bool is_wanted = false;
    size_t hash = 0;
    std::optional<uint64_t> number;
  };

  void reset_for(const binlog::Event& event);
  void start(const binlog::Event& event, const std::string& file);
  bool finish(Transaction::Kind kind, const binlog::Event& event);
  void require_inside() const;

  bool add_gtid(const binlog::Event& event, const std::string& file);
  bool add_query(const binlog::Event& event, const std::string& file);
  bool add_query_inside(const binlog::Event& event, std::string_view text);
  void undo(const Savepoints::Place& savepoint);
  bool add_payload(const binlog::Event& event, const std::string& file);
  void add_table_map(const binlog::Event& event);
  void add_rows(const binlog::Event& event);

  EventFilter filter_;
  State state_ = State::kOutside;
  Transaction transaction_;
  Savepoints savepoints_;
  Spool undone_;
  // The size of the spool after the transaction's latest statement.
  uint64_t statements_end_ = 0;
  Buffer expanded_;

  // Keyed by the raw database and table name of the table map.
  std::map<std::string, SeenTable, std::less<>> seen_tables_;
  // The tables of this group, each with its number.
  std::vector<SeenTable> mapped_tables_;
};

}  // namespace binwake::stream
