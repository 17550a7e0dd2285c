#include "encode/debezium/topics.h"

#include "base/binary_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "encode/debezium/connect_schema.h"
#include "model/bad_event.h"
#include "model/setting_ids.h"
#include "model/topic_name.h"

namespace binwake::debezium {
namespace {

std::vector<Header> context_headers(const FormatOptions& options, const std::string& run_id) {
  if (!options.context_headers || options.types.release < Release::k32) {
    return {};
  }
  std::vector<Header> headers = {
      {"__debezium.context.connectorLogicalName", options.topic_prefix},
      {"__debezium.context.taskId", "0"},
      {"__debezium.context.connectorName", options.connector},
  };
  if (options.types.release >= Release::k34) {
    headers.push_back({"__debezium.context.runId", run_id});
  }
  return headers;
}

// The underscore is escaped too.
std::string escaped_topic_name(std::string_view name) {
  std::string escaped;
  for (const char16_t unit : to_utf16(name)) {
    const char c = unit < 0x80 ? static_cast<char>(unit) : '_';
    const bool is_plain = is_letter(c) || is_digit(c) || c == '.' || c == '-';
    escaped += is_plain ? std::string(1, c) : escaped_unit(unit);
  }
  return escaped;
}

// A name that Kafka allows stays as it is. One that gets too long ends in a hash of the whole.
std::string pipeline_topic_name(std::string_view name) {
  std::string escaped;
  for (const char16_t unit : to_utf16(name)) {
    const char c = unit < 0x80 ? static_cast<char>(unit) : ' ';
    const bool is_allowed = is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_';
    escaped +=
        is_allowed ? std::string(1, c) : fmt::format("_u{:04x}", static_cast<unsigned>(unit));
  }
  std::string legal = legal_topic_name(escaped);
  if (legal.size() < escaped.size()) {
    const std::string ending = fmt::format("_{:016x}", fnv1a(escaped));
    legal.replace(legal.size() - ending.size(), ending.size(), ending);
  }
  return legal;
}

}  // namespace

std::string topic_name_of(const FormatOptions& options, const TableId& id) {
  const std::string& dot = options.topic_delimiter;
  const bool has_database = options.topic_naming != TopicNaming::kWithoutDatabase;
  const std::string name =
      options.topic_prefix + dot + (has_database ? id.database + dot : "") + id.name;
  if (options.topic_naming == TopicNaming::kEscaped) {
    return pipeline_topic_name(name);
  }
  return legal_topic_name(options.topic_naming == TopicNaming::kUnicode ? escaped_topic_name(name)
                                                                        : name);
}

void require_sharing(const FormatOptions& options, const TableId& one, const TableId& other) {
  using enum TopicNaming;
  const TopicNaming naming = options.topic_naming;
  if (!options.keys || naming == kSharedUnderscore ||
      (naming == kWithoutDatabase && one.name == other.name)) {
    return;
  }
  throw Blocked(
      "tables {} and {} would share the topic {}, where the rows of one replace those of the "
      "other. {}",
      one.to_string(), other.to_string(), topic_name_of(options, one),
      UserMessage(
          "{}",
          naming == kUnderscore
              ? "Set topic.naming.strategy=io.debezium.schema.DefaultUnicodeTopicNamingStrategy to "
                "give each its own, or io.debezium.schema.DefaultTopicNamingStrategy to let them "
                "share "
                "it"
              : "Leave one out, or choose another topic.naming.strategy")
          .for_pipeline(UserMessage("Leave one out with {}", setting::kExcludeTables)));
}

Topics::Topics(const FormatOptions& options, const std::string& run_id)
    : options_(options), headers_(context_headers(options, run_id)) {}

void Topics::reserve_for(const TableId& id) {
  first_tables_.try_emplace(topic_name_of(options_, id), id);
}

const Topic& Topics::of_table(const TableId& id) {
  const std::string name = topic_name_of(options_, id);
  if (const TableId& first = first_tables_.try_emplace(name, id).first->second; first != id) {
    require_sharing(options_, first, id);
  }
  return topics_.try_emplace(name, Topic{name, false, headers_}).first->second;
}

}  // namespace binwake::debezium
