#pragma once

#include <optional>
#include <string>
#include <vector>

#include "encode/avro/registry.h"
#include "model/position.h"
#include "model/record.h"

namespace binwake::compare {

// The position of a record's change in the source's log.
struct SourcePosition {
  // The file is empty for a transaction's BEGIN or END record that has a GTID.
  FilePosition in_log;
  uint32_t row = 0;
  std::string gtid;

  [[nodiscard]] bool is_before(const Position& position) const;
  // False if this position is known only by its GTID.
  [[nodiscard]] bool is_before(const SourcePosition& other) const;
  [[nodiscard]] std::string to_string() const;
};

// A record of either program, without the fields that differ from run to run.
struct NormalizedRecord {
  enum class Kind : uint8_t { kStreamed, kSnapshot, kForeign };

  [[nodiscard]] bool is_schema_change() const { return kind != Kind::kForeign && role.empty(); }

  // Covers the key, the value and the headers.
  [[nodiscard]] uint64_t content_hash() const;

  Kind kind = Kind::kForeign;
  SourcePosition place;
  // Distinguishes records at one position: the operation, the transaction status, or "tombstone".
  std::string role;
  // Empty for null.
  std::string key;
  std::string value;
  std::string headers;
  // The key's bytes in Kafka, which determine the partition.
  std::string key_bytes;
};

// Normalizes the records of either program, and converts Avro to JSON.
struct RecordNormalizer {
  // A tombstone has no position, so it takes that of `previous`, the record before it in its
  // partition.
  [[nodiscard]] NormalizedRecord normalize(std::optional<std::string_view> key,
                                           std::optional<std::string_view> value,
                                           std::vector<Header> headers,
                                           const NormalizedRecord& previous) const;

  // Null for plain JSON.
  std::shared_ptr<avro::Registry> key_registry;
  std::shared_ptr<avro::Registry> value_registry;
  avro::CallContext waiter;
};

}  // namespace binwake::compare
