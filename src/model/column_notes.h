#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/format_options.h"
#include "model/lineage.h"

namespace binwake {

// What the history holds about columns, beside their definitions.

// The handling modes that decide how a key's values are spelled.
struct Encodings {
  DecimalMode decimal = DecimalMode::kPrecise;
  BinaryMode binary = BinaryMode::kBytes;
  TimeMode time = TimeMode::kAdaptive;
  bool precise_unsigned_bigint = false;
  bool booleans_as_integers = false;
  bool readable = false;

  bool operator==(const Encodings&) const = default;
  static Encodings of(const TypeModes& modes) {
    return {modes.decimal,
            modes.binary,
            modes.time,
            modes.precise_unsigned_bigint,
            modes.booleans_as_integers,
            modes.readable};
  }
  [[nodiscard]] TypeModes applied_to(TypeModes modes) const {
    modes.decimal = decimal;
    modes.binary = binary;
    modes.time = time;
    modes.precise_unsigned_bigint = precise_unsigned_bigint;
    modes.booleans_as_integers = booleans_as_integers;
    modes.readable = readable;
    return modes;
  }
};

// The encoding of the records from this point of the history on.
struct FormsNote {
  LossyForms lossy;
  // The expressions of the masks, hashes and column.exclude.list.
  std::vector<std::string> hidden;
  // Set if the forms are Debezium's because Debezium ran before: the offset that it left.
  std::string debezium_offset;
  // Absent for Debezium's and binwake 0.1's records.
  std::optional<Encodings> encodings;
  // The expressions of the tables that may be published again under other keys.
  std::vector<std::string> republished;

  [[nodiscard]] bool is_readable() const { return encodings && encodings->readable; }
  bool operator==(const FormsNote&) const = default;
};

// Every row of the table has been published under the key that the latest FormsNote gives it.
struct RepublishedNote {
  TableId table;
};

// A zero date has made the column's field optional.
struct OptionalNote {
  ColumnId column;
};

struct LineageNote {
  std::vector<Lineage::Link> links;
};

// The column rules of one start, after they were checked against the server and the binlog.
struct RulesNote {
  std::vector<std::string> rules;
  // The rules that have matched a column at some time.
  std::vector<std::string> matched;

  bool operator==(const RulesNote&) const = default;
};

// The connector had published nothing before this note, so no consumer counts on keeping the rows
// that DDL removes.
struct NewConnectorNote {};

// Rows that DDL had removed by this time may have been kept on purpose.
struct KeptRowsNote {
  // Absent for every table.
  std::optional<TableId> table;
  int64_t epoch_millis = 0;
};

// The options with which a pipeline has chosen its tables, and hidden and keyed their columns.
struct CaptureNote {
  struct Name {
    enum class Option : uint8_t {
      kDatabase,
      kTable,
      kExcludeTable,
      kMask,
      kHash,
      kSkipColumn,
      kUnmask,
      kKey,
    };

    Option option = Option::kTable;
    std::string written;
    std::string expression;
    // At some start. A table or a column that was dropped since is no typo.
    bool has_matched = false;

    bool operator==(const Name&) const = default;
  };

  std::vector<Name> names;
  // Tells one salt from another. Both are empty if no column is hashed.
  std::string salt_nonce;
  std::string salt_check;
  // The latest snapshot that a changed key or salt has called for.
  std::string job_uid;
  std::vector<TableId> job_tables;
  bool writes_avro = false;

  bool operator==(const CaptureNote&) const = default;
};

using ColumnNote = std::variant<FormsNote, RepublishedNote, OptionalNote, LineageNote, RulesNote,
                                NewConnectorNote, KeptRowsNote, CaptureNote>;

}  // namespace binwake
