#pragma once

#include "destination/reconcile/removal_policy.h"
#include "encode/debezium/encoder.h"
#include "runtime/pipeline/encoding.h"
#include "runtime/recovery/field_visibility.h"
#include "source/snapshot/chunk_reader.h"

namespace binwake::verify {

// Reader of the records that a connector would publish for its tables' present rows. It has the
// connector's own definitions, column rules and encoder. Unlike a snapshot it needs no point in the
// log, so it takes no lock and never waits for writers.
class ExpectedRecords {
 public:
  using Visitor = std::function<void(const RecordBatch&)>;

  // `history` has to reach `offset`. `encoding` has to outlive the reader.
  ExpectedRecords(const PipelineSpec& connector, const pipeline::Encoding& encoding,
                  state::HistoryStore& history, const Offset& offset, Log& log,
                  const std::stop_token& stop);

  [[nodiscard]] const stream::Context& context() const { return source_.context(); }
  // These two throw Error if the table cannot be read.
  TablePtr read_definition(mysql::Connection& connection, const TableId& id);
  void read_rows(snapshot::ChunkReader& reader, const TablePtr& table, const Visitor& visit);

  // With the lineage by which the column rules follow DDL.
  [[nodiscard]] const Selection& selection() const { return spec_.source.selection; }
  // Whether a record of the table, however old, may have a hidden value in this field.
  [[nodiscard]] bool hides(const Table& table, const std::string& field) const;
  [[nodiscard]] const reconcile::RemovalPolicy& removal_policy() const { return removal_policy_; }

 private:
  PipelineSpec spec_;
  // The warnings of the rules and of the encoder are the connector's to give.
  Log silent_log_;
  stream::StandaloneContext source_;
  ddl::Catalog catalog_;
  reconcile::RemovalPolicy removal_policy_;
  std::optional<recovery::FieldVisibility> visibility_;
  debezium::PublishedForms forms_;
  std::unique_ptr<debezium::RecordTransformer> transformer_;
  debezium::Encoder encoder_;
  snapshot::Throttle throttle_;
};

}  // namespace binwake::verify
