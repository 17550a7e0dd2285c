#include "source/binlog/binary_json.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "base/binary_text.h"
#include "base/cursor.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "source/binlog/column_values.h"
#include "source/binlog/table_map.h"

namespace binwake::binlog {
namespace {

// A container is: count, size, an entry for each key, an entry for each value, keys, values.
// Counts, sizes and offsets take two bytes in the small kinds and four in the large.
enum JsonType : uint8_t {
  kSmallObject,
  kLargeObject,
  kSmallArray,
  kLargeArray,
  kLiteral,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kReal,
  kText,
  kOpaque = 15,
};

constexpr size_t kKeyLengthSize = 2;
// The server refuses to store anything deeper.
constexpr size_t kJsonDepthMax = 100;

[[gnu::always_inline]] inline Cursor at(std::string_view data, uint64_t offset) {
  Cursor in(data);
  in.skip(offset);
  return in;
}

// Bytes after their length, which is written seven bits to a byte.
[[gnu::always_inline]] inline std::string_view read_counted(Cursor& in) {
  uint64_t size = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    const uint8_t byte = in.u8();
    size |= uint64_t{byte & 0x7FU} << shift;
    if ((byte & 0x80) == 0) {
      return in.bytes(size);
    }
  }
  throw Error("damaged data: a JSON length of more than five bytes");
}

void append_literal(Buffer& out, uint8_t literal) {
  static constexpr std::array<std::string_view, 3> kLiterals = {"null", "true", "false"};
  if (literal >= kLiterals.size()) {
    throw Error("damaged data: the unknown JSON literal {}", literal);
  }
  out.append(kLiterals[literal]);
}

void append_wrapped_base64(Buffer& out, std::string_view bytes) {
  constexpr size_t kBytesInLine = 57;
  for (size_t start = 0; start < bytes.size(); start += kBytesInLine) {
    out.append(start > 0 ? "\\n" : "");
    append_base64(out, bytes.substr(start, kBytesInLine));
  }
}

// A value of a SQL type that JSON lacks.
[[gnu::noinline]] void append_opaque(Buffer& out, Cursor in, bool as_mysql_5_7) {
  constexpr uint8_t kPlainString = 253;
  const uint8_t type = in.u8();
  Cursor value(read_counted(in));
  // 5.7 prints it in base64, like any other bytes.
  if (type == kPlainString && !as_mysql_5_7) {
    append_document_string(out, value.rest());
    return;
  }
  if (static_cast<FieldType>(type) == FieldType::kDecimal) {
    const size_t precision = value.u8();
    const size_t scale = value.u8();
    read_decimal(value, precision, scale, out);
    return;
  }
  out.append('"');
  switch (static_cast<FieldType>(type)) {
    case FieldType::kDate:
      unpack_date_time(value.u64()).append_date(out);
      break;
    case FieldType::kOldDateTime:
    case FieldType::kOldTimestamp:
      unpack_date_time(value.u64()).append_date_time(out, ' ', 6);
      break;
    case FieldType::kOldTime:
      append_duration(out, unpack_time(value.signed_little(8)), 6);
      break;
    default:
      out.append(fmt::format("base64:type{}:", type));
      append_wrapped_base64(out, value.rest());
  }
  out.append('"');
}

// A view of one value.
class BinaryJson {
 public:
  // An empty `document`, which the server writes for a missing value, reads as null.
  static BinaryJson parse(std::string_view document) {
    if (document.empty()) {
      return {kLiteral, std::string_view("\0", 1)};
    }
    return {static_cast<uint8_t>(document[0]), document.substr(1)};
  }

  [[nodiscard]] bool is_object() const { return type_ == kSmallObject || type_ == kLargeObject; }
  [[nodiscard]] bool is_array() const { return type_ == kSmallArray || type_ == kLargeArray; }

  // These five are for objects and arrays. Taking an entry advances the cursor to the next.
  [[nodiscard]] size_t size() const { return Cursor(data_).little(width()); }
  [[nodiscard]] Cursor key_entries() const { return at(data_, 2 * width()); }
  [[nodiscard]] Cursor element_entries() const {
    return at(data_, (2 * width()) + (is_object() ? size() * (width() + kKeyLengthSize) : 0));
  }
  std::string_view take_key(Cursor& entry) const {
    const uint64_t offset = entry.little(width());
    return at(data_, offset).bytes(entry.u16());
  }
  BinaryJson take_element(Cursor& entry) const {
    const uint8_t type = entry.u8();
    const bool fits_entry = type >= kLiteral && type <= (width() == 4 ? kUint32 : kUint16);
    return {type, fits_entry ? entry.bytes(width()) : at(data_, entry.little(width())).rest()};
  }

