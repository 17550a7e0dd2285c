#include "encode/avro/binary.h"

#include <algorithm>
#include <bit>

#include "base/cursor.h"
#include "base/error.h"
#include "base/json_scan.h"
#include "base/json_text.h"
#include "base/ranges.h"
#include "base/text.h"
#include "base/unicode.h"
#include "encode/avro/schema_text.h"
#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/mapping.h"
#include "model/setting_ids.h"

namespace binwake::avro {
namespace {

using enum Type::Kind;
using debezium::ConnectSchema;
using plan::Datum;

[[gnu::always_inline]] inline void append_long(Buffer& out, int64_t number) {
  constexpr size_t kLongest = 10;
  char* end = out.reserve(kLongest);
  uint64_t rest = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; rest >= 0x80; rest >>= 7) {
    *end++ = static_cast<char>(rest | 0x80);
  }
  *end++ = static_cast<char>(rest);
  out.commit(end);
}

std::string long_bytes(size_t number) {
  Buffer out;
  append_long(out, static_cast<int64_t>(number));
  return out.str();
}

void append_fixed(Buffer& out, uint64_t bits, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    out.append(static_cast<char>(bits >> (8 * i)));
  }
}

void append_sized(Buffer& out, std::string_view bytes) {
  append_long(out, static_cast<int64_t>(bytes.size()));
  out.append(bytes);
}

std::string name_of(const std::string& field) {
  return field.empty() ? "the value" : "the field " + field;
}

// MySQL can store half of a surrogate pair, which is no valid UTF-8 and so no Avro string.
void append_text(Buffer& out, std::string_view text, const std::string& field) {
  for (size_t at = text.find('\xED'); at != std::string_view::npos && at + 2 < text.size();
       at = text.find('\xED', at + 1)) {
    if (static_cast<uint8_t>(text[at + 1]) >= 0xA0) {
      throw Error(Fault{"half_surrogate", field},
                  "{} holds half of a surrogate pair, which an Avro string cannot. {}, or leave "
                  "the column out with {}",
                  name_of(field),
                  UserMessage("Use JsonConverter").for_pipeline("Write JSON, without --avro"),
                  setting::kExcludeColumns);
    }
  }
  append_sized(out, text);
}

std::string attribute(const Type& type, const std::string& name) {
  const auto found = type.attributes.find(name);
  return found == type.attributes.end() ? "" : found->second;
}

// The same bytes must not come to mean another number or another unit of time.
bool means_the_same(const Type& type, const ConnectSchema& schema) {
  const std::string name = attribute(type, "connect.name");
  const bool is_time =
      schema.name.starts_with("io.debezium.time.") || debezium::is_java_date(schema);
  if (is_time && !name.empty() && name != '"' + schema.name + '"') {
    return false;
  }
  const std::string logical = attribute(type, "logicalType");
  if (const std::string_view unit = unit_of(schema); !unit.empty()) {
    return logical.empty() || logical.ends_with(std::string(unit) + '"');
  }
  const auto number = [](std::string_view text) { return parse_number<int>(text).value_or(0); };
  return logical != R"("decimal")" ||
         (schema.name == debezium::kDecimalName &&
          number(attribute(type, "scale")) == debezium::scale_of(schema) &&
          number(attribute(type, "precision")) >=
              number(schema.parameter("connect.decimal.precision")));
}

bool can_hold(const Type& type, const ConnectSchema& schema) {
  using plan::Kind;
  const Kind kind = plan::kind_of(schema);
  const bool fits = (type.kind == kBoolean && kind == Kind::kBoolean) ||
                    (type.kind == kInt && kind == Kind::kInteger && schema.type != "int64") ||
                    (type.kind == kLong && kind == Kind::kInteger) ||
                    (type.kind == kFloat && kind == Kind::kFloat) ||
                    (type.kind == kDouble && (kind == Kind::kFloat || kind == Kind::kDouble)) ||
                    (type.kind == kBytes && kind == Kind::kBytes) ||
                    (type.kind == kString && kind == Kind::kString) ||
                    (type.kind == kRecord && kind == Kind::kStruct) ||
                    (type.kind == kArray && kind == Kind::kArray) ||
                    (type.kind == kMap && kind == Kind::kMap);
  return fits && means_the_same(type, schema);
}

Datum scalar_default(Type::Kind kind, const std::string& json, plan::Arena& arena) {
  if (kind != kBytes && kind != kString) {
    return {.is_null = false,
            .integer = json == "true" ? 1 : parse_number<int64_t>(json).value_or(0),
            .real = parse_number<double>(json).value_or(0)};
  }
  std::string text = json.starts_with('"') ? unquoted(json) : "";
  if (kind == kBytes) {
    const std::u16string units = to_utf16(text);
    text.assign(units.begin(), units.end());
  }
  return arena.keep(text);
}

int64_t take_long(Cursor& in) {
  uint64_t bits = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = in.u8();
    bits |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    }
  }
  throw Error("damaged data: a number has no end");
}

std::string_view take_sized(Cursor& in) {
  return in.bytes(static_cast<uint64_t>(take_long(in)));
}

