#pragma once

#include "encode/avro/type.h"
#include "encode/plan/record_template.h"

namespace binwake::avro {

// Writes Connect values in the binary form of an Avro type. Fields are matched by name.
class Writer {
 public:
  // Throws Error, with a clause for a message, if the type cannot hold every value of the schema.
  Writer(const Type& type, const debezium::ConnectSchema& schema, NullPolicy nulls);

  void write(Buffer& out, const plan::Datum& datum) const;

  // Constant bytes, and then one value that is not constant. The last run has only bytes.
  struct Run {
    std::string bytes;
    plan::Getter get;
    const Writer* writer = nullptr;
  };
  // `node` has the writer's schema. The runs point into the writer.
  void add_runs(const plan::Node& node, std::vector<Run>& runs) const;

 private:
  // For a field that only the Avro type has.
  explicit Writer(const Type::Part& field);

  void take_type(const Type& type, const debezium::ConnectSchema& schema, NullPolicy nulls);
  void write_present(Buffer& out, const plan::Datum& datum) const;

  Type::Kind kind_ = Type::Kind::kNull;
  std::string field_;
  // See ConnectSchema::column.
  std::string column_;
  // The encoded branch index, in a union.
  std::string head_;
  std::optional<std::string> for_null_;
  // The index among the Connect struct's parts. Absent if `for_null_` is always written.
  std::optional<size_t> source_;
  std::vector<Writer> parts_;
};

// Writes one value as JsonConverter would without a schema. Throws Error for damaged bytes.
void append_as_json(Buffer& out, const Type& type, std::string_view bytes);

// Editor of an encoded record, which leaves the bytes of its other fields as they are. Throws Error
// for damaged bytes, and for a value that is no record.
class RecordEditor {
 public:
  // `type` is a record, or a union that has it. It has to outlive the editor.
  RecordEditor(const Type& type, std::string_view bytes);

  [[nodiscard]] std::vector<std::string> field_names() const;
  // Absent if there is no such field.
  [[nodiscard]] std::optional<RecordEditor> record_in(std::string_view field) const;
  // Both return false if the field's type cannot hold the value. A missing field counts as set.
  // `json` is null, a string or an integer.
  bool set(std::string_view field, std::string_view json);
  bool set(std::string_view field, const RecordEditor& record);
  [[nodiscard]] std::string bytes() const { return head_ + body(); }

 private:
  [[nodiscard]] std::string body() const;
  bool put(std::string_view field, const std::function<bool(const Type&)>& fits,
           std::string_view bytes);

  const Type* type_;
  // The encoded branch index, in a union.
  std::string head_;
  std::vector<std::string> fields_;
};

}  // namespace binwake::avro
