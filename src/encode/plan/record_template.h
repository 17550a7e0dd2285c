#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "encode/debezium/connect_text.h"
#include "encode/debezium/record_transformer.h"

namespace binwake::plan {

using debezium::Arena;
using debezium::ConnectSchema;
using debezium::Datum;
using debezium::datum_of_json;
using debezium::Kind;
using debezium::kind_of;

// The input from which getters compute the current record.
struct EvalContext {
  // Null for a metadata record, which has `key` and `value` instead.
  const debezium::RowEvent* row = nullptr;
  Datum key;
  Datum value;
  Arena& arena;
  Buffer& scratch;
};

using Getter = std::function<Datum(EvalContext&)>;
// A mapper is never given a null.
using Mapper = std::function<Datum(const Datum&, Arena&)>;

// Expression node for a key, a value, a header or a field: its schema, and how to get its value. An
// open struct has a node for each field, which transforms can change.
struct Node {
  static Node constant(ConnectSchema schema, const Datum& datum);
  static Node text(std::string field, std::string_view text, bool is_optional = false);
  static Node of_fields(ConnectSchema schema, std::vector<Node> fields);

  [[nodiscard]] const std::string& name() const { return schema.field; }
  [[nodiscard]] Node named(std::string field) const;
  // These two need an open struct. Returns null if there is no such field.
  Node* find(std::string_view field);
  // Throws Error if the name is taken.
  void add(Node field);

  [[nodiscard]] ConnectSchema full_schema() const;
  [[nodiscard]] Getter full_getter() const;
  // Only for a constant.
  [[nodiscard]] Datum value() const;

  // A null reads as the schema's default, where the policy says so.
  [[nodiscard]] Node with_default(NullPolicy nulls) const;
  // A null stays null.
  [[nodiscard]] Node mapped(ConnectSchema to, Mapper mapper) const;

  // An open struct has its parts in `fields`, and no getter.
  ConnectSchema schema;
  std::vector<Node> fields;
  Getter get;
  // The getter needs no evaluation context.
  bool is_constant = false;
  // Only for an open struct.
  bool is_null = false;
  // Optional fast path to the value's JSON. For null it writes nothing, and returns false.
  std::function<bool(Buffer&, EvalContext&)> write_json;
  // Optional. Called before a default replaces a NULL from the source.
  std::function<void()> on_hidden_null;
};

// A record's key or value. Absent where it is null and has no schema.
using Part = std::optional<Node>;

// The symbolic record that transforms edit. It is built for one record, and then serves every
// record of the same table and operation for which its guards have the same results.
class RecordTemplate {
 public:
  struct Guard {
    Getter get;
    Datum result;
  };

  RecordTemplate(EvalContext& context, Log& log) : context_(context), log_(log) {}

  // Evaluates a scalar of the current record, and keeps the result as a guard. The datum lasts as
  // long as the template.
  Datum evaluate(const Node& node);
  Datum evaluate(const Getter& get);
  bool is_null(const Part& part);
  [[nodiscard]] const std::vector<Guard>& guards() const { return guards_; }

  // Expands a struct into a node for each field, and guards on whether it is null. Throws Error for
  // another type.
  Node& open(Node& node);
  // Like open(), but also throws for null.
  Node& require_struct(Part& part);
  // A struct's field, with its default for null if the policy says so. Throws Error if there is no
  // such field.
  Node field_of(Node& node, std::string_view name, NullPolicy policy);

  // Whether the value has the schema of a change event.
  [[nodiscard]] bool has_envelope() const;
  [[nodiscard]] Log& log() const { return log_; }

  std::string topic;
  Part key;
  Part value;
  // A header's name is its Node::name.
  std::vector<Node> headers;
  std::optional<Node> partition;
  std::optional<Node> epoch_millis;
  bool is_dropped = false;
  // For a transform that has no replace.null.with.default of its own.
  NullPolicy nulls = NullPolicy::kKeepInColumns;

 private:
  EvalContext& context_;
  Log& log_;
  std::vector<Guard> guards_;
};

// What most of Kafka's transforms do as they copy a struct: the struct becomes required, and a null
// field takes its default.
void rebuild(Node& node, NullPolicy nulls);
void fill_defaults(Node& node, NullPolicy nulls);

// Fills the template with Debezium's record for events like `event`. The plan has to outlive the
// template.
void fill_row_template(RecordTemplate& record, const debezium::TablePlan& plan,
                       const debezium::RowEvent& event, const FormatOptions& options);

}  // namespace binwake::plan