size_t take_index(Cursor& in, size_t count) {
  const auto index = static_cast<uint64_t>(take_long(in));
  if (index >= count) {
    throw Error("damaged data: choice {} of {}", index, count);
  }
  return index;
}

void append_value(Buffer& out, const Type& type, Cursor& in);

void append_blocks(Buffer& out, const Type& type, Cursor& in) {
  out.append(type.kind == kMap ? '{' : '[');
  std::string_view separator;
  for (int64_t signed_count = take_long(in); signed_count != 0; signed_count = take_long(in)) {
    // A negative count has the block's size after it.
    const uint64_t count =
        signed_count < 0 ? 0 - static_cast<uint64_t>(signed_count) : signed_count;
    if (signed_count < 0) {
      take_long(in);
    }
    if (count > in.rest().size()) {
      throw Error("damaged data: {} items in {} bytes", count, in.rest().size());
    }
    for (uint64_t i = 0; i < count; ++i) {
      out.append(std::exchange(separator, ","));
      if (type.kind == kMap) {
        append_json_string(out, take_sized(in));
        out.append(':');
      }
      append_value(out, *type.parts[0].type, in);
    }
  }
  out.append(type.kind == kMap ? '}' : ']');
}

void append_value(Buffer& out, const Type& type, Cursor& in) {
  switch (type.kind) {
    case kNull:
      return out.append("null");
    case kBoolean:
      return out.append(in.u8() != 0 ? "true" : "false");
    case kInt:
    case kLong:
      return out.append_number(take_long(in));
    case kFloat:
      return append_java_number(out, std::bit_cast<float>(in.u32()));
    case kDouble:
      return append_java_number(out, std::bit_cast<double>(in.u64()));
    case kBytes:
      return debezium::append_quoted_base64(out, take_sized(in));
    case kFixed:
      return debezium::append_quoted_base64(out, in.bytes(type.size));
    case kString:
      return append_json_string(out, take_sized(in));
    case kEnum:
      return append_json_string(out, type.symbols[take_index(in, type.symbols.size())]);
    case kUnion:
      return append_value(out, *type.parts[take_index(in, type.parts.size())].type, in);
    case kArray:
    case kMap:
      return append_blocks(out, type, in);
    case kRecord:
      out.append('{');
      for (const Type::Part& field : type.parts) {
        out.append(&field == type.parts.data() ? "" : ",");
        append_json_string(out, field.name);
        out.append(':');
        append_value(out, *field.type, in);
      }
      return out.append('}');
  }
}

}  // namespace

Writer::Writer(const Type& type, const ConnectSchema& schema, NullPolicy nulls)
    : field_(schema.field), column_(schema.column) {
  const std::vector<Type::Part> branches =
      type.kind == kUnion ? type.parts : std::vector<Type::Part>{{&type}};
  for (size_t i = 0; i < branches.size(); ++i) {
    const Type& branch = *branches[i].type;
    const std::string head = type.kind == kUnion ? long_bytes(i) : "";
    if (branch.kind == kNull) {
      for_null_ = head;
    } else if (kind_ == kNull && can_hold(branch, schema)) {
      head_ = head;
      take_type(branch, schema, nulls);
    }
  }
  if (kind_ == kNull) {
    throw Error("{} has another type", name_of(field_));
  }
  if (schema.takes_default(nulls)) {
    plan::Arena arena;
    Buffer out;
    write(out, plan::datum_of_json(schema, schema.default_json, arena));
    for_null_ = out.str();
  }
}

Writer::Writer(const Type::Part& field) {
  const bool is_union = field.type->kind == kUnion && !field.type->parts.empty();
  kind_ = is_union ? field.type->parts[0].type->kind : field.type->kind;
  head_ = is_union ? long_bytes(0) : "";
  const std::string json = field.default_json.value_or("");
  if (json.empty() || kind_ == kRecord || kind_ >= kUnion ||
      (kind_ > kRecord && json != "[]" && json != "{}")) {
    throw Error("the records lack its field {}, which has no plain default", field.name);
  }
  plan::Arena arena;
  Buffer out;
  write(out, scalar_default(kind_, json, arena));
  for_null_ = out.str();
}

void Writer::take_type(const Type& type, const ConnectSchema& schema, NullPolicy nulls) {
  kind_ = type.kind;
  if (kind_ == kArray || kind_ == kMap) {
    parts_.emplace_back(*type.parts[0].type, schema.parts.back(), nulls);
  }
  if (kind_ != kRecord) {
    return;
  }
  for (const ConnectSchema& part : schema.parts) {
    if (std::ranges::count(type.parts, part.field, &Type::Part::name) == 0) {
      throw Error("it lacks the field {}", part.field);
    }
  }
  for (const Type::Part& field : type.parts) {
    const auto found = std::ranges::find(schema.parts, field.name, &ConnectSchema::field);
    if (found == schema.parts.end()) {
      parts_.push_back(Writer(field));
    } else {
      parts_.emplace_back(*field.type, *found, nulls).source_ = found - schema.parts.begin();
    }
  }
}

