#include "encode/transforms/catalog.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

constexpr std::string_view kKafka = "org.apache.kafka.connect.transforms.";
constexpr std::string_view kDebezium = "io.debezium.transforms.";

Transform make_filter(Params& params) {
  if (params.text("predicate").empty()) {
    params.warn("type", "is Filter with no predicate, so every record is dropped");
  }
  return {[](RecordTemplate& record) { record.is_dropped = true; }};
}

struct Entry {
  std::string_view package;
  std::string_view name;
  Transform (*make)(Params&);
  // The class has $Key and $Value variants.
  bool has_parts = false;
};

constexpr auto kEntries = std::to_array<Entry>({
    {kDebezium, "ExtractNewRecordState", make_extract_new_record_state},
    {kDebezium, "ExtractChangedRecordState", make_extract_changed_record_state},
    {kDebezium, "ByLogicalTableRouter", make_by_logical_table_router},
    {kDebezium, "ToLogicalTopicRouter", make_to_logical_topic_router},
    {"io.debezium.transforms.outbox.", "EventRouter", make_event_router},
    {kDebezium, "TimezoneConverter", make_timezone_converter},
    {kKafka, "RegexRouter", make_regex_router},
    {kKafka, "Filter", make_filter},
    {kKafka, "ValueToKey", make_value_to_key},
    {kKafka, "InsertHeader", make_insert_header},
    {kKafka, "ExtractField", make_extract_field, true},
    {kKafka, "ReplaceField", make_replace_field, true},
    {kKafka, "InsertField", make_insert_field, true},
    {kKafka, "MaskField", make_mask_field, true},
    {kKafka, "Cast", make_cast, true},
    {kKafka, "Flatten", make_flatten, true},
    {kKafka, "TimestampConverter", make_timestamp_converter, true},
    {kKafka, "SetSchemaMetadata", make_set_schema_metadata, true},
    {kKafka, "HeaderFrom", make_header_from, true},
});

constexpr auto kAdvice = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"io.debezium.transforms.Filter",
     "runs a script, which binwake cannot. Use skipped.operations, table.include.list, or "
     "org.apache.kafka.connect.transforms.Filter with a predicate"},
    {"io.debezium.transforms.ContentBasedRouter",
     "runs a script, which binwake cannot. Use ExtractNewRecordState's route.by.field, or the "
     "outbox EventRouter"},
    {"io.debezium.transforms.UnwrapFromEnvelope",
     "is the old name of io.debezium.transforms.ExtractNewRecordState. Use that"},
    {"io.debezium.transforms.partitions.PartitionRouting",
     "binwake does not have. Records are placed by their key, which message.key.columns picks"},
});

std::string refusal_of(const std::string& type) {
  for (const auto& [name, advice] : kAdvice) {
    if (type == name) {
      return fmt::format("is {}, which {}", type, advice);
    }
  }
  const std::string whole = type.substr(0, type.find('$'));
  const std::string name = whole.substr(whole.rfind('.') + 1).substr(0, 100);
  const Entry& nearest = std::ranges::min(kEntries, {}, [&](const Entry& entry) {
    return edit_distance(to_lower(name), to_lower(entry.name));
  });
  return fmt::format(
      "is {}, which binwake does not have, and it cannot load a Java class. The nearest by name is "
      "{}{}{}",
      type, nearest.package, nearest.name, nearest.has_parts ? "$Key or $Value" : "");
}

Transform make_transform(Params& params) {
  const std::string type = params.required("type");
  for (const Entry& entry : kEntries) {
    const std::string name = std::string(entry.package).append(entry.name);
    if (entry.has_parts ? type == name + "$Key" || type == name + "$Value" : type == name) {
      params.part = type.ends_with("$Key") ? &RecordTemplate::key : &RecordTemplate::value;
      return entry.make(params);
    }
  }
  params.error("type", refusal_of(type));
  return {};
}

plan::Predicate make_predicate(Params& params) {
  const std::string package = "org.apache.kafka.connect.transforms.predicates.";
  const std::string type = params.required("type");
  if (type == package + "RecordIsTombstone") {
    return {[](RecordTemplate& record) { return record.is_null(record.value); }};
  }
  if (type == package + "HasHeaderKey") {
    return {[name = params.required("name")](RecordTemplate& record) {
      return std::ranges::count(record.headers, name, &Node::name) > 0;
    }};
  }
  if (type != package + "TopicNameMatches") {
    params.error("type", fmt::format("is {}, and binwake cannot load a Java class. It has "
                                     "TopicNameMatches, HasHeaderKey and RecordIsTombstone of {}",
                                     type, package.substr(0, package.size() - 1)));
    return {};
  }
  try {
    const auto matches = [pattern = Pattern(params.required("pattern"), false)](
                             const std::string& topic) { return pattern.matches(topic); };
    return {[matches](RecordTemplate& record) { return matches(record.topic); }, matches};
  } catch (const UsageError& failure) {
    params.error("pattern", fmt::format("cannot be used: {}", failure.what()));
    return {};
  }
}

}  // namespace

std::vector<std::string> transform_classes() {
  std::vector<std::string> classes;
  for (const Entry& entry : kEntries) {
    const std::string name = std::string(entry.package).append(entry.name);
    classes.push_back(entry.has_parts ? name + "$Key" : name);
    if (entry.has_parts) {
      classes.push_back(name + "$Value");
    }
  }
  return classes;
}

CheckedChain make_chain(const EncodingSpec& spec, Release release) {
  CheckedChain made;
  // If the converter replaces nulls with defaults, as Debezium does, so do the transforms.
  if (spec.value.style.nulls == NullPolicy::kDefault) {
    made.chain.nulls = NullPolicy::kDefault;
  }
  std::map<std::string, plan::Predicate> predicates;
  for (const PluginSpec& plugin : spec.predicates) {
    Params params("predicates", plugin, made.findings);
    predicates[plugin.alias] = make_predicate(params);
    params.check_unread();
  }
  for (const PluginSpec& plugin : spec.transforms) {
    Params params("transforms", plugin, made.findings);
    params.release = release;
    params.default_nulls = made.chain.nulls;
    plan::TransformChain::Step step{plugin.alias, make_transform(params)};
    const std::string predicate = params.text("predicate");
    step.negates = params.flag("negate", false);
    if (predicates.contains(predicate)) {
      step.predicate = predicates[predicate];
    } else if (!predicate.empty()) {
      params.error("predicate", fmt::format("is {}, which predicates does not list", predicate));
    } else if (step.negates) {
      params.error("negate", "needs a predicate to negate");
    }
    params.check_unread();
    made.chain.steps.push_back(std::move(step));
  }
  return made;
}

}  // namespace binwake::transforms
