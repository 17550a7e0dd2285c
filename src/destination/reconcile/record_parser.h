#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/json_scan.h"
#include "destination/reconcile/table_route.h"
#include "encode/avro/registry.h"

namespace binwake::reconcile {

// Of a key's payload, so it is the same with and without a schema, and under any schema id.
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

// The clients of the converters' schema registries. Null unless that part is Avro.
struct Registries {
  std::shared_ptr<avro::Registry> key;
  std::shared_ptr<avro::Registry> value;
};

// Parser of published records, in JSON or Avro, from a topic or fresh from the encoder. For one
// thread. It throws Blocked if a registry refuses.
class RecordParser {
 public:
  using Bytes = std::optional<std::string_view>;
  // Called only if nothing else tells whose the record is. Without it, the record has no headers.
  using HeaderReader = std::function<std::vector<Header>()>;

  RecordParser(Registries registries, Log& log, std::stop_token stop)
      : registries_(std::move(registries)), log_(log), stop_(std::move(stop)) {}

  // The key's payload: JSON, unless its converter writes something else. The view lasts until the
  // next call of any method.
  std::string_view key_text(std::string_view key);
  KeyDigest digest_of(std::string_view key);
  ParsedValue parse(const TableRoute& route, Bytes key, Bytes value,
                    const HeaderReader& headers = {});
  // The writer's type of a value that has been parsed. Null unless it is Avro.
  const avro::Type* avro_type_of(std::string_view value);

 private:
  std::string_view payload_in(std::string_view bytes, avro::Registry* registry, Buffer& decoded);
  Owner owner_without_source(const TableRoute& route, Bytes key, const HeaderReader& headers);

  Registries registries_;
  Log& log_;
  std::stop_token stop_;
  Buffer key_;
  Buffer value_;
};

}  // namespace binwake::reconcile