  void append_text(Buffer& out, bool as_mysql_5_7 = false) const {
    // Damaged offsets could make values overlap and the text grow without end.
    constexpr size_t kGrowthMax = 16;
    if (is_object() || is_array()) {
      append_container(out, 0, out.size() + ((data_.size() + 8) * kGrowthMax), as_mysql_5_7);
    } else {
      append_scalar(out, as_mysql_5_7);
    }
  }

 private:
  BinaryJson(uint8_t type, std::string_view data) : type_(type), data_(data) {}

  [[nodiscard]] size_t width() const {
    return type_ == kLargeObject || type_ == kLargeArray ? 4 : 2;
  }

  [[gnu::flatten]] void append_container(Buffer& out, size_t depth, size_t size_limit,
                                         bool as_mysql_5_7) const {
    if (depth >= kJsonDepthMax) {
      throw Error("damaged data: JSON nested deeper than {}", kJsonDepthMax);
    }
    const size_t count = size();
    Cursor keys = key_entries();
    Cursor elements = element_entries();
    out.append(is_object() ? '{' : '[');
    for (size_t i = 0; i < count; ++i) {
      if (out.size() > size_limit) {
        throw Error("damaged data: JSON values that overlap");
      }
      if (i > 0) {
        out.append(',');
      }
      if (is_object()) {
        append_document_string(out, take_key(keys));
        out.append(':');
      }
      if (const BinaryJson inner = take_element(elements); inner.is_object() || inner.is_array()) {
        inner.append_container(out, depth + 1, size_limit, as_mysql_5_7);
      } else {
        inner.append_scalar(out, as_mysql_5_7);
      }
    }
    out.append(is_object() ? '}' : ']');
  }

  void append_scalar(Buffer& out, bool as_mysql_5_7) const {
    Cursor in(data_);
    switch (type_) {
      case kLiteral:
        append_literal(out, in.u8());
        break;
      case kInt16:
        out.append_number(in.signed_little(2));
        break;
      case kUint16:
        out.append_number(in.u16());
        break;
      case kInt32:
        out.append_number(in.signed_little(4));
        break;
      case kUint32:
        out.append_number(in.u32());
        break;
      case kInt64:
        out.append_number(in.signed_little(8));
        break;
      case kUint64:
        out.append_number(in.u64());
        break;
      case kReal:
        append_mysql_number(out, std::bit_cast<double>(in.u64()));
        break;
      case kText:
        append_document_string(out, read_counted(in));
        break;
      case kOpaque:
        append_opaque(out, in, as_mysql_5_7);
        break;
      default:
        throw Error("damaged data: the unknown JSON type {}", type_);
    }
  }

  uint8_t type_;
  std::string_view data_;
};

enum class DiffKind : uint8_t { kReplace, kInsert, kRemove };

// A value that stays in its binary form until a change reaches inside it.
struct Node {
  std::string key;
  BinaryJson value;
  bool opened = false;
  std::vector<Node> children;

  void open() {
    if (std::exchange(opened, true)) {
      return;
    }
    Cursor keys = value.key_entries();
    Cursor elements = value.element_entries();
    for (size_t left = value.size(); left > 0; --left) {
      children.push_back({std::string(value.is_object() ? value.take_key(keys) : ""),
                          value.take_element(elements)});
    }
  }

