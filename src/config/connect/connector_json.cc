#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "config/connect/config_files.h"

namespace binwake::config {
namespace {

using Json = nlohmann::json;

constexpr int kDepthMax = 16;

// Index of the `file:line` of each key. The JSON parser reports no positions, so keys are searched
// for in the text.
class KeyLocations {
 public:
  KeyLocations(std::string_view text, const std::string& path) : text_(text), path_(path) {}

  [[nodiscard]] std::string at(size_t byte) const {
    return fmt::format("{}:{}", path_, 1 + std::ranges::count(text_.substr(0, byte), '\n'));
  }

  // Call for each key, in document order.
  void record(const std::string& key) {
    const size_t found = text_.find('"' + key + '"', searched_);
    if (found != std::string_view::npos) {
      line_ += std::ranges::count(text_.substr(searched_, found - searched_), '\n');
      searched_ = found + 1;
    }
    locations_[key] = fmt::format("{}:{}", path_, line_);
  }

  [[nodiscard]] const std::string& of(const std::string& key) const { return locations_.at(key); }

 private:
  std::string_view text_;
  const std::string& path_;
  size_t searched_ = 0;
  ptrdiff_t line_ = 1;
  std::map<std::string, std::string> locations_;
};

Json parse(std::string_view text, const std::string& path, KeyLocations& locations) {
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kDepthMax) {
      throw UsageError("{} nests deeper than {} levels, which no connector does", path, kDepthMax);
    }
    if (event == Json::parse_event_t::key) {
      locations.record(parsed);
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::parse_error& error) {
    // The library's own message quotes the text, which may be a secret.
    throw UsageError(
        "{}: this is not valid JSON. Look there and on the line before for a missing or extra "
        "comma, quote or brace, or a lone backslash",
        locations.at(error.byte - 1));
  } catch (const Json::exception&) {
    throw UsageError("{} holds a number that is too large. Put it in quotes", path);
  }
}

}  // namespace

void read_connector_json(std::string_view text, const std::string& path, Settings& settings,
                         Diagnostics& diagnostics) {
  KeyLocations locations(text, path);
  const Json document = parse(text, path, locations);
  if (!document.is_object()) {
    throw UsageError(R"({} has to hold one JSON object: {{"name": ..., "config": {{...}}}})", path);
  }
  const auto add = [&](const std::string& key, const Json& value) {
    if (value.is_structured()) {
      diagnostics.errors.push_back(fmt::format(
          "{}: {} has to be a string, number or boolean. Write a list as one string with commas",
          locations.of(key), without_salt(key)));
    } else if (value.is_null()) {
      settings.erase(key);
    } else {
      settings[key] = {value.is_string() ? value.get<std::string>() : value.dump(),
                       locations.of(key)};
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
