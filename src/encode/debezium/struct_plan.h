#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "encode/debezium/mapping.h"
#include "engine/column_policy.h"

namespace binwake::debezium {

struct PlannedColumn : engine::PublishedColumn {
  bool is_in_key = false;
  // Its field is optional and has no default, since null may stand for a zero date or for a value
  // that is not known.
  bool is_made_optional = false;
  // An absent value is null, whatever rule the column has.
  bool may_be_unknown = false;
};

// All columns, with no rules.
std::vector<PlannedColumn> every_column_of(const Table& table);

// Compiled writer for a struct of a table's columns, as JSON or as datums. Constant text is
// rendered once. Threads may share it; the table and the log have to outlive it.
class StructPlan {
 public:
  StructPlan(const Table& table, std::span<const PlannedColumn> columns, const TypeModes& modes,
             const JsonStyle& style, Log& log);

  [[nodiscard]] const std::vector<ConnectSchema>& field_schemas() const { return schemas_; }
  [[nodiscard]] const LossyForms& lossy_forms() const { return lossy_; }
  [[nodiscard]] bool empty() const { return fields_.empty(); }

  // Throws ValueRefused for a value that has no exact form. If the config asks for a lossy form,
  // logs a warning the first time that a column loses something.
  void write(Buffer& out, Row row) const;
  // Writes both images of an update, with `between` between them. An unchanged field is encoded
  // once, and then copied.
  void write_both(Buffer& out, Row before, std::string_view between, Row after) const;
  // A quick check: it may return false for equal values.
  [[nodiscard]] bool is_unchanged(Row before, Row after) const;

  // `index` is a field's position in field_schemas().
  void write_value(Buffer& out, size_t index, Row row) const;
  // The datum points into the arena and into the row.
  Datum datum_of(size_t index, Row row, Arena& arena, Buffer& scratch) const;
  [[nodiscard]] size_t column_of(size_t index) const { return fields_[index].column; }
  // Whether a rule changes the value before its type's writer sees it. A date is truncated only
  // afterwards, as text.
  [[nodiscard]] bool is_rewritten(size_t index) const {
    return fields_[index].rewrite && !fields_[index].rewrite->stringify;
  }

 private:
  // How the column policy changes a field's values before they are written.
  struct Rewrite {
    engine::ValueRewriter rewriter;
    // The text that the rewriter gets in place of an absent value.
    std::string placeholder;
    // Debezium truncates any value that it has made a string, such as a timestamp or hex digits.
    // For such a column, `stringify` makes the rewriter's input, and Field::write writes text.
    std::optional<Writers> stringify;
  };

  struct Field {
    size_t column = 0;
    // A comma, the name and a colon.
    std::string prefix;
    Writers write;
    WriterOptions detail;
    // The substitute JSON for each kind of value that has no form. Empty if such a value is
    // refused.
    std::string for_null;
    std::string for_no_such_day;
    std::string for_time_outside_day;
    std::string for_absent;
    bool null_is_hidden = false;
    bool may_be_unknown = false;
    // Accessed atomically.
    mutable bool has_warned = false;
    // Null for a column that no rule changes.
    std::unique_ptr<Rewrite> rewrite;
  };

  void add_field(const PlannedColumn& planned, const Column& column, const TypeModes& modes,
                 const JsonStyle& style);
  void add_rules(const PlannedColumn& planned, const TypeModes& modes, const JsonStyle& style);
  void write_member(Buffer& out, const Field& field, const Value& value) const;
  void write_cell(Buffer& out, const Field& field, const Value& value) const;
  void write_rewritten(Buffer& out, const Field& field, const Value& value) const;
  Datum cell_datum(const Field& field, const Writers& write, const Value& value, Arena& arena,
                   Buffer& scratch) const;
  // The result lasts until this thread's next call.
  [[nodiscard]] Value rewritten(const Field& field, Value value) const;
  // These return the substitute JSON for a value, or throw if it is refused. The result is empty if
  // the writer has already written a lossy form.
  [[nodiscard]] std::string_view on_null(const Field& field) const;
  [[nodiscard]] std::string_view on_inexact(const Field& field, WriteResult written) const;
  [[nodiscard]] std::string_view on_absent(const Field& field) const;
  void warn(const Field& field, std::string_view loss) const;
  [[nodiscard]] std::string name_of(const Field& field) const;

  const Table& table_;
  Log& log_;
  bool omits_absent_;
  bool fails_conversion_;
  LossyForms lossy_;
  bool allows_unavailable_value_;
  std::vector<Field> fields_;
  std::vector<ConnectSchema> schemas_;
};

}  // namespace binwake::debezium