  void append_text(Buffer& out) const {
    if (!opened) {
      value.append_text(out);
      return;
    }
    out.append(value.is_object() ? '{' : '[');
    for (const Node& child : children) {
      out.append(&child == children.data() ? "" : ",");
      if (value.is_object()) {
        append_document_string(out, child.key);
        out.append(':');
      }
      child.append_text(out);
    }
    out.append(value.is_object() ? '}' : ']');
  }
};

[[noreturn]] void throw_bad_diff() {
  throw Error("damaged data: a partial JSON update that does not fit its document");
}

void read_escape(Cursor& path, Buffer& key) {
  const char letter = static_cast<char>(path.u8());
  if (letter == 'u') {
    // The server escapes only control characters this way.
    uint16_t unit = 0;
    const std::string_view digits = path.bytes(4);
    std::from_chars(digits.begin(), digits.end(), unit, 16);
    append_utf8(key, unit);
    return;
  }
  const size_t found = std::string_view("bfnrt").find(letter);
  key.append(found == std::string_view::npos ? letter : "\b\f\n\r\t"[found]);
}

std::string read_member_name(Cursor& path) {
  if (!path.rest().starts_with('"')) {
    return std::string(path.bytes(std::min(path.rest().find_first_of(".["), path.rest().size())));
  }
  path.skip(1);
  Buffer key;
  for (uint8_t c = path.u8(); c != '"'; c = path.u8()) {
    if (c == '\\') {
      read_escape(path, key);
    } else {
      key.append(static_cast<char>(c));
    }
  }
  return key.str();
}

// `3`, `last` or `last-2`, up to the closing bracket.
size_t read_array_index(Cursor& path, size_t count) {
  const std::string_view text = path.bytes(path.rest().find(']'));
  path.skip(1);
  const bool from_end = text.starts_with("last");
  const auto number = text == "last" ? 0 : parse_number<size_t>(text.substr(from_end ? 5 : 0));
  if (!number) {
    throw_bad_diff();
  }
  return from_end ? count - std::min(count, *number + 1) : std::min(*number, count);
}

// Where one step of a path leads among a node's children, or would insert.
struct Slot {
  std::vector<Node>::iterator place;
  bool exists;
  std::string key;
};

Slot take_step(Node& parent, Cursor& path) {
  const uint8_t mark = path.u8();
  if (mark == '.' ? !parent.value.is_object() : mark != '[' || !parent.value.is_array()) {
    throw_bad_diff();
  }
  parent.open();
  std::vector<Node>& children = parent.children;
  if (mark == '[') {
    const size_t index = read_array_index(path, children.size());
    return {children.begin() + static_cast<ptrdiff_t>(index), index < children.size(), {}};
  }
  // The server keeps keys in order of length, then of bytes.
  std::string key = read_member_name(path);
  const auto place = std::ranges::find_if(children, [&](const Node& child) {
    return child.key.size() != key.size() ? child.key.size() > key.size() : child.key >= key;
  });
  const bool exists = place != children.end() && place->key == key;
  return {place, exists, std::move(key)};
}

void apply_diff(Node& root, Cursor& diffs) {
  const auto kind = static_cast<DiffKind>(diffs.u8());
  Cursor path(diffs.packed_bytes());
  const BinaryJson value = BinaryJson::parse(kind == DiffKind::kRemove ? "" : diffs.packed_bytes());
  path.skip(1);  // the $
  if (path.empty() && kind == DiffKind::kReplace) {
    root = {{}, value};
    return;
  }
  Node* parent = &root;
  Slot slot = take_step(*parent, path);
  for (size_t depth = 1; !path.empty(); ++depth) {
    if (!slot.exists || depth > kJsonDepthMax) {
      throw_bad_diff();
    }
    parent = &*slot.place;
    slot = take_step(*parent, path);
  }
  if (kind == DiffKind::kInsert && !(slot.exists && parent->value.is_object())) {
    parent->children.insert(slot.place, {slot.key, value});
  } else if (kind == DiffKind::kReplace && slot.exists) {
    *slot.place = {slot.key, value};
  } else if (kind == DiffKind::kRemove && slot.exists) {
    parent->children.erase(slot.place);
  } else {
    throw_bad_diff();
  }
}

}  // namespace

void append_binary_json(Buffer& out, std::string_view document, bool as_mysql_5_7) {
  BinaryJson::parse(document).append_text(out, as_mysql_5_7);
}

void append_patched_json(Buffer& out, std::string_view document, std::string_view diffs) {
  Node root{{}, BinaryJson::parse(document)};
  for (Cursor in(diffs); !in.empty();) {
    apply_diff(root, in);
  }
  root.append_text(out);
}

void append_json_diffs(Buffer& out, std::string_view diffs) {
  // In the order of DiffKind.
  constexpr auto kVerbs = std::to_array<std::string_view>({"replace", "insert", "remove"});
  out.append('[');
  std::string_view separator;
  for (Cursor in(diffs); !in.empty(); separator = ",") {
    const uint8_t kind = in.u8();
    if (kind >= kVerbs.size()) {
      throw_bad_diff();
    }
    out.append(fmt::format(R"({}{{"op":"{}","path":)", separator, kVerbs.at(kind)));
    append_json_string(out, valid_utf8(in.packed_bytes()));
    if (static_cast<DiffKind>(kind) != DiffKind::kRemove) {
      out.append(R"(,"value":)");
      append_binary_json(out, in.packed_bytes());
    }
    out.append('}');
  }
  out.append(']');
}

}  // namespace binwake::binlog
