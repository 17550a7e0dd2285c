#include "encode/avro/binary.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "base/json_text.h"
#include "base/unicode.h"
#include "encode/avro/schema_text.h"

namespace binwake::avro {
namespace {

using namespace debezium;

ConnectSchema row_schema() {
  const ConnectSchema map{.type = "map", .parts = {plain_schema("string"), plain_schema("int8")}};
  return struct_schema("a.Row", {required_field("n", "int64"), optional_field("s", "string"),
                                 array_schema(plain_schema("boolean")).as("flags"), map.as("m")});
}

std::string bytes_of(const Schema& schema, const ConnectSchema& connect, const std::string& json) {
  plan::Arena arena;
  Buffer out;
  Writer(schema.root(), connect, NullPolicy::kDefault)
      .write(out, plan::datum_of_json(connect, json, arena));
  return out.str();
}

TEST(AvroBinary, ReadsBackWhatItWritesAndRefusesLess) {
  Schema schema;
  schema.read(schema_text(row_schema(), true));
  EXPECT_TRUE(rc::check([&](int64_t number, const std::string& text) {
    const std::string json = fmt::format(R"({{"n":{},"s":{},"flags":[true,false],"m":{{"k":-1}}}})",
                                         number, json_string(valid_utf8(text)));
    const std::string bytes = bytes_of(schema, row_schema(), json);
    Buffer read;
    append_as_json(read, schema.root(), bytes);
    RC_ASSERT(read.str() == json);
    const size_t cut = *rc::gen::inRange<size_t>(0, bytes.size());
    RC_ASSERT_THROWS_AS(append_as_json(read, schema.root(), bytes.substr(0, cut)), Error);
  }));
}

TEST(AvroBinary, RefusesATypeThatWouldChangeTheValue) {
  ConnectSchema decimal = named_schema("bytes", std::string(debezium::kDecimalName));
  decimal.parameters = {{"scale", "2"}};
  const std::vector<std::pair<ConnectSchema, std::string>> pairs = {
      {plain_schema("int64"), R"("int")"},
      {plain_schema("double"), R"(["null","float"])"},
      {decimal, R"({"type":"bytes","logicalType":"decimal","scale":3})"},
      {named_schema("int64", "io.debezium.time.MicroTimestamp"),
       R"({"type":"long","connect.name":"io.debezium.time.Timestamp"})"},
  };
  for (const auto& [connect, text] : pairs) {
    Schema schema;
    schema.read(text);
    EXPECT_THROW(Writer(schema.root(), connect, NullPolicy::kDefault), Error) << text;
  }
}

}  // namespace
}  // namespace binwake::avro
