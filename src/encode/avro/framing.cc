#include "encode/avro/framing.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/json_scan.h"
#include "base/text.h"
#include "model/bad_event.h"

namespace binwake::avro {
namespace {

std::string big_endian(int64_t number, size_t width) {
  std::string bytes;
  append_little(bytes, static_cast<uint64_t>(number), width);
  std::ranges::reverse(bytes);
  return bytes;
}

int64_t signed_big_endian(std::string_view bytes) {
  const uint64_t bits = Cursor(bytes).big(bytes.size());
  return bytes.size() == sizeof(int32_t) ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
}

}  // namespace

HeaderReader headers_in(const RecordBatch& batch, const Record& record) {
  return [&batch, &record] {
    std::vector<Header> headers;
    batch.visit_headers(record, [&](std::string_view name, std::optional<std::string_view> value) {
      headers.push_back({std::string(name), std::string(value.value_or(""))});
    });
    return headers;
  };
}

std::optional<Framed> split_json(std::string_view text) {
  if (!text.starts_with(R"({"schemaId")")) {
    return std::nullopt;
  }
  const std::vector<Member> members = members_of(text);
  const std::optional<int64_t> id = parse_number<int64_t>(member_of(members, "schemaId"));
  const std::string_view body = member_of(members, "payload");
  if (members.size() != 2 || !id || body.empty()) {
    return std::nullopt;
  }
  return Framed{*id, text.substr(0, static_cast<size_t>(body.data() - text.data())), body};
}

Framing::Framing(const ConverterSpec& converter)
    : is_json_(converter.kind == ConverterSpec::Kind::kApicurioJson),
      is_key_(converter.avro.is_key),
      has_id_in_header_(converter.avro.has_id_in_header),
      id_bytes_(converter.avro.id_bytes) {
  const RegistryOptions& registry = converter.avro.registry;
  if (!is_json_ && registry.api != RegistryOptions::Api::kConfluent) {
    id_header_ = fmt::format("{}{}", apicurio_header_prefix(is_key_),
                             registry.uses_content_ids ? "contentId" : "globalId");
  }
}

std::string Framing::prefix_of(int64_t id) const {
  if (is_json_) {
    return fmt::format(R"({{"schemaId":{},"payload":)", id);
  }
  if (has_id_in_header_) {
    return "";
  }
  const std::string bytes = big_endian(id, id_bytes_);
  if (signed_big_endian(bytes) != id) {
    throw Blocked(
        "the schema id {} does not fit in four bytes. Choose Apicurio's eight bytes or its "
        "headers, for the consumers too",
        id);
  }
  return '\0' + bytes;
}

std::vector<Header> Framing::headers_of(int64_t id) const {
  if (!has_id_in_header_) {
    return {};
  }
  return {{id_header_, big_endian(id, sizeof(id))},
          {fmt::format("{}encoding", apicurio_header_prefix(is_key_)), "BINARY"}};
}

std::optional<Framed> Framing::split(std::string_view bytes, const HeaderReader& headers) const {
  if (is_json_) {
    return split_json(bytes);
  }
  if (headers && !id_header_.empty()) {
    const std::vector<Header> all = headers();
    const auto last = std::ranges::find(all.rbegin(), all.rend(), id_header_, &Header::name);
    if (last != all.rend() && last->value.size() == sizeof(int64_t)) {
      return Framed{signed_big_endian(last->value), {}, bytes};
    }
  }
  if (bytes.size() <= id_bytes_ || bytes[0] != '\0') {
    return std::nullopt;
  }
  return Framed{signed_big_endian(bytes.substr(1, id_bytes_)), bytes.substr(0, 1 + id_bytes_),
                bytes.substr(1 + id_bytes_)};
}

}  // namespace binwake::avro
