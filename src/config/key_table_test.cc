#include "config/key_table.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/text.h"
#include "config/worker_config.h"

namespace binwake::config {
namespace {

// What the readers ask for, under each setting that makes them ask for more.
std::set<std::string> asked_keys() {
  std::set<std::string> asked;
  for (const char* mechanism : {"PLAIN", "OAUTHBEARER"}) {
    const Settings settings = {
        {"bootstrap.servers", {"kafka:1"}},
        {"security.protocol", {"SASL_SSL"}},
        {"sasl.mechanism", {mechanism}},
        {"signal.enabled.channels", {"kafka,file"}},
        {"schema.history.internal", {*mechanism == 'P' ? "" : "FileSchemaHistory"}},
    };
    Findings findings;
    Reader reader(settings, findings);
    read_connector_config(reader, false);
    read_worker_config(reader);
    asked.insert(reader.asked().begin(), reader.asked().end());
  }
  return asked;
}

TEST(KeyTable, SaysThatAKeyWorksJustWhenItIsRead) {
  const std::set<std::string> asked = asked_keys();
  for (const std::string& name : asked) {
    const Key* key = find_key(name);
    EXPECT_TRUE(key != nullptr && key->kind == Key::Class::kWorks) << name;
  }
  for (const KeyGroup& group : key_groups()) {
    const std::string prefix = group.prefixes.empty() ? "" : split(group.prefixes, ' ').at(0);
    for (const Key& key : group.keys) {
      for (const std::string& name : split(key.names, ' ')) {
        const bool is_looked_up =
            name.find('*') != std::string::npos || key.text.starts_with("[Config providers]");
        EXPECT_TRUE(key.kind != Key::Class::kWorks || is_looked_up || asked.contains(prefix + name))
            << name;
      }
    }
  }
}

}  // namespace
}  // namespace binwake::config
