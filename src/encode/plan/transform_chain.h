#pragma once

#include <map>
#include <memory>
#include <set>
#include <stop_token>

#include "encode/plan/record_template.h"

namespace binwake::plan {

// Wildcard for any ending of a topic's name.
constexpr char kTopicWildcard = '*';

struct Transform {
  // Throws Error, with a clause about the record.
  std::function<void(RecordTemplate&)> apply;
  // Set if the transform renames topics. A name that depends on rows ends in kTopicWildcard.
  std::function<std::string(const std::string&)> route;
  // Set if the transform masks or removes fields. Tells whether it hides a field of this name.
  std::function<bool(const std::string&)> hides;
  // Set if the transform adds a field to keys that tells their tables apart. Gives its name and its
  // text for the records of a topic, or an empty name.
  std::function<Header(const std::string&)> key_tag;
  // The fields that it adds to a value, and that are no part of the row. Each has the path of the
  // envelope's field that it copies, such as `op` or `source.pos`.
  std::map<std::string, std::string> added_fields;
  // It puts the row in the envelope's place.
  bool unwraps = false;
  bool is_outbox = false;
};

struct Predicate {
  std::function<bool(RecordTemplate&)> holds;
  // Set if the topic's name alone decides.
  std::function<bool(const std::string&)> holds_for_topic;
};

// Writes a key, a value or a header. For null it writes nothing, and returns false.
using PartWriter = std::function<bool(Buffer&, EvalContext&)>;

// The topic that a converter compiles for.
struct Target {
  const std::string& topic;
  Log& log;
  // A converter may have to wait for a registry.
  const std::stop_token& stop;
  // A converter adds here the headers that go with its part, wherever that is not null.
  std::vector<Header>& headers;
};

// Compiles a node into a writer of one format.
using Converter = std::function<PartWriter(const Node&, const Target&)>;

// A connector's transforms and converters.
struct TransformChain {
  struct Step {
    std::string alias;
    Transform transform;
    // Absent if the step applies to all records.
    std::optional<Predicate> predicate;
    bool negates = false;

    // Absent where more than the topic's name decides.
    [[nodiscard]] std::optional<bool> applies_to(const std::string& topic) const;
  };

  // Where the records of this topic may end up.
  [[nodiscard]] std::set<std::string> routes_of(const std::string& topic) const;
  [[nodiscard]] bool hides_values() const;
  [[nodiscard]] bool hides(const std::string& field) const;
  void apply(RecordTemplate& record) const;

  std::vector<Step> steps;
  Converter key;
  Converter value;
  Converter header;
  // See RecordTemplate::nulls.
  NullPolicy nulls = NullPolicy::kKeepInColumns;
  // A metadata record is dropped if it cannot be made.
  bool tolerates_errors = false;
  // The topics of the connector's own state, which no record may be routed to.
  std::set<std::string> reserved_topics;
};

// The transformer runs the chain once for each kind of record, not for each record. The chain, the
// options and the log have to outlive it.
std::unique_ptr<debezium::RecordTransformer> make_transformer(const TransformChain& chain,
                                                              const FormatOptions& options,
                                                              Log& log, std::stop_token stop);

}  // namespace binwake::plan
