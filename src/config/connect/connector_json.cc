#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "config/connect/config_files.h"

namespace binwake::config {
namespace {

using Json = nlohmann::json;

constexpr int kDepthMax = 16;

// Also notes the `file:line` of each key. The parser reports no positions, so keys are searched for
// in the text.
Json parse(std::string_view text, const std::string& path,
           std::map<std::string, std::string>& locations) {
  size_t searched = 0;
  ptrdiff_t line = 1;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kDepthMax) {
      throw UsageError("{} nests deeper than {} levels, which no connector does", path, kDepthMax);
    }
    if (event == Json::parse_event_t::key) {
      const auto key = parsed.get<std::string>();
      if (const size_t at = text.find('"' + key + '"', searched); at != std::string_view::npos) {
        line += std::ranges::count(text.substr(searched, at - searched), '\n');
        searched = at + 1;
      }
      locations[key] = fmt::format("{}:{}", path, line);
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::parse_error& error) {
    // The library's own message quotes the text, which may be a secret.
    throw UsageError(
        "{}:{}: this is not valid JSON. Look there and on the line before for a missing or extra "
        "comma, quote or brace, or a lone backslash",
        path, 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n'));
  } catch (const Json::exception&) {
    throw UsageError("{} holds a number that is too large. Put it in quotes", path);
  }
}

}  // namespace

void read_connector_json(std::string_view text, const std::string& path, Settings& settings,
                         Diagnostics& diagnostics) {
  std::map<std::string, std::string> locations;
  const Json document = parse(text, path, locations);
  if (!document.is_object()) {
    throw UsageError(R"({} has to hold one JSON object: {{"name": ..., "config": {{...}}}})", path);
  }
  const auto add = [&](const std::string& key, const Json& value) {
    if (value.is_structured()) {
      diagnostics.errors.push_back(fmt::format(
          "{}: {} has to be a string, number or boolean. Write a list as one string with commas",
          locations.at(key), without_salt(key)));
    } else if (value.is_null()) {
      settings.erase(key);
    } else {
      settings[key] = {value.is_string() ? value.get<std::string>() : value.dump(),
                       locations.at(key)};
    }
  };
  const bool is_wrapped = document.contains("config") && document["config"].is_object();
  for (const auto& item : (is_wrapped ? document["config"] : document).items()) {
    add(item.key(), item.value());
  }
  if (!is_wrapped) {
    return;
  }
  for (const auto& item : document.items()) {
    // Connect's REST API adds these two when it shows a connector.
    if (item.key() != "config" && item.key() != "tasks" && item.key() != "type") {
      add(item.key(), item.value());
    }
  }
}

}  // namespace binwake::config
