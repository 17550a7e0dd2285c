#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/encoding_spec.h"
#include "model/record.h"

namespace binwake::avro {

// Gives a record's headers, which are read only if they are needed. Null for none.
using HeaderReader = std::function<std::vector<Header>()>;

// The reader must not outlive the batch or the record.
HeaderReader headers_in(const RecordBatch& batch, const Record& record);

// A key or a value, split into its schema's id and its data. The views are into its bytes.
struct Framed {
  int64_t id = 0;
  // The bytes before the data. Empty if the id is in a header.
  std::string_view prefix;
  std::string_view body;

  [[nodiscard]] bool has_id_in_header() const { return prefix.empty(); }
};

// Splits Apicurio's JSON, {"schemaId":1,"payload":BODY}. Absent for any other text.
std::optional<Framed> split_json(std::string_view text);

// Wire format of one converter: where a key or a value has its schema's id. That is after a zero
// byte, in four or eight bytes; in a header; or in Apicurio's JSON.
class Framing {
 public:
  explicit Framing(const ConverterSpec& converter);

  [[nodiscard]] bool is_json() const { return is_json_; }

  // What goes before and after the data, and in the headers.
  [[nodiscard]] std::string prefix_of(int64_t id) const;
  [[nodiscard]] std::string_view suffix() const { return is_json_ ? "}" : ""; }
  [[nodiscard]] std::vector<Header> headers_of(int64_t id) const;

  // Absent for bytes that have no id. As in Apicurio's deserializer, a header comes first.
  [[nodiscard]] std::optional<Framed> split(std::string_view bytes,
                                            const HeaderReader& headers) const;
  // The name of the header with the id. Empty for a converter that has none.
  [[nodiscard]] const std::string& id_header() const { return id_header_; }

 private:
  bool is_json_;
  bool is_key_;
  bool has_id_in_header_;
  size_t id_bytes_;
  std::string id_header_;
};

// The start of the name of each header that Apicurio adds for a key, or for a value.
constexpr std::string_view apicurio_header_prefix(bool is_key) {
  return is_key ? "apicurio.key." : "apicurio.value.";
}

}  // namespace binwake::avro
