#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "encode/debezium/decimal_text.h"
#include "encode/debezium/deletion.h"
#include "encode/debezium/mapping.h"
#include "encode/debezium/struct_plan.h"
#include "encode/debezium/topics.h"
#include "model/topic_name.h"
#include "model/type_names.h"

namespace binwake::debezium {
namespace {

std::string text_of(void (*append)(Buffer&, std::string_view), std::string_view value) {
  Buffer out;
  append(out, value);
  return out.str();
}

void append_unscaled_base64(Buffer& out, std::string_view text) {
  UnscaledBuffer room{};
  append_quoted_base64(out, unscaled_bytes(text, room));
}

TEST(DecimalText, IsTheShortestTwosComplement) {
  EXPECT_TRUE(rc::check([](int64_t number, uint8_t shift) {
    number >>= shift % 64;
    std::string bytes;
    for (int64_t rest = number;
         bytes.empty() || rest != (static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0); rest >>= 8) {
      bytes.insert(0, 1, static_cast<char>(rest));
    }
    RC_ASSERT(text_of(append_unscaled_base64, std::to_string(number)) ==
              text_of(append_quoted_base64, bytes));
  }));
  EXPECT_EQ(text_of(append_unscaled_base64, "1844674407370955161.6"), R"("AQAAAAAAAAAA")");
}

TEST(DecimalText, RescalesAndWritesAsBigDecimalDoes) {
  EXPECT_EQ(rescale_decimal("9.995", 2), "10.00");
  EXPECT_EQ(rescale_decimal("-.001", 2), "0.00");
  EXPECT_EQ(rescale_decimal("15e-1", 0), "2");
  EXPECT_EQ(rescale_decimal("abc", 0), std::nullopt);
  EXPECT_EQ(text_of(append_java_decimal, "0.000001"), "0.000001");
  EXPECT_EQ(text_of(append_java_decimal, "-0.000000128"), "-1.28E-7");
}

TEST(StructPlan, WritesBothImagesAsItWritesEach) {
  Table table;
  for (const char* name : {"a", "b", "c", "d"}) {
    table.columns.push_back({.name = name, .type = ColumnType::kInt});
  }
  Log log;
  const std::vector<PlannedColumn> columns = every_column_of(table);
  StructPlan plan(table, columns, {.readable = true, .omits_absent = true}, {}, log);
  const auto any_value =
      rc::gen::element(Value{.state = Value::State::kAbsent}, Value{.state = Value::State::kNull},
                       Value{.state = Value::State::kPresent, .integer = 1},
                       Value{.state = Value::State::kPresent, .integer = 1000});
  const auto any_row = rc::gen::container<std::vector<Value>>(columns.size(), any_value);
  EXPECT_TRUE(rc::check([&] {
    const std::vector<Value> before = *any_row;
    const std::vector<Value> after = *any_row;
    Buffer each;
    plan.write(each, before);
    each.append(';');
    plan.write(each, after);
    Buffer both;
    plan.write_both(both, before, ";", after);
    RC_ASSERT(both.str() == each.str());
  }));
}

TEST(Mapping, VectorIsAnArrayOfFloats) {
  const Mapping mapping = map_column({.type = ColumnType::kVector}, {}, {});
  Buffer out;
  mapping.write.json(out, {.bytes = std::string_view("\0\0\xC0\x3F\0\0\0\xC0", 8)}, mapping.detail);
  EXPECT_EQ(out.view(), "[1.5,-2.0]");
  EXPECT_EQ(mapping.schema.name, "io.debezium.data.FloatVector");
}

TEST(Topics, NamesAreMadeLegal) {
  EXPECT_EQ(legal_topic_name("p.주문 1😀"), "p.___1__");
  EXPECT_EQ(legal_topic_name(std::string(300, 'a')).size(), 249);
}

TEST(Deletion, KeepsTheRowsTextAsItIs) {
  const std::string row = R"({"n":1.10000000000000000001,"s":"\\\",\"op\":}{","op":[{}]})";
  const std::string value =
      R"({"schema":{"payload":1},"payload":{"before":null,"after":)" + row +
      R"(,"source":{"snapshot":"last","db":"d","file":"b.1","pos":4},"op":"r","ts_ms":1}})";
  const std::string deletion =
      deletion_of(value, {{.file = "b.2", .offset = 9}, 7}, [](std::string_view) { return false; });
  EXPECT_EQ(deletion, R"({"schema":{"payload":1},"payload":{"before":)" + row +
                          R"(,"after":null,"source":{"snapshot":"false","db":"d","file":"b.2",)"
                          R"("pos":9},"op":"d","ts_ms":7}})");
}

TEST(Deletion, LeavesAloneWhatIsNoEvent) {
  for (const std::string_view text :
       {"", "{", "{}", "[1]", R"({"after":{})", R"({"after":{}})", R"({"op":"\)", "{:,}"}) {
    EXPECT_EQ(payload_of(text), text);
  }
  const std::string_view key = R"({"schema":"s","payload":2})";
  EXPECT_EQ(payload_of(key), key);
}

}  // namespace

}  // namespace binwake::debezium
