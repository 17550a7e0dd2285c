#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/pattern.h"

namespace binwake {

enum class DecimalMode : uint8_t { kPrecise, kDouble, kString };
enum class BinaryMode : uint8_t { kBytes, kBase64, kBase64Url, kHex };
enum class TimeMode : uint8_t {
  kAdaptive,
  kConnect,
  kMicroseconds,
  kNanoseconds,
  kIsoString,
  kStructured,
};

// The Debezium release whose events and history are written. Each value is the first of a run of
// releases with the same output.
enum class Release : uint8_t { k19, k27, k30, k31, k32, k34, k37 };

enum class NameMode : uint8_t { kNone, kAvro, kAvroUnicode };

// Where a null is written as its field's default.
enum class NullPolicy : uint8_t {
  kKeep,
  // A column's NULL stays NULL. Debezium's own fields, such as source.snapshot, take their default.
  kKeepInColumns,
  kDefault,
};

// The ways in which Debezium alters values. encode/debezium/lossy_forms.h has the setting of each.
struct LossyForms {
  bool null_as_default = false;
  bool null_as_default_in_key = false;
  bool wrapped_unsigned = false;
  bool moved_years = false;
  bool rounded_booleans = false;
  bool epoch_dates = false;

  bool operator==(const LossyForms&) const = default;
};

// How tables are described, in events and in the history.
struct DescriptionStyle {
  bool with_comments = false;
  Release release = Release::k37;
};

// A column.mask, column.truncate or propagate.source.type setting.
struct ColumnRule {
  // In the order in which they are tried.
  enum class Kind : uint8_t { kTruncate, kMask, kDescribe, kDescribeByType, kHash, kHashText };

  Kind kind = Kind::kMask;
  std::vector<Pattern> columns;
  // In characters. A hash that has none is cut to fit its column.
  size_t length = 0;
  // Hashes the salt followed by the value.
  std::function<std::string(std::string_view)> digest;

  [[nodiscard]] bool hashes() const { return kind >= Kind::kHash; }
  [[nodiscard]] bool hides() const { return kind == Kind::kMask || hashes(); }
};

// A TinyIntOneToBooleanConverter.
struct BooleanRule {
  // Empty for all columns.
  std::vector<Pattern> columns;
  bool checks_length = true;
};

// How column types map to Connect's types.
struct TypeModes {
  DecimalMode decimal = DecimalMode::kPrecise;
  BinaryMode binary = BinaryMode::kBytes;
  TimeMode time = TimeMode::kAdaptive;
  bool precise_unsigned_bigint = false;
  bool booleans_as_integers = false;
  // The lossy forms that the config asks for.
  LossyForms lossy;
  // A TIME that this mode cannot represent stops the stream, instead of being replaced.
  bool fails_conversion = false;
  // The comments of tables and columns go into their schemas and descriptions.
  bool with_comments = false;
  // Stands for a text or blob that the row image leaves out.
  std::string unavailable_value = "__debezium_unavailable_value";
  // Whether the config names the placeholder. If not, a row that needs it stops the stream.
  bool allows_unavailable_value = false;
  // Lossless, human-readable values. The handling modes above then have their defaults.
  bool readable = false;
  // A column that the row image lacks is left out. Only for printing: a consumer of a topic would
  // take it for NULL.
  bool omits_absent = false;
  Release release = Release::k37;
  NameMode field_names = NameMode::kNone;
  std::vector<BooleanRule> booleans;

  [[nodiscard]] DescriptionStyle description() const { return {with_comments, release}; }
};

// JsonConverter's settings.
struct JsonStyle {
  bool with_schema = true;
  NullPolicy nulls = NullPolicy::kKeepInColumns;
  bool numeric_decimals = false;
};

// How topic.naming.strategy names a table's topic, and what becomes of a character that Kafka
// forbids.
enum class TopicNaming : uint8_t {
  kUnderscore,        // and two tables that would share a topic stop the stream
  kSharedUnderscore,  // and they may share it
  kUnicode,
  kEscaped,          // a pipeline's: as kUnicode, but `_` stays
  kWithoutDatabase,  // as kUnderscore, but namesakes in several databases share a topic
};

struct FormatOptions {
  // "mysql" or "mariadb": whose events these are.
  std::string connector = "mysql";
  std::string topic_prefix;
  std::string topic_delimiter = ".";
  TopicNaming topic_naming = TopicNaming::kUnderscore;
  std::string heartbeat_topic;
  std::string transaction_topic;
  // Empty for none.
  std::string notification_topic;

  NameMode schema_names = NameMode::kNone;
  TypeModes types;
  std::vector<ColumnRule> column_rules;
  // column.rules.pending, column.rules.not.inherited and key.republish.tables.
  std::vector<Pattern> pending_rules;
  std::vector<Pattern> uninheriting_columns;
  std::vector<Pattern> republished_tables;
  // Flags or a pipeline file describe the capture, so a mistyped or forgotten one stops the start.
  bool guards_capture = false;
  JsonStyle key;
  JsonStyle value;
  // A schema goes with each value: in its JSON, or in a registry.
  bool has_value_schema = true;
  // Keys are JSON with no schema, and pass no transform, so only their text matters.
  bool has_bare_keys = false;
  // What Debezium, and binwake 0.1, do with the same config.
  LossyForms debezium_lossy;
  // For `compare`: a record gets kCorrectionHeader if one of these forms would alter a value.
  LossyForms marked_forms;

  // The letters of the binlog's operations that give no record. A changed key is an update there.
  std::string skipped_operations = "t";
  // Without keys there are no tombstones either, and a changed key is a plain update.
  bool keys = true;
  bool tombstones = true;
  bool context_headers = true;
  bool schema_changes = true;
  bool transaction_metadata = false;
  bool skip_unchanged_updates = false;
};

}  // namespace binwake
