#include "encode/debezium/mapping.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "base/cursor.h"
#include "base/json_scan.h"
#include "base/unicode.h"
#include "encode/debezium/decimal_text.h"
#include "encode/debezium/struct_plan.h"

namespace binwake::debezium {
namespace {

using enum ColumnType;

// From `first` to `last`, whatever the test's size.
template <typename T>
T any_in(T first, T last) {
  return static_cast<T>(*rc::gen::resize(
      rc::kNominalSize,
      rc::gen::inRange(static_cast<int64_t>(first), static_cast<int64_t>(last) + 1)));
}

bool any_flag() {
  return any_in(0, 1) == 1;
}

uint64_t any_bits() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()) >>
         (any_flag() ? 0 : any_in(0, 63));
}

template <typename Real, typename Bits>
Real any_finite() {
  const auto number = std::bit_cast<Real>(static_cast<Bits>(any_bits()));
  return std::isfinite(number) ? number : 0;
}

Column any_column(ColumnType type) {
  Column column{.name = "c", .type = type, .is_unsigned = any_flag(), .charset = "utf8mb4"};
  column.type_name = type == kTinyInt && any_flag() ? "BOOLEAN" : "";
  if (any_flag()) {
    column.length = type == kBit ? any_in(1, 64) : any_in(0, 6);
    column.scale = any_flag() ? std::optional(2) : std::nullopt;
  }
  return column;
}

// Its bytes are in `storage`.
Value any_value(const Column& column, std::string& storage) {
  storage = *rc::gen::arbitrary<std::string>();
  Value value{.state = Value::State::kPresent,
              .time = {any_in<uint16_t>(0, any_flag() ? 120 : 9999), any_in<uint8_t>(0, 12),
                       any_in<uint8_t>(0, 31), any_in<uint8_t>(0, 23), any_in<uint8_t>(0, 59),
                       any_in<uint8_t>(0, 59), any_in<uint32_t>(0, any_flag() ? 0 : 999'999)},
              .integer = any_flag() ? any_in(-1, 2) : static_cast<int64_t>(any_bits()),
              .real = column.type == kFloat ? any_finite<float, uint32_t>()
                                            : any_finite<double, uint64_t>()};
  if (engine::is_text(column.type)) {
    storage = valid_utf8(storage) + (any_flag() ? "😀" : "");
  } else if (column.type == kDecimal) {
    storage = with_point(std::to_string(any_bits()), column.scale.value_or(0), any_flag());
  } else if (column.type == kBit) {
    const uint64_t bits = UINT64_MAX >> (64 - column.length.value_or(1));
    value.integer = static_cast<int64_t>(static_cast<uint64_t>(value.integer) & bits);
  } else if (column.type == kTime) {
    value.integer = any_in(-kMicrosPerDay, 2 * kMicrosPerDay);
  } else if (column.type == kVector) {
    storage.clear();
    for (int count = any_in(0, 4); count > 0; --count) {
      append_little(storage, std::bit_cast<uint32_t>(any_finite<float, uint32_t>()), 4);
    }
  } else if (column.type == kPoint && !storage.empty()) {
    storage.clear();
    append_little(storage, any_in(0, 1) * int64_t{4326}, 4);
    append_little(storage, 0x0101, 5);
    append_little(storage, std::bit_cast<uint64_t>(any_finite<double, uint64_t>()), 8);
    append_little(storage, std::bit_cast<uint64_t>(any_finite<double, uint64_t>()), 8);
  }
  value.bytes = storage;
  return value;
}

TypeModes any_modes() {
  return {.decimal = any_in(DecimalMode::kPrecise, DecimalMode::kString),
          .binary = any_in(BinaryMode::kBytes, BinaryMode::kHex),
          .time = any_in(TimeMode::kAdaptive, TimeMode::kStructured),
          .precise_unsigned_bigint = any_flag(),
          .booleans_as_integers = any_flag(),
          .lossy = {.wrapped_unsigned = any_flag(),
                    .moved_years = any_flag(),
                    .rounded_booleans = any_flag()},
          .release = any_in(Release::k19, Release::k37)};
}

void check_every_type(void (*property)(ColumnType)) {
  for (int type = 0; type <= static_cast<int>(kInet6); ++type) {
    EXPECT_TRUE(rc::check([&] { property(static_cast<ColumnType>(type)); })) << type;
  }
}

TEST(Mapping, ADatumIsWhatTheJsonReadsAs) {
  check_every_type([](ColumnType type) {
    const Column column = any_column(type);
    std::string storage;
    const Value value = any_value(column, storage);
    const Mapping mapping = map_column(column, any_modes(), {.with_schema = false});
    Buffer json;
    const WriteResult written = mapping.write.json(json, value, mapping.detail);

    Datum datum;
    Arena arena;
    Buffer scratch;
    DatumSink sink(datum, arena, scratch);
    RC_ASSERT(mapping.write.datum(sink, value, mapping.detail) == written);
    if (datum.is_oversized) {
      RC_ASSERT(json.str() == (type == kBigInt
                                   ? std::to_string(static_cast<uint64_t>(datum.integer))
                                   : std::to_string(datum.integer)));
    } else {
      RC_ASSERT(datum == datum_of_json(mapping.schema, json.view(), arena));
    }
  });
}

TEST(Mapping, TheColumnPolicyHashesAValueAsTailPrintsIt) {
  check_every_type([](ColumnType type) {
    const Column column = any_column(type);
    std::string storage;
    const Value value = any_value(column, storage);
    const Mapping mapping = map_column(column, {.readable = true}, {});
    Buffer json;
    mapping.write.json(json, value, mapping.detail);

    const ColumnRule rule{.kind = ColumnRule::Kind::kHashText,
                          .digest = [](std::string_view input) { return std::string(input); }};
    Buffer hex;
    RC_ASSERT(
        parse_hex(engine::ValueRewriter::for_key(rule, column).apply(value, hex).bytes).value() ==
        (json.view().starts_with('"') ? unquoted(json.view()) : json.str()));
  });
}

}  // namespace
}  // namespace binwake::debezium
