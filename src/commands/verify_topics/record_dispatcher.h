#pragma once

#include "commands/verify_topics/compared_table.h"
#include "destination/reconcile/record_parser.h"
#include "model/record.h"
#include "net/kafka/topic_scan.h"

namespace binwake::verify {

// Dispatcher of records to the matchers of their tables. A table whose records cannot be told from
// another's gets a failure.
class RecordDispatcher {
 public:
  RecordDispatcher(reconcile::RecordParser& parser, const FormatOptions& format,
                   const ComparedTables& tables);

  [[nodiscard]] std::set<std::string> topics() const;
  void publish(const std::string& topic, const kafka::TopicScan::Item& record);
  // For the records that the connector would make of the table's rows. Throws Error if they
  // cannot be replayed.
  void expect(ComparedTable& table, const RecordBatch& batch);

 private:
  using Bytes = reconcile::RecordParser::Bytes;

  struct Owned {
    ComparedTable* table = nullptr;
    reconcile::ParsedValue value;
  };

  Owned find_owner(const std::string& topic, Bytes key, Bytes value,
                   const reconcile::RecordParser::HeaderReader& headers);
  RowMatcher::Fields row_of(reconcile::ParsedValue& value) const;
  void remove_other_readings(ComparedTable& table, const avro::Framed& key,
                             const RecordPlace& place);

  reconcile::RecordParser& parser_;
  // The schemas that each table's keys have named in their headers so far.
  std::map<TableId, std::set<int64_t>> key_schema_ids_;
  std::map<std::string, ComparedTables> tables_by_topic_;
  // What stands in JSON for a value that the row image has left out: as text, and as bytes.
  std::set<std::string, std::less<>> placeholders_;
};

}  // namespace binwake::verify
