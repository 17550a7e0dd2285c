#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "base/json_scan.h"
#include "destination/reconcile/table_route.h"
#include "encode/avro/registry.h"

namespace binwake::reconcile {

// Identifies a key. See RecordParser::digest_of.
struct KeyDigest {
  std::array<char, 16> bytes{};

  [[nodiscard]] std::string_view view() const { return {bytes.data(), bytes.size()}; }
  friend auto operator<=>(const KeyDigest&, const KeyDigest&) = default;
};

enum class Owner : uint8_t { kTable, kOther, kUnknown };

// What a record's value says. The views last until the parser's next `parse`, and as long as the
// record's bytes.
struct ParsedValue {
  enum class Effect : uint8_t { kRow, kDelete, kTruncate };
  enum class Form : uint8_t {
    kTombstone,
    kEnvelope,
    kUnwrapped,  // an object that transforms have made
    kOpaque,     // nothing is known of it, and it counts as a row
  };

  Effect effect = Effect::kDelete;
  Form form = Form::kTombstone;
  Owner owner = Owner::kUnknown;
  // The value as JSON, without a schema.
  std::string_view payload;
  // The row's fields as JSON text. Empty unless it leaves a row.
  std::vector<Member> fields;

  [[nodiscard]] bool leaves_row() const { return effect == Effect::kRow; }
};

// The clients of the converters' schema registries. Null unless that part uses one.
struct Registries {
  std::shared_ptr<avro::Registry> key;
  std::shared_ptr<avro::Registry> value;
};

// Parser of published records, in JSON or Avro, from a topic or fresh from the encoder. For one
// thread. It throws Blocked if a registry refuses.
class RecordParser {
 public:
  using Bytes = std::optional<std::string_view>;
  // The headers may have the ids of the schemas, and tell whose the record is.
  using HeaderReader = avro::HeaderReader;

  RecordParser(Registries registries, Log& log, std::stop_token stop)
      : registries_(std::move(registries)), log_(log), stop_(std::move(stop)) {}

  // The key's payload: JSON, unless its converter writes something else. The view lasts until the
  // next call of any method.
  std::string_view key_text(std::string_view key, const HeaderReader& headers);
  // The payload that a key with its id in a header would have under another schema, if it fits.
  std::optional<std::string> key_text_under(int64_t schema_id, std::string_view key);
  // Of the key's payload, so it is the same with and without a schema, and under any schema id.
  KeyDigest text_digest_of(std::string_view key, const HeaderReader& headers);
  // The same, except for a key whose schema id is in a header. That has the same bytes under
  // another schema, as after a rename of its column, and one tombstone removes both. So its bytes
  // count.
  KeyDigest digest_of(std::string_view key, const HeaderReader& headers);
  ParsedValue parse(const TableRoute& route, Bytes key, Bytes value, const HeaderReader& headers);

  // Both are absent for a part that names no schema in the registry.
  [[nodiscard]] std::optional<avro::Framed> split_key(std::string_view key,
                                                      const HeaderReader& headers) const;
  [[nodiscard]] std::optional<avro::Framed> split_value(std::string_view value,
                                                        const HeaderReader& headers) const;
  [[nodiscard]] bool has_id_in_header(std::string_view key, const HeaderReader& headers) const;
  // The writer's type of a value that has been parsed. Null unless it is Avro.
  const avro::Type* avro_type_of(const avro::Framed& value);

 private:
  std::string_view payload_in(std::string_view bytes, const HeaderReader& headers,
                              avro::Registry* registry, Buffer& decoded);
  Owner owner_without_source(const TableRoute& route, Bytes key, const HeaderReader& headers);

  Registries registries_;
  Log& log_;
  std::stop_token stop_;
  Buffer key_;
  Buffer value_;
};

}  // namespace binwake::reconcile
