#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/position.h"

namespace binwake::apply {

// When the connector made a record. Orders records across partitions, servers and replays.
struct Stamp {
  int64_t epoch_nanos = 0;
  // Tie-breakers for equal times.
  uint64_t offset = 0;
  uint32_t row = 0;
  uint32_t rank = 0;

  auto operator<=>(const Stamp&) const = default;
};

// A change's position in the binlog, which stays the same when the change is published again.
struct ChangePosition {
  // Empty without GTIDs.
  std::string gtid;
  FilePosition in_log;
  uint32_t row = 0;
  // The delete and the insert of a changed key differ only in their rank.
  uint32_t rank = 0;
  int64_t epoch_micros = 0;
  // When the record was made. 0 means that there is no position.
  int64_t made_epoch_nanos = 0;

  // Compares binlog events only. In a compressed log, many statements may share one event.
  // Transactions that began on different servers are unordered.
  [[nodiscard]] std::partial_ordering compare_events(const ChangePosition& other) const;
  [[nodiscard]] std::partial_ordering compare(const ChangePosition& other) const;
  // Falls back on the source's timestamps where `compare` is unordered.
  [[nodiscard]] bool seems_after(const ChangePosition& other) const;
};

// A point in the history, such as a DDL. Every row comes either before or after it.
struct Barrier {
  Position position;
  int64_t made_epoch_millis = 0;
  // A different binlog begins here, so only times can be compared across this barrier.
  bool changes_log = false;
};

// One field of a row's JSON.
struct Cell {
  // kDateText is a zero or impossible date as SELECT prints it, from the record's header.
  enum class Kind : uint8_t { kNull, kString, kLiteral, kParts, kDateText };

  std::string_view name;
  Kind kind = Kind::kNull;
  // An unescaped string, or the literal text of a number or a boolean.
  std::string_view text;
  // For a struct or an array: the range of its elements in Event::parts.
  size_t first_part = 0;
  size_t part_count = 0;
};

// The program that wrote a record, by its source.version.
enum class Producer : uint8_t {
  kDebezium,
  kLossyBinwake,  // before 0.2.0, with Debezium's lossy defaults
  kExactBinwake,
};

// Why a record stands for no row of the log, by its header.
enum class Derivation : uint8_t { kNone, kCascade, kDdl, kComparison };

// A parsed Debezium envelope, with or without its schema. Cells are valid until the next `read`.
class Event {
 public:
  Event();
  ~Event();

  // `dates` is the record's header __binwake.dates, or empty. Throws Error for a bad envelope.
  // A delete that DDL has caused is read as a truncate, since every row has gone, also those that
  // retention has removed from the topic. A row that was read after a cascade counts as a
  // snapshot's.
  void read(std::string_view json, std::string_view dates, Derivation why = Derivation::kNone);
  // Fills `key`, after `read`. It stays empty unless the JSON is an object.
  void read_key(std::string_view json);
  [[nodiscard]] std::string_view json() const;
  [[nodiscard]] std::string_view dates() const;
  // Frees the parser's buffers, which have grown to fit the largest record.
  void release();

  [[nodiscard]] bool is_before(const Barrier& barrier) const;
  // False if the record shows the table at some moment, and no change of the log.
  [[nodiscard]] bool is_logged() const {
    return operation != Operation::kRead && !is_stale_delete();
  }
  [[nodiscard]] bool is_derived_delete() const {
    return operation == Operation::kDelete && derivation != Derivation::kNone;
  }
  // A comparison has found the key in the topic, and not in the table.
  [[nodiscard]] bool is_stale_delete() const {
    return operation == Operation::kDelete && derivation == Derivation::kComparison;
  }

  Operation operation = Operation::kRead;
  Derivation derivation = Derivation::kNone;
  Producer producer = Producer::kDebezium;
  TableId table;
  SnapshotMark mark = SnapshotMark::kNone;
  Stamp stamp;
  ChangePosition position;
  std::vector<Cell> before;
  std::vector<Cell> after;
  // Only a stale delete has it.
  std::vector<Cell> key;
  std::vector<Cell> parts;

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  // position.gtid, parsed once for all the events of a transaction.
  std::optional<GtidSet> gtid_;
};

}  // namespace binwake::apply