void Writer::write(Buffer& out, const Datum& datum) const {
  if (!datum.is_null) {
    out.append(head_);
    write_present(out, datum);
  } else if (for_null_) {
    out.append(*for_null_);
  } else {
    throw Error(Fault{"null_in_avro", field_},
                "{} is null, which its Avro schema forbids. Register one that allows it",
                name_of(field_));
  }
}

void Writer::add_runs(const plan::Node& node, std::vector<Run>& runs) const {
  if (node.is_constant || node.is_null) {
    Buffer out;
    write(out, node.is_null ? Datum() : node.value());
    runs.back().bytes += out.view();
  } else if (node.get) {
    runs.back().get = node.get;
    runs.back().writer = this;
    runs.emplace_back();
  } else {
    runs.back().bytes += head_;
    const plan::Node absent{.is_null = true};
    for (const Writer& part : parts_) {
      part.add_runs(part.source_ ? node.fields[*part.source_] : absent, runs);
    }
  }
}

void Writer::write_present(Buffer& out, const Datum& datum) const {
  if (datum.is_oversized) [[unlikely]] {
    debezium::refuse_oversized(column_, kind_ == kBoolean);
  }
  switch (kind_) {
    case kBoolean:
      out.append(static_cast<char>(datum.integer != 0));
      break;
    case kInt:
    case kLong:
      append_long(out, datum.integer);
      break;
    case kFloat:
      append_fixed(out, std::bit_cast<uint32_t>(static_cast<float>(datum.real)), sizeof(float));
      break;
    case kDouble:
      append_fixed(out, std::bit_cast<uint64_t>(datum.real), sizeof(double));
      break;
    case kBytes:
      append_sized(out, datum.bytes);
      break;
    case kString:
      append_text(out, datum.bytes, field_);
      break;
    case kRecord:
      for (const Writer& part : parts_) {
        part.write(out, part.source_ ? datum.first_part[*part.source_] : Datum());
      }
      break;
    case kArray:
    case kMap: {
      const std::span<const Datum> parts = datum.parts();
      if (!parts.empty()) {
        append_long(out, datum.integer / (kind_ == kMap ? 2 : 1));
      }
      for (size_t i = 0; i < parts.size(); ++i) {
        if (kind_ == kMap) {
          append_sized(out, parts[i++].bytes);
        }
        parts_[0].write(out, parts[i]);
      }
      append_long(out, 0);
      break;
    }
    default:
      break;
  }
}

void append_as_json(Buffer& out, const Type& type, std::string_view bytes) {
  Cursor in(bytes);
  append_value(out, type, in);
  if (!in.empty()) {
    throw Error("damaged data: {} bytes follow the value", in.rest().size());
  }
}

RecordEditor::RecordEditor(const Type& type, std::string_view bytes) : type_(&type) {
  Cursor in(bytes);
  if (type.kind == kUnion) {
    const size_t branch = take_index(in, type.parts.size());
    head_ = long_bytes(branch);
    type_ = type.parts[branch].type;
  }
  if (type_->kind != kRecord) {
    throw Error("the value is no Avro record");
  }
  Buffer ignored;
  for (const Type::Part& field : type_->parts) {
    const std::string_view rest = in.rest();
    append_value(ignored, *field.type, in);
    fields_.emplace_back(rest.substr(0, rest.size() - in.rest().size()));
  }
}

std::vector<std::string> RecordEditor::field_names() const {
  return map_to_vector(type_->parts, &Type::Part::name);
}

std::optional<RecordEditor> RecordEditor::record_in(std::string_view field) const {
  const auto found = std::ranges::find(type_->parts, field, &Type::Part::name);
  if (found == type_->parts.end()) {
    return std::nullopt;
  }
  return RecordEditor(*found->type, fields_[found - type_->parts.begin()]);
}

bool RecordEditor::set(std::string_view field, std::string_view json) {
  Buffer out;
  Type::Kind kind = kNull;
  if (json.starts_with('"')) {
    kind = kString;
    append_sized(out, unquoted(json));
  } else if (json != "null") {
    kind = kLong;
    append_long(out, parse_number<int64_t>(json).value_or(0));
  }
  const auto fits = [&](const Type& type) {
    return (type.kind == kInt ? kLong : type.kind) == kind;
  };
  return put(field, fits, out.view());
}

bool RecordEditor::set(std::string_view field, const RecordEditor& record) {
  return put(field, [&](const Type& type) { return &type == record.type_; }, record.body());
}

std::string RecordEditor::body() const {
  return join(fields_, "");
}

bool RecordEditor::put(std::string_view field, const std::function<bool(const Type&)>& fits,
                       std::string_view bytes) {
  const auto found = std::ranges::find(type_->parts, field, &Type::Part::name);
  if (found == type_->parts.end()) {
    return true;
  }
  const bool is_union = found->type->kind == kUnion;
  const std::vector<Type::Part> branches = is_union ? found->type->parts : std::vector{*found};
  for (size_t i = 0; i < branches.size(); ++i) {
    if (fits(*branches[i].type)) {
      fields_[found - type_->parts.begin()] = (is_union ? long_bytes(i) : "") + std::string(bytes);
      return true;
    }
  }
  return false;
}

}  // namespace binwake::avro
