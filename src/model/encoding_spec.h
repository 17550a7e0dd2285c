#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/format_options.h"

namespace binwake {

// A transform or a predicate. The setting `type` is its class, and encode/transforms knows each
// class's other settings. Values are trimmed, and may be empty.
struct PluginSpec {
  std::string alias;
  std::map<std::string, std::string> settings;
};

// A schema registry, and how to use it.
struct RegistryOptions {
  enum class Api : uint8_t { kConfluent, kApicurio2, kApicurio3 };

  // Tried in turn. No URL holds a password.
  std::vector<std::string> urls;
  // `user:password`, or empty. An Authorization in `headers` overrides it.
  std::string login;
  std::map<std::string, std::string> headers;
  // PEM files, which last as long as `files`.
  std::string authorities;
  std::string identity;
  std::vector<std::shared_ptr<void>> files;
  Millis connect_timeout{5000};
  Millis read_timeout{5000};

  bool registers = true;
  // Applies only if `registers` is false.
  bool uses_latest = false;
  bool normalizes = false;

  Api api = Api::kConfluent;
  // Only for Apicurio, where a subject is an artifact in a group, and each version has two ids:
  // its own `globalId`, and the `contentId` of its text.
  std::string group = "default";
  bool uses_content_ids = false;
};

struct AvroOptions {
  enum class Subject : uint8_t { kTopicAndPart, kRecord, kTopicAndRecord, kTopic };

  RegistryOptions registry;
  bool is_key = false;
  Subject subject = Subject::kTopicAndPart;
  bool with_connect_attributes = true;
  // Confluent's converter registers a union with null for an optional struct. Apicurio's does not.
  bool keeps_root_optional = true;
  // Confluent's converter writes a key or a value of the type `bytes` with no length prefix.
  // Apicurio's writes the prefix.
  bool writes_bare_bytes = true;
  // The schema's id goes in a header, or else in this many bytes after a zero byte.
  bool has_id_in_header = false;
  size_t id_bytes = 4;
};

// The format of a record's key, value or headers.
struct ConverterSpec {
  enum class Kind : uint8_t { kJson, kApicurioJson, kAvro, kString, kBytes };

  Kind kind = Kind::kJson;
  // The style of the JSON output. For Avro, the style of the equivalent JSON.
  JsonStyle style;
  // For kAvro. kApicurioJson uses only its registry and its subjects.
  AvroOptions avro;
  // Only for kBytes: at most one converter, for all that is not bytes.
  std::vector<ConverterSpec> delegate;
};

// A connector's transforms and converters. runtime/pipeline/encoding.h compiles them.
struct EncodingSpec {
  std::vector<PluginSpec> transforms;
  std::vector<PluginSpec> predicates;
  ConverterSpec key;
  ConverterSpec value;
  // Absent for Connect's SimpleHeaderConverter.
  std::optional<ConverterSpec> header;
  // Output that is not JSON is quoted, so that it fits in a JSON line.
  bool as_lines = false;
  // A metadata record is dropped if it cannot be made.
  bool tolerates_errors = false;
  // The topics of the connector's own state, which no record may be routed to.
  std::set<std::string> reserved_topics;

  // Whether the records are Debezium's JSON, untransformed.
  [[nodiscard]] bool is_plain() const {
    using enum ConverterSpec::Kind;
    return transforms.empty() && !header && key.kind == kJson && value.kind == kJson;
  }
};

}  // namespace binwake
