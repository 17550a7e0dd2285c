#include "config/connect/key_table.h"

#include <gtest/gtest.h>

#include "config/connect/sections.h"
#include "config/connect/worker_config.h"

namespace binwake::config {
namespace {

// The keys that are read, under each setting that enables more keys.
std::set<std::string> asked_keys() {
  std::set<std::string> read_keys;
  for (const char* mechanism : {"PLAIN", "OAUTHBEARER"}) {
    const Settings settings = {
        {"bootstrap.servers", {"kafka:1"}},
        {"security.protocol", {"SASL_SSL"}},
        {"sasl.mechanism", {mechanism}},
        {"signal.enabled.channels", {"kafka,file"}},
        {"schema.history.internal", {*mechanism == 'P' ? "" : "FileSchemaHistory"}},
        {"value.converter", {*mechanism == 'P' ? "AvroConverter" : "JsonConverter"}},
    };
    Diagnostics diagnostics;
    Reader reader(settings, diagnostics);
    read_connector_config(reader, false);
    read_worker_config(reader);
    read_keys.insert(reader.read_keys().begin(), reader.read_keys().end());
  }
  return read_keys;
}

// tests/config/test_config_keys.py checks the reverse.
TEST(KeyTable, SaysThatEachKeyThatIsReadWorks) {
  const std::set<std::string> read_keys = asked_keys();
  for (const std::string& name : read_keys) {
    const Key* key = find_key(name);
    EXPECT_TRUE(key != nullptr && key->kind == Key::Class::kWorks) << name;
  }
}

}  // namespace
}  // namespace binwake::config
