#include "commands/verify_topics/expected_records.h"

#include <algorithm>

#include "encode/debezium/connect_schema.h"
#include "encode/debezium/topics.h"
#include "runtime/pipeline/column_rules.h"
#include "source/stream/continuity.h"
#include "source/stream/definitions.h"
#include "source/stream/history_replay.h"
#include "state/stored_history.h"

namespace binwake::verify {
namespace {

PipelineSpec with_lineage(PipelineSpec spec) {
  spec.source.selection =
      pipeline::with_column_rules(spec.source.selection, spec.format, spec.encoding);
  return spec;
}

KeyBound find_upper_bound(mysql::Connection& connection, const snapshot::Chunk::Request& request) {
  const snapshot::TableQuery& query = *request.query;
  if (!query.key) {
    return {};
  }
  const auto rows = connection.query(query.bound_sql(request.lower, request.rows));
  KeyBound upper = rows.size() == 2 ? query.key->bound_of(rows[0]) : KeyBound();
  // The rest is then read in one pass.
  return upper == request.lower ? KeyBound() : upper;
}

}  // namespace

ExpectedRecords::ExpectedRecords(const PipelineSpec& connector, const pipeline::Encoding& encoding,
                                 state::HistoryStore& history, const Offset& offset, Log& log,
                                 const std::stop_token& stop)
    : spec_(with_lineage(connector)),
      silent_log_(log, ""),
      source_(spec_.source, silent_log_, stop),
      removal_policy_(spec_),
      transformer_(encoding.chain ? plan::make_transformer(*encoding.chain, spec_.format, log, stop)
                                  : nullptr),
      encoder_(spec_.format, selection(), forms_, context().clock, silent_log_, transformer_.get()),
      throttle_(context().clock, spec_.source.snapshot.rows_per_second) {
  silent_log_.set_level(Log::Level::kOff);
  pipeline::ColumnRules rules(context(), spec_.format);
  stream::HistoryReplay replay(context(), catalog_, offset.furthest());
  state::read_history(
      history, spec_.format.topic_prefix,
      [&](HistoryRecord record) {
        rules.restore(record);
        replay.add(std::move(record));
      },
      [&](const ColumnNote& note) {
        rules.restore(note);
        removal_policy_.restore(note);
      });
  if (pipeline::CaptureGuard* guard = rules.guard(); guard != nullptr && guard->has_other_salt()) {
    throw Error(
        "the topics were hashed with another salt, so every hash would differ. Put that salt in "
        "BINWAKE_MASK_SALT or mask-salt");
  }
  if (rules.is_active()) {
    mysql::Connection connection = context().connect();
    rules.require_valid(connection,
                        {offset, stream::find_gap(context(), connection, offset).has_value()});
  }
  visibility_.emplace(history, spec_);
}

// The server prints some definitions otherwise than their DDL had them, such as BOOLEAN.
TablePtr ExpectedRecords::read_definition(mysql::Connection& connection, const TableId& id) {
  const std::optional<std::string> statement = stream::read_create_table(context(), connection, id);
  if (!statement) {
    throw Error("it has left the source meanwhile");
  }
  const auto current =
      std::make_shared<const Table>(stream::parse_create_table(context(), id, *statement));
  const TablePtr known = catalog_.find(id);
  const auto is_alike = [](const Column& first, const Column& second) {
    return first.name == second.name && first.type == second.type;
  };
  return known && std::ranges::equal(known->columns, current->columns, is_alike) ? known : current;
}

void ExpectedRecords::read_rows(snapshot::ChunkReader& reader, const TablePtr& table,
                                const Visitor& visit) {
  snapshot::Chunk::Request request{.query = snapshot::TableQuery::prepare(
                                       context(), reader.connection(),
                                       {.kind = SnapshotKind::kIncremental}, table, false, nullptr),
                                   .rows = spec_.source.snapshot.chunk_rows};
  RecordBatch batch;
  const auto encode = [&](const snapshot::RowBlock& block, bool /*is_last*/) {
    context().throw_if_stopped();
    snapshot::ResultSetDecoder decoder(*table, request.query->columns, block.types);
    Cursor cells(block.cells.view());
    for (uint64_t i = 0; i < block.rows; ++i) {
      encoder_.row(batch, {.after = decoder.read(cells), .mark = SnapshotMark::kIncremental});
      visit(batch);
      batch.clear();
    }
  };
  encoder_.begin_rows(table, {});
  do {
    reader.open_view();
    const KeyBound upper = find_upper_bound(reader.connection(), request);
    reader.read_blocks(request, upper, throttle_, context().stop, encode);
    reader.close_view();
    request.lower = upper;
  } while (!request.lower.empty());
}

bool ExpectedRecords::hides(const Table& table, const std::string& field) const {
  if (visibility_->hides(debezium::topic_name_of(spec_.format, table.id), field)) {
    return true;
  }
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (debezium::adjusted_field_name(table.columns[i].name, spec_.format.types.field_names) ==
        field) {
      return selection().is_confidential(table, i);
    }
  }
  // It may be a hidden field under another name.
  return selection().is_hidden_field != nullptr;
}

}  // namespace binwake::verify
