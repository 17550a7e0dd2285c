#include "commands/compare/comparison.h"

#include "commands/compare/matcher.h"
#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/topics.h"
#include "model/topic_name.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/recovery/auxiliary_run.h"
#include "runtime/recovery/field_visibility.h"
#include "source/ddl/parser.h"
#include "source/locate/server_archive.h"
#include "state/stored_history.h"

namespace binwake::compare {
namespace {

constexpr int64_t kHourMillis = 3'600'000;

struct HistorySummary {
  // Has an entry for each of the connector's topics.
  ColumnsByTopic columns;
  // The position of the last snapshot. Nothing before it was streamed.
  std::optional<Position> start;
};

HistorySummary summarize_history(state::HistoryStore& history, const FormatOptions& format) {
  HistorySummary summary;
  summary.columns[format.topic_prefix];
  summary.columns[legal_topic_name(format.transaction_topic)];
  state::read_history(history, format.topic_prefix, [&](const HistoryRecord& record) {
    if (record.starts_snapshot()) {
      summary.start = record.position;
    }
    if (record.has_only_ddl) {
      const auto statement = ddl::parse_statement(record.ddl, {.database = record.database});
      for (const TableId& id : statement.defined_tables()) {
        summary.columns[debezium::topic_name_of(format, id)];
      }
    }
    for (const TableChange& change : record.table_changes) {
      auto& columns = summary.columns[debezium::topic_name_of(format, change.id)];
      for (const Column& column : change.table ? change.table->columns : std::vector<Column>()) {
        columns[column.name] = column;
      }
    }
  });
  return summary;
}

Position read_stored_position(const rewind::ConnectorStores& state) {
  const auto offset = rewind::CurrentOffset::load(state);
  if (!offset.stored || offset.stored->offset.snapshot_unfinished) {
    throw Error(
        "connector {} has no offset past its snapshot in {}. Check the config, or wait until "
        "Debezium streams and has stored one (offset.flush.interval.ms)",
        state.name, state.offsets->place());
  }
  return offset.stored->offset.resume;
}

locate::Located find_start(const Request& request, const HistorySummary& history, Log& log,
                           const std::stop_token& stop) {
  locate::ServerLog server(request.connector.source, log, stop);
  locate::Located start;
  try {
    const locate::Time hour_ago{(Clock().epoch_millis() - kHourMillis) * 1000};
    start = server.locator.locate(request.from.value_or(hour_ago));
  } catch (const locate::NotInLog&) {
    if (request.from) {
      throw;
    }
    start = server.locator.locate(locate::Earliest());
  }
  if (history.start && !start.position.has_reached(*history.start)) {
    log.info("starting at the connector's snapshot, since it has streamed nothing before that");
    return server.locator.locate_stored(*history.start);
  }
  return start;
}

// Encodes with Debezium's lossy forms, so that no value stops the run and the rest of each record
// can be compared. A header marks the records that binwake would write differently.
PipelineSpec comparison_spec(const PipelineSpec& connector) {
  PipelineSpec options = recovery::auxiliary_spec(connector);
  const LossyForms corrected =
      debezium::without(options.format.debezium_lossy, options.format.types.lossy);
  options.format = debezium::with_forms(options.format, corrected);
  options.format.marked_forms = corrected;
  options.format.republished_tables = {Pattern(".*")};
  options.source.selection = pipeline::with_column_rules(options.source.selection, options.format);
  options.record_bytes_max = SIZE_MAX;
  options.source.start = FromNow();
  options.source.until_caught_up = true;

  // Debezium publishes only what the log holds, and since 2.0 no TRUNCATE by default.
  options.source.cascades = {};
  options.source.snapshot.backfills_new_tables = false;
  options.source.snapshot.defer_follow_up = [](const SnapshotJob& /*job*/) {};
  options.removed_rows = RemovedRows::kUnfollowed;
  if (!options.has_truncate_setting && options.format.types.release != Release::k19) {
    options.format.skipped_operations = "t";
  }
  return options;
}

// Debezium's records may hold a masked or excluded value in clear text.
void hide_examples(Tally& tally, const recovery::FieldVisibility& visibility,
                   const FormatOptions& format) {
  for (Example& example : tally.examples) {
    const bool has_rows = example.topic != format.topic_prefix &&
                          example.topic != legal_topic_name(format.transaction_topic);
    if (has_rows && !example.theirs.empty() && visibility.hides_any(example.topic)) {
      example.theirs = "<hidden>";
    }
  }
}

}  // namespace

Outcome compare_with_topics(const Request& request, Log& log, const std::stop_token& stop) {
  // Read the offset, then the topics' ends, then the history. The topics then hold all records
  // before the offset, and the history and the log cover all records in the topics.
  const Position stored = read_stored_position(request.state);
  const pipeline::Encoding encoding = pipeline::build_encoding(request.connector);
  const RecordNormalizer normalizer{encoding.key_registry, encoding.value_registry, {log, stop}};
  for (const auto& registry : {encoding.key_registry, encoding.value_registry}) {
    if (registry) {
      registry->stop_writing();
    }
  }
  PublishedRecords published(request.consumer, normalizer, log, stop);
  published.capture_end_offsets(request.state.topic_prefix);
  const rewind::ConnectorStores scratch =
      recovery::make_scratch_stores(request.state, *request.state.history);
  const HistorySummary history = summarize_history(*scratch.history, request.connector.format);
  if (history.columns.size() <= 2) {
    throw Error(
        "{} defines no table, so the log cannot be read as Debezium read it. Check the config",
        request.state.history->place());
  }

  const locate::Located start = find_start(request, history, log, stop);
  Outcome outcome{.from = start.position};
  if (!start.next) {
    return outcome;
  }
  std::set<std::string> topics;
  for (const auto& [name, columns] : history.columns) {
    topics.insert(name);
  }
  // Record timestamps come from the worker's clock, which may be behind the source's.
  const int64_t millis = std::min(start.next->epoch_micros / 1000, Clock().epoch_millis());
  outcome.snapshot_records = published.read(topics, start.position, millis - kHourMillis);

  const PipelineSpec options = comparison_spec(request.connector);
  recovery::store_scratch_offset(scratch, {start.position});
  Matcher matcher(published, normalizer, history.columns, stored, outcome);
  recovery::visit_records(options, scratch, log, stop, std::bind_front(&Matcher::add, &matcher),
                          &encoding);
  matcher.finish();
  const recovery::FieldVisibility visibility(*scratch.history, options);
  for (Tally& tally : outcome.faults) {
    hide_examples(tally, visibility, options.format);
  }
  for (auto& [cause, tally] : outcome.departures) {
    hide_examples(tally, visibility, options.format);
  }
  return outcome;
}

}  // namespace binwake::compare
