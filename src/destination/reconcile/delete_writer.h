#pragma once

#include "destination/reconcile/hidden_fields.h"
#include "destination/reconcile/record_forms.h"
#include "destination/reconcile/record_parser.h"
#include "net/kafka/consumer.h"

namespace binwake::reconcile {

// Writer of deletes for one table's stale keys. It makes each from the key's last record, in that
// record's own format and schema, since the row is gone.
class DeleteWriter {
 public:
  // `cause` is the value of kDerivedHeader. The parser and the options have to outlive the writer.
  DeleteWriter(RecordParser& parser, const FormatOptions& format, TableRoute route,
               RecordForms forms, HiddenFields hidden, std::string_view cause)
      : parser_(parser),
        format_(format),
        route_(std::move(route)),
        forms_(std::move(forms)),
        hidden_(std::move(hidden)),
        cause_(cause) {}

  // Returns false, and writes nothing, if the key may show a hidden value.
  bool write(RecordBatch& batch, const Topic& topic, const kafka::Message& last,
             const debezium::DeleteFields& fields);

 private:
  [[nodiscard]] bool shows_hidden_value(const std::string& key) const;
  // Absent where only a tombstone can follow the record.
  std::optional<std::string> value_of(const kafka::Message& last, const avro::HeaderReader& headers,
                                      const std::string& key, const debezium::DeleteFields& fields);
  [[nodiscard]] debezium::FieldTexts marks_of(const debezium::DeleteFields& fields) const;

  RecordParser& parser_;
  const FormatOptions& format_;
  TableRoute route_;
  RecordForms forms_;
  HiddenFields hidden_;
  std::string_view cause_;
};

// For a key that `write` has refused.
void warn_of_hidden_key(Log& log, const std::string& topic);

}  // namespace binwake::reconcile
