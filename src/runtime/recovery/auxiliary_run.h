#pragma once

#include "destination/kafka/kafka_sink.h"
#include "runtime/pipeline/encoding.h"
#include "runtime/recovery/field_visibility.h"
#include "runtime/recovery/plan.h"
#include "runtime/rewind/connector_stores.h"

namespace binwake::recovery {

// A copy of `state` with temporary stores. Its history is `history` without the snapshot notes, so
// a run on it takes no snapshot.
rewind::ConnectorStores make_scratch_stores(rewind::ConnectorStores state,
                                            state::HistoryStore& history);

// Stores `offset` without its snapshot progress.
void store_scratch_offset(const rewind::ConnectorStores& scratch, const Offset& offset);

// Auxiliary runs of the pipeline leave the connector's state unchanged. They throw Stopped if
// interrupted.

// `options` with everything turned off except reading rows and publishing them.
PipelineSpec auxiliary_spec(PipelineSpec options);

// A sink for the connector's records that stores no offset, and so uses no transactions.
std::unique_ptr<kafka::KafkaSink> open_plain_sink(const RecoveryContext& context,
                                                  kafka::AckedOffsets& acked_offsets);

// Runs the pipeline on scratch stores, and shows each record to `visit` in place of publishing it.
// `encoding` is as for `run_connector`.
using RecordVisitor = std::function<void(const RecordBatch&, const Record&)>;
void visit_records(const PipelineSpec& options, const rewind::ConnectorStores& scratch, Log& log,
                   const std::stop_token& stop, const RecordVisitor& visit,
                   const pipeline::Encoding* encoding = nullptr);

// Returns the number of records published. The follow-up work that the range needs is requested in
// the history of `state`, which is the connector's own.
uint64_t republish(const RecoveryContext& context, const rewind::ConnectorStores& state,
                   const Replay& replay, kafka::AckedOffsets& acked_offsets);

// `read_keys` visits the topic and key of each row in `tables`, and of each change since the plan's
// offset. It publishes nothing. `state` is the connector's own. Returns what the rules hide.
using KeyVisitor = std::function<void(const std::string& topic, std::string_view key,
                                      const avro::HeaderReader& headers)>;
FieldVisibility read_keys(const RecoveryContext& context, const rewind::ConnectorStores& state,
                          const Plan& plan, const std::vector<TableId>& tables,
                          const KeyVisitor& visit);

// Appends a request to the history, for an incremental snapshot that skips no table.
void request_snapshot(const rewind::ConnectorStores& state, const Position& position,
                      SnapshotJob job);

}  // namespace binwake::recovery
