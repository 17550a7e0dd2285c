#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"
#include "model/topic_name.h"

namespace binwake::config {
namespace {

using enum ColumnRule::Kind;

std::optional<ColumnRule> rule_named(Reader& reader, const std::string& key) {
  static const Pattern sized(R"(column\.(truncate\.to|mask\.with)\.(\d{1,6})\.chars)", false);
  static const Pattern hashed(R"(column\.mask\.hash\.(v2\.)?([^.]+)\.with\.salt\.(.+))", false);
  if (const auto parts = sized.groups(key)) {
    return ColumnRule{.kind = parts->at(0) == "mask.with" ? kMask : kTruncate,
                      .length = *parse_number<size_t>(parts->at(1))};
  }
  const auto parts = hashed.groups(key);
  if (!parts) {
    reader.error(key,
                 "is none of column.truncate.to.N.chars, column.mask.with.N.chars (N up to 999999) "
                 "and column.mask.hash.[v2.]ALGORITHM.with.salt.SALT. Correct it");
    return std::nullopt;
  }
  const auto digest = [algorithm = to_upper(parts->at(1)), salt = parts->at(2)](auto bytes) {
    return named_digest(algorithm, std::string(salt).append(bytes));
  };
  try {
    digest("");
  } catch (const Error& error) {
    reader.error(key, fmt::format("cannot be used: {}", error.what()));
  }
  return ColumnRule{.kind = parts->at(0).empty() ? kHash : kHashText, .digest = digest};
}

void refuse_other_modes(Reader& reader) {
  constexpr std::string_view kProblem =
      "cannot stand beside value.handling.mode=readable, which decides the form of every value. "
      "Remove one of the two";
  for (const char* key :
       {"decimal.handling.mode", "binary.handling.mode", "time.precision.mode",
        "bigint.unsigned.handling.mode", "boolean.handling.mode", "zero.date.handling.mode"}) {
    if (reader.text(key)) {
      reader.error(key, kProblem);
    }
  }
  if (reader.flag("enable.time.adjuster", false)) {
    reader.error("enable.time.adjuster", kProblem);
  }
  for (const char* key : {"key.converter.decimal.format", "value.converter.decimal.format"}) {
    if (equal_ignoring_case(reader.text(key, ""), "BASE64")) {
      reader.error(key, kProblem);
    }
  }
}

TypeModes read_types(Reader& reader) {
  TypeModes types{.readable = has_readable_values(reader)};
  if (types.readable) {
    refuse_other_modes(reader);
  }
  types.decimal =
      reader.choice<DecimalMode>("decimal.handling.mode", {{"precise", DecimalMode::kPrecise},
                                                           {"double", DecimalMode::kDouble},
                                                           {"string", DecimalMode::kString}});
  types.binary = reader.choice<BinaryMode>("binary.handling.mode",
                                           {{"bytes", BinaryMode::kBytes},
                                            {"base64", BinaryMode::kBase64},
                                            {"base64-url-safe", BinaryMode::kBase64Url},
                                            {"hex", BinaryMode::kHex}});
  types.time = reader.choice<TimeMode>("time.precision.mode",
                                       {{"adaptive_time_microseconds", TimeMode::kAdaptive},
                                        {"connect", TimeMode::kConnect},
                                        {"microseconds", TimeMode::kMicroseconds},
                                        {"nanoseconds", TimeMode::kNanoseconds},
                                        {"isostring", TimeMode::kIsoString},
                                        {"structured", TimeMode::kStructured}});
  const std::string unsigned_key = "bigint.unsigned.handling.mode";
  types.precise_unsigned_bigint =
      reader.choice<bool>(unsigned_key, {{"long", false}, {"precise", true}});
  types.lossy.wrapped_unsigned = reader.text(unsigned_key) && !types.precise_unsigned_bigint;
  std::tie(types.booleans_as_integers, types.lossy.rounded_booleans) =
      reader.choice<std::pair<bool, bool>>(
          "boolean.handling.mode",
          {{"exact", {false, false}}, {"integer", {true, false}}, {"nonzero", {false, true}}});
  types.lossy.epoch_dates =
      reader.choice<bool>("zero.date.handling.mode", {{"null", false}, {"epoch", true}});
  types.fails_conversion = reader.choice<bool>("event.converting.failure.handling.mode",
                                               {{"warn", false}, {"skip", false}, {"fail", true}});
  types.lossy.moved_years = reader.flag("enable.time.adjuster", false);
  const std::optional<std::string> placeholder = reader.text("unavailable.value.placeholder");
  types.unavailable_value = placeholder.value_or(types.unavailable_value);
  types.allows_unavailable_value = placeholder.has_value();
  return types;
}

std::string read_skipped_operations(Reader& reader) {
  const std::string key = "skipped.operations";
  std::string letters;
  for (const std::string& word : split(to_lower(reader.text(key, "none")), ',')) {
    if (word.size() == 1 && std::string_view("cudt").find(word) != std::string_view::npos) {
      letters += word;
    } else if (word != "none") {
      reader.error(key,
                   fmt::format("has \"{}\": it takes c, u, d and t with commas, or none", word));
    }
  }
  return letters;
}

LossyForms debezium_forms_of(Reader& reader, const FormatOptions& options) {
  return {
      .null_as_default = options.value.nulls != NullPolicy::kKeep,
      .null_as_default_in_key = options.key.nulls != NullPolicy::kKeep,
      .wrapped_unsigned = !options.types.precise_unsigned_bigint,
      .moved_years = options.types.lossy.moved_years || !reader.text("enable.time.adjuster"),
      .rounded_booleans = true,
      .epoch_dates = true,
  };
}

TopicNaming read_topic_naming(Reader& reader) {
  using enum TopicNaming;
  const std::string key = "topic.naming.strategy";
  if (!reader.text(key)) {
    return kUnderscore;
  }
  return reader.choice<TopicNaming>(
      key, {{"io.debezium.schema.DefaultTopicNamingStrategy", kSharedUnderscore},
            {"io.debezium.schema.SchemaTopicNamingStrategy", kWithoutDatabase},
            {"io.debezium.schema.DefaultUnicodeTopicNamingStrategy", kUnicode}});
}

void read_topics(Reader& reader, FormatOptions& options) {
  options.topic_prefix =
      reader.required("topic.prefix", "the start of this connector's topic names");
  check_topic_name(reader, "topic.prefix", options.topic_prefix);
  options.topic_delimiter = reader.text("topic.delimiter", ".");
  options.topic_naming = read_topic_naming(reader);
  const std::string& dot = options.topic_delimiter;
  const std::string old_prefix = reader.text("heartbeat.topics.prefix", "__debezium-heartbeat");
  const std::string heartbeat_prefix = reader.text("topic.heartbeat.prefix", old_prefix);
  options.heartbeat_topic =
      reader.text("topic.heartbeat.name", heartbeat_prefix + dot + options.topic_prefix);
  options.transaction_topic =
      options.topic_prefix + dot + reader.text("topic.transaction", "transaction");
  if (std::optional<std::string> name = reader.text("transaction.topic")) {
    constexpr std::string_view kPrefix = "${database.server.name}";
    const size_t at = name->find(kPrefix);
    options.transaction_topic =
        at == std::string::npos ? *name : name->replace(at, kPrefix.size(), options.topic_prefix);
  }
}

NameMode read_name_mode(Reader& reader, const std::string& key, bool is_avro_by_default) {
  using enum NameMode;
  if (!reader.text(key) && is_avro_by_default) {
    return kAvro;
  }
  return reader.choice<NameMode>(
      key, {{"none", kNone}, {"avro", kAvro}, {"avro_unicode", kAvroUnicode}});
}

std::vector<ColumnRule> read_column_rules(Reader& reader) {
  std::vector<ColumnRule> rules = {
      {kDescribe, reader.patterns("column.propagate.source.type")},
      {kDescribeByType, reader.patterns("datatype.propagate.source.type")},
  };
  for (const std::string prefix : {"column.truncate.", "column.mask."}) {
    for (const std::string& rest : reader.keys_under(prefix)) {
      std::vector<Pattern> columns = reader.patterns(prefix + rest);
      if (std::optional<ColumnRule> rule = rule_named(reader, prefix + rest)) {
        rule->columns = std::move(columns);
        rules.push_back(std::move(*rule));
      }
    }
  }
  std::erase_if(rules, [](const ColumnRule& rule) { return rule.columns.empty(); });
  std::ranges::stable_sort(rules, {}, &ColumnRule::kind);
  return rules;
}

// Debezium's custom converters, which the key `converters` lists.
std::vector<BooleanRule> read_boolean_rules(Reader& reader) {
  static const Pattern known(
      R"(io\.debezium\.connector\.(binlog|mysql)\.converters\.TinyIntOneToBooleanConverter)",
      false);
  std::vector<BooleanRule> rules;
  for (const std::string& alias : reader.list("converters")) {
    const std::string type = reader.required(alias + ".type", "the converter's class");
    rules.push_back(
        {reader.patterns(alias + ".selector"), reader.flag(alias + ".length.checker", true)});
    if (!type.empty() && !known.matches(type)) {
      reader.error(alias + ".type",
                   fmt::format("is {}, and binwake cannot load a Java class. It has "
                               "TinyIntOneToBooleanConverter; for times see time.precision.mode "
                               "and TimestampConverter",
                               type));
    }
  }
  return rules;
}

}  // namespace

void check_topic_name(Reader& reader, const std::string& key, const std::string& name) {
  if (!name.empty() && !is_legal_topic_name(name)) {
    reader.error(key, fmt::format("is \"{}\": a topic's name has at most 249 of the ASCII letters, "
                                  "digits, '.', '_' and '-'",
                                  name));
  }
}

bool has_readable_values(Reader& reader) {
  return reader.choice<bool>("value.handling.mode", {{"debezium", false}, {"readable", true}});
}

DescriptionStyle read_description_style(Reader& reader) {
  using enum Release;
  // Debezium's MariaDB connector always includes comments, whatever the setting says.
  const bool with_comments =
      reader.flag("include.schema.comments", false) ||
      to_lower(reader.text("connector.class", "")).ends_with("mariadbconnector");
  const std::string key = "debezium.version";
  if (!reader.text(key) && has_legacy_keys(reader)) {
    reader.warn(
        "topic.prefix",
        fmt::format("is a name of Debezium 1.x, so the events have 1.9's shape. {} picks another",
                    key));
    return {with_comments, k19};
  }
  return {with_comments, reader.choice<Release>(key, {{"3.7", k37},
                                                      {"3.6", k34},
                                                      {"3.5", k34},
                                                      {"3.4", k34},
                                                      {"3.3", k32},
                                                      {"3.2", k32},
                                                      {"3.1", k31},
                                                      {"3.0", k30},
                                                      {"2.7", k27},
                                                      {"1.9", k19}})};
}

FormatOptions read_format_settings(Reader& reader) {
  FormatOptions options;
  options.connector = reader.choice<const char*>(
      "connector.class", {{"io.debezium.connector.mysql.MySqlConnector", "mysql"},
                          {"io.debezium.connector.mariadb.MariaDbConnector", "mariadb"},
                          {"MySqlConnector", "mysql"},
                          {"MariaDbConnector", "mariadb"}});
  read_topics(reader, options);
  options.types = read_types(reader);
  const DescriptionStyle description = read_description_style(reader);
  options.types.with_comments = description.with_comments;
  options.types.release = description.release;
  const bool is_oldest = description.release == Release::k19;
  const ConverterSpec key = read_converter(reader, "key.converter");
  const ConverterSpec value = read_converter(reader, "value.converter");
  options.key = key.style;
  options.value = value.style;
  options.has_value_schema = value.style.with_schema || value.kind == ConverterSpec::Kind::kAvro;
  options.has_bare_keys = key.kind == ConverterSpec::Kind::kJson && !key.style.with_schema &&
                          reader.list("transforms").empty();
  options.types.lossy.null_as_default = value.style.nulls == NullPolicy::kDefault;
  options.types.lossy.null_as_default_in_key = key.style.nulls == NullPolicy::kDefault;
  options.debezium_lossy = debezium_forms_of(reader, options);
  options.schema_names = read_name_mode(reader, "schema.name.adjustment.mode", is_oldest);
  const bool has_avro =
      key.kind == ConverterSpec::Kind::kAvro || value.kind == ConverterSpec::Kind::kAvro;
  const bool sanitizes = reader.flag("sanitize.field.names", is_oldest && has_avro);
  options.types.field_names = read_name_mode(reader, "field.name.adjustment.mode", sanitizes);
  options.types.booleans = read_boolean_rules(reader);
  options.column_rules = read_column_rules(reader);
  options.pending_rules = reader.patterns("column.rules.pending");
  options.uninheriting_columns = reader.patterns("column.rules.not.inherited");
  options.republished_tables = reader.patterns("key.republish.tables");
  options.skipped_operations = read_skipped_operations(reader);
  options.tombstones = reader.flag("tombstones.on.delete", true);
  options.context_headers = reader.flag("extended.headers.enabled", true);
  options.schema_changes = reader.flag("include.schema.changes", true);
  options.transaction_metadata = reader.flag("provide.transaction.metadata", false);
  options.skip_unchanged_updates = reader.flag("skip.messages.without.change", false);
  return options;
}

}  // namespace binwake::config
