#include "engine/column_policy.h"

#include <algorithm>
#include <bit>

#include "base/binary_text.h"
#include "base/cursor.h"
#include "base/json_text.h"
#include "base/unicode.h"
#include "model/bad_event.h"
#include "model/setting_ids.h"
#include "model/table_description.h"

namespace binwake::engine {
namespace {

bool is_binary(ColumnType type) {
  return type >= ColumnType::kBinary && type <= ColumnType::kBlob;
}

// MariaDB's JSON is a text type, but a mask would be no valid document.
bool is_plain_text(const Column& column) {
  return has_charset(column.type) && column.type_name != "JSON";
}

// Appends at most `units_max` UTF-16 units, as Java counts length: a character past U+FFFF is two,
// and is never split. A bad byte becomes U+FFFD, and a surrogate pair becomes one character.
void append_units(Buffer& out, std::string_view text, size_t units_max) {
  while (!text.empty()) {
    char32_t c = take_utf8(text).value_or(kReplacementCharacter);
    if (is_surrogate(c) && c < 0xDC00 && !text.empty()) {
      std::string_view rest = text;
      if (const char32_t low = take_utf8(rest).value_or(0); is_surrogate(low) && low >= 0xDC00) {
        c = join_surrogates(c, low);
        text = rest;
      }
    }
    const size_t units = c > 0xFFFF ? 2 : 1;
    if (units > units_max) {
      return;
    }
    units_max -= units;
    append_utf8(out, c);
  }
}

// What ObjectOutputStream writes for a string.
std::string java_serialized(std::string_view text) {
  Buffer body;
  for (const char16_t unit : to_utf16(text)) {
    if (unit == 0) {
      body.append("\xC0\x80");
    } else {
      append_utf8(body, unit);
    }
  }
  const bool is_long = body.size() > UINT16_MAX;
  std::string bytes("\xAC\xED\x00\x05", 4);
  bytes += is_long ? '\x7C' : '\x74';
  for (int shift = is_long ? 56 : 8; shift >= 0; shift -= 8) {
    bytes += static_cast<char>(body.size() >> shift);
  }
  return bytes.append(body.view());
}

// The server stores a shape as its SRID and then its well-known binary form.
void append_shape(Buffer& out, bool is_point, std::string_view stored) {
  const bool is_empty = stored.size() < sizeof(uint32_t);
  Cursor in(is_empty ? std::string_view("\0\0\0\0", sizeof(uint32_t)) : stored);
  const auto srid = static_cast<int32_t>(in.u32());
  const std::string_view wkb = in.rest();
  out.append('{');
  if (is_point && is_empty) {
    out.append(R"("x":0.0,"y":0.0,)");
  } else if (is_point) {
    Cursor point(wkb);
    const bool is_little = point.u8() != 0;
    point.skip(4);
    for (const std::string_view name : {R"("x":)", R"("y":)"}) {
      out.append(name);
      append_java_number(out, std::bit_cast<double>(is_little ? point.u64() : point.big(8)));
      out.append(',');
    }
  }
  out.append(R"("wkb":")");
  append_base64(out, wkb);
  out.append(R"(","srid":)");
  out.append(srid == 0 ? "null" : std::to_string(srid));
  out.append(is_point ? "}" : R"(,"extensions":null})");
}

void append_vector(Buffer& out, std::string_view stored) {
  out.append('[');
  for (Cursor in(stored); !in.empty();) {
    append_java_number(out, std::bit_cast<float>(in.u32()));
    out.append(in.empty() ? "" : ",");
  }
  out.append(']');
}

// The text that is hashed: the value as `tail` prints it, without quotes. Published hashes depend
// on it, so it may not change.
void append_hash_input(Buffer& out, const Column& column, const Value& value) {
  using enum ColumnType;
  const int digits = column.length.value_or(0);
  if (is_plain_text(column)) {
    append_units(out, value.bytes, SIZE_MAX);
  } else if (is_text(column.type) || column.type == kDecimal) {
    for (std::string_view rest = value.bytes; !rest.empty();) {
      append_utf8(out, take_utf8(rest).value_or(kReplacementCharacter));
    }
  } else if (is_binary(column.type)) {
    append_base64(out, value.bytes);
  } else if (column.type == kPoint || column.type == kGeometry) {
    append_shape(out, column.type == kPoint, value.bytes);
  } else if (column.type == kVector) {
    append_vector(out, value.bytes);
  } else if (column.type == kFloat) {
    append_java_number(out, static_cast<float>(value.real));
  } else if (column.type == kDouble) {
    append_java_number(out, value.real);
  } else if (column.type == kDate) {
    value.time.append_date(out);
  } else if (column.type == kTime) {
    append_duration(out, value.integer, digits);
  } else if (column.type == kDateTime || column.type == kTimestamp) {
    value.time.append_date_time(out, 'T', digits);
    out.append(column.type == kTimestamp ? "Z" : "");
  } else if (column.type == kBit || (column.type == kBigInt && column.is_unsigned)) {
    out.append_number(static_cast<uint64_t>(value.integer));
  } else {
    out.append_number(value.integer);
  }
}

PublishedColumn match_column(const Table& table, size_t index, const Selection& selection,
                             std::span<const ColumnRule> rules) {
  const Column& column = table.columns[index];
  PublishedColumn published{index, selection.origins_of({table.id, column.name})};
  published.rules = find_rules(rules, published.origins, column);
  return published;
}

}  // namespace

bool is_text(ColumnType type) {
  using enum ColumnType;
  return has_charset(type) || type == kJson || type == kUuid || type == kInet4 || type == kInet6;
}

std::vector<const ColumnRule*> find_rules(std::span<const ColumnRule> rules,
                                          std::span<const ColumnId> origins, const Column& column) {
  using enum ColumnRule::Kind;
  std::vector<const ColumnRule*> found;
  for (const ColumnRule& rule : rules) {
    const bool is_inherited = rule.hides() || rule.kind == kTruncate;
    const auto is_named = [&](const ColumnId& id) {
      const std::string& last = rule.kind == kDescribeByType ? column.type_name : id.name;
      return matches_any(rule.columns, id.table.to_string() + '.' + last);
    };
    if (std::ranges::any_of(is_inherited ? origins : origins.first(1), is_named)) {
      found.push_back(&rule);
    }
  }
  return found;
}

const ColumnRule* deciding_rule(std::span<const ColumnRule* const> rules) {
  const auto hiding = std::ranges::find_if(rules, &ColumnRule::hides);
  if (hiding != rules.end()) {
    return *hiding;
  }
  return rules.empty() ? nullptr : rules[0];
}

bool truncates(const ColumnRule& rule, const Column& column) {
  const std::optional<int> length = described_length(column);
  return rule.kind == ColumnRule::Kind::kTruncate &&
         (!length || static_cast<size_t>(*length) > rule.length);
}

std::optional<ValueRewriter> ValueRewriter::of(const ColumnRule& rule, const Column& column) {
  // A hash with no length of its own is cut to fit the column.
  if (rule.hashes() && rule.length == 0) {
    const int length = is_plain_text(column) ? described_length(column).value_or(0) : 0;
    return ValueRewriter(rule, column, length > 0 ? static_cast<size_t>(length) : SIZE_MAX);
  }
  if (rule.hides() ||
      (truncates(rule, column) && (is_text(column.type) || is_binary(column.type)))) {
    return ValueRewriter(rule, column, rule.length);
  }
  return std::nullopt;
}

ValueRewriter ValueRewriter::for_key(const ColumnRule& hash, const Column& column) {
  return {hash, column, SIZE_MAX};
}

Value ValueRewriter::apply(const Value& value, Buffer& storage) const {
  const bool is_mask = rule_.kind == ColumnRule::Kind::kMask;
  if (value.state == Value::State::kAbsent || (value.state == Value::State::kNull && !is_mask)) {
    return {.state = value.state};
  }
  // A fresh value, so that no other member carries the original, as an ENUM's number would.
  Value result{.state = Value::State::kPresent};
  storage.clear();
  if (is_mask) {
    storage.append(length_max_, '*');
    result.bytes = storage.view();
  } else if (rule_.hashes()) {
    result.bytes = hash(value, storage);
  } else if (is_binary(column_.type)) {
    result.bytes = value.bytes.substr(0, length_max_);
  } else {
    append_units(storage, value.bytes, length_max_);
    result.bytes = storage.view();
  }
  return result;
}

std::string_view ValueRewriter::hash(const Value& value, Buffer& storage) const {
  append_hash_input(storage, column_, value);
  const std::string digest = rule_.kind == ColumnRule::Kind::kHash
                                 ? rule_.digest(java_serialized(storage.view()))
                                 : rule_.digest(storage.view());
  storage.clear();
  append_hex(storage, digest);
  return storage.view().substr(0, length_max_);
}

std::optional<Column> ValueRewriter::changed_column() const {
  if (!rule_.hides() || is_plain_text(column_)) {
    return std::nullopt;
  }
  return Column{.name = column_.name,
                .type = ColumnType::kText,
                .type_name = "TEXT",
                .nullable = column_.nullable,
                .charset = "utf8mb4"};
}

ColumnPolicy::ColumnPolicy(const Table& table, const Selection& selection,
                           std::span<const ColumnRule> rules) {
  for (const size_t index : selection.value_columns_of(table)) {
    PublishedColumn& column = columns_.emplace_back(match_column(table, index, selection, rules));
    if (const ColumnRule* rule = deciding_rule(column.rules)) {
      column.rewriter = ValueRewriter::of(*rule, table.columns[index]);
    }
    changes_rows_ = changes_rows_ || column.rewriter;
  }
  changes_rows_ = changes_rows_ || columns_.size() != table.columns.size();
}

Row ColumnPolicy::apply(Row row, RowStorage& storage) const {
  if (!changes_rows_ || row.empty()) {
    return row;
  }
  storage.values.assign(row.size(), {.state = Value::State::kAbsent});
  storage.bytes.resize(row.size());
  for (const PublishedColumn& column : columns_) {
    const size_t i = column.index;
    storage.values[i] = column.rewriter ? column.rewriter->apply(row[i], storage.bytes[i]) : row[i];
  }
  return storage.values;
}

std::vector<PublishedColumn> key_policy(const Table& table, const Selection& selection,
                                        std::span<const ColumnRule> rules) {
  std::vector<PublishedColumn> columns;
  for (const size_t index : selection.key_columns_of(table)) {
    PublishedColumn& column = columns.emplace_back(match_column(table, index, selection, rules));
    std::erase_if(column.rules, [](const ColumnRule* rule) { return !rule->hashes(); });
    if (!column.rules.empty()) {
      column.rewriter = ValueRewriter::for_key(*column.rules[0], table.columns[index]);
    } else if (selection.is_hidden(table, index)) {
      throw Blocked(
          "column {}.{} is {}, but it is in the records' key, which has to stay unique. Hash it "
          "with {}{}, or stop hiding it",
          table.id.to_string(), table.columns[index].name,
          selection.is_excluded(table, index) ? "excluded" : "masked",
          UserMessage("{} and a secret salt after that dot", setting::kHashColumns)
              .for_pipeline(UserMessage("--mask {}.{}=hash", table.id.to_string(),
                                        table.columns[index].name)),
          UserMessage(", choose another key with {}", setting::kKeyColumns).or_else(""));
    }
  }
  return columns;
}

}  // namespace binwake::engine
