// Any bytes through each reader of what users write. Only a UsageError may come out.

#include "base/error.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"
#include "config/key_store.h"
#include "config/native/pipeline.h"
#include "config/native/pipeline_file.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "model/mysql_url.h"

namespace {

void attempt(const auto& read) {
  try {
    read();
  } catch (const binwake::UsageError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace binwake;
  using namespace binwake::config;
  std::string text;
  attempt([&] { text = decode_text({reinterpret_cast<const char*>(data), size}, "file"); });
  Settings settings;
  Diagnostics diagnostics;
  read_properties(text, "file", settings, diagnostics);
  attempt([&] { read_connector_json(text, "file", settings, diagnostics); });
  attempt([&] { read_strimzi(text, "file", "", diagnostics); });
  attempt([&] {
    const auto refuse = [](const std::string& /*path*/) { throw UsageError("no files"); };
    const native::Environment nothing{[](const std::string& name) { return name; }, refuse, false};
    auto values = native::parse_pipeline_file(text, "file", native::common_options(), diagnostics);
    native::resolve_references(values, nothing, diagnostics);
    native::read_pipeline(values, native::common_options(), nothing, diagnostics);
  });
  attempt([&] { read_key_store({reinterpret_cast<const char*>(data), size}, {{}, ""}); });
  settings.erase("config.providers");  // they would read files
  Reader reader(settings, diagnostics);
  read_format_settings(reader);
  parse_jaas_options(text);
  without_secrets(text);
  MySqlUrl().complete_from_option_file(text);
  attempt([&] { MySqlUrl::parse(text); });
  attempt([&] { parse_point(text, {}); });
  return 0;
}
