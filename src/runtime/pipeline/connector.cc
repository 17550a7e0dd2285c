#include "runtime/pipeline/connector.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "destination/record_destination.h"
#include "encode/debezium/topics.h"
#include "engine/pipeline.h"
#include "runtime/pipeline/column_rules.h"
#include "source/mysql_source.h"

namespace binwake::pipeline {
namespace {

// The parts of one run that are restored from the stored state.
struct Parts {
  const PipelineSpec& spec;
  source::MysqlSource& source;
  engine::Pipeline& pipeline;
  engine::Destination& destination;
  ColumnRules& rules;
  // Set once the history has shown a table, for which an earlier run may have published rows.
  bool& has_run_before;
  // Null until the destination is open, and if it keeps no state.
  engine::StateStore*& store;
};

// Without `replay`, it takes only what the history says of columns and their rules.
void restore_history(const Parts& parts, engine::StateStore& store, stream::HistoryReplay* replay) {
  const auto take_record = [&](HistoryRecord record) {
    parts.has_run_before |= !record.table_changes.empty();
    parts.rules.restore(record);
    parts.destination.restore(record);
    if (replay == nullptr) {
      return;
    }
    if (record.role == HistoryRole::kNote) {
      parts.source.restore(record.note);
    } else if (record.role == HistoryRole::kSkip) {
      parts.pipeline.skips().restore(record.skip);
    } else {
      replay->add(std::move(record));
    }
  };
  store.read_history(take_record, [&](const ColumnNote& note) {
    parts.rules.restore(note);
    parts.destination.restore_note(note);
  });
}

// For a start that makes its definitions anew. Only column rules need the rest to be undamaged.
void restore_without_definitions(const Parts& parts, engine::StateStore& store, Log& log) {
  try {
    restore_history(parts, store, nullptr);
  } catch (const DeliveryError&) {
    throw;
  } catch (const Error& error) {
    if (parts.rules.is_active()) {
      throw;
    }
    log.info("the history is read only up to a damaged record: {}", error.message());
  }
  for (const SnapshotNote& note : store.read_jobs()) {
    parts.source.restore(note);
  }
}

void require_whole_history(const PipelineSpec& spec, const engine::StateStore& store,
                           const stream::HistoryReplay& replay) {
  if (const auto command = replay.interrupted_command()) {
    throw Error("binwake {} was interrupted, so the history may not fit the offset. Run it again",
                *command);
  }
  const auto* plan = std::get_if<FromSnapshot>(&spec.source.start);
  if (!replay.has_any() && (plan == nullptr || !plan->rebuilds_history)) {
    throw store.missing_history();
  }
}

std::optional<engine::Checkpoint> restore_state(const Parts& parts, engine::StateStore& store,
                                                Log& log) {
  std::optional<engine::Checkpoint> checkpoint = store.load_checkpoint();
  if (!checkpoint) {
    restore_without_definitions(parts, store, log);
    return std::nullopt;
  }
  if (checkpoint->inherited_job) {
    store.append_jobs(notes_of(*checkpoint->inherited_job), checkpoint->offset.resume);
  }
  parts.source.resume_from(checkpoint->offset);
  if (parts.spec.is_history_private && !checkpoint->is_binwakes) {
    restore_without_definitions(parts, store, log);
    parts.source.mark_history_missing();
    return checkpoint;
  }
  stream::HistoryReplay& replay = parts.source.history_replay();
  restore_history(parts, store, &replay);
  require_whole_history(parts.spec, store, replay);
  if (checkpoint->is_binwakes && !replay.has_any()) {
    parts.rules.on_history_lost();
  }
  return checkpoint;
}

void warn_of_clear_values(const Parts& parts, const CaptureGuard& guard) {
  for (const auto& [id, columns] : guard.newly_hidden_columns()) {
    parts.source.context().log.warn(
        "topic {} may still have clear values of {}, which the last run did not hide. To purge "
        "them, stop the pipeline, delete the topic, and run binwake recover with the same flags",
        debezium::topic_name_of(parts.spec.format, id),
        join(std::vector(columns.begin(), columns.end()), ", "));
  }
}

void check_rules(const Parts& parts, mysql::Connection& connection,
                 const std::optional<Offset>& offset, bool has_gap) {
  if (const auto note = parts.rules.require_valid(connection, {offset, has_gap})) {
    parts.pipeline.add_note(*note);
  }
  if (CaptureGuard* guard = parts.rules.guard(); guard != nullptr && parts.store != nullptr) {
    // Only Kafka limits a record's size. A recovery's own runs do not republish.
    if (parts.spec.record_bytes_max != SIZE_MAX && parts.spec.republishes) {
      warn_of_clear_values(parts, *guard);
    }
    if (const auto note = guard->take_note()) {
      parts.pipeline.add_note(*note);
    }
  }
}

// The last step of a start that has passed every check.
std::vector<SnapshotJob> plan_first_jobs(const Parts& parts, const ddl::Catalog& catalog) {
  std::vector<SnapshotJob> jobs = parts.destination.plan_snapshots(catalog.tables());
  if (const CaptureGuard* guard = parts.rules.guard()) {
    // A replica would otherwise store a new mask only at the next DDL.
    parts.pipeline.store_column_notes();
    if (auto job = guard->republishing_job(); job && parts.spec.republishes) {
      jobs.push_back(std::move(*job));
    }
  }
  return jobs;
}

source::MysqlSource::Hooks hooks_for(const Parts& parts) {
  return {
      .check_server = std::bind_front(check_rules, parts),
      .on_gap = [parts](const ddl::Catalog& catalog) { parts.rules.restore(catalog); },
      .on_foreign_log =
          [parts](mysql::Connection& connection, const Offset& offset) {
            if (const CaptureGuard* guard = parts.rules.guard()) {
              guard->require_same_server(connection, offset);
            }
          },
      .on_snapshot = std::bind_front(&ColumnRules::follow_until, &parts.rules),
      .on_lost_changes =
          [parts](const ddl::Catalog& catalog, bool had_offset) {
            if (had_offset || parts.has_run_before) {
              parts.destination.on_gap(catalog.tables());
            }
          },
      .check_tables =
          [parts](const ddl::Catalog& catalog) {
            parts.destination.check_tables(catalog.tables());
          },
      .plan_jobs = std::bind_front(plan_first_jobs, parts),
  };
}

// Two cores are left for the source's thread and for the clients of the servers.
size_t worker_count() {
  constexpr size_t kDefaultMax = 4;
  const std::string given = environment_variable("BINWAKE_WORKERS");
  if (given.empty()) {
    return std::clamp<size_t>(std::thread::hardware_concurrency(), 2, kDefaultMax + 2) - 2;
  }
  const std::optional<size_t> count = parse_number<size_t>(given);
  if (!count || *count > engine::kWorkersMax) {
    throw UsageError(
        "the variable BINWAKE_WORKERS takes a number from 0 to {}. Correct or unset it",
        engine::kWorkersMax);
  }
  return *count;
}

}  // namespace

void run_pipeline(const PipelineSpec& spec, engine::Destination& destination,
                  const std::function<void()>& on_open, Clock& clock, Log& log,
                  const std::stop_token& stop) {
  engine::Pipeline pipeline(spec, destination, log, stop);
  pipeline.start_workers(worker_count(), clock);
  source::MysqlSource source(spec.source, pipeline, clock, log, stop);
  ColumnRules rules(source.context(), spec.format);
  bool has_run_before = false;
  engine::StateStore* store = nullptr;
  const Parts parts{spec, source, pipeline, destination, rules, has_run_before, store};
  source.set_hooks(hooks_for(parts));
  source::HeartbeatQuery heartbeat_query(spec.heartbeat_query, source.endpoint(), log, stop);
  pipeline.set_heartbeat_query([&] { heartbeat_query.run(); });
  try {
    source.connect();
    store = pipeline.open();
    on_open();
    destination.start(store != nullptr ? restore_state(parts, *store, log) : std::nullopt);
  } catch (const Stopped&) {
    return;
  }
  pipeline.run([&] { source.run(); });
}

void run_connector(const PipelineSpec& given,
                   const std::function<destination::Outputs()>& open_outputs, Clock& clock,
                   Log& log, const std::stop_token& stop, const Encoding* encoding) {
  PipelineSpec spec = given;
  if (!spec.source.selection.lineage) {
    spec.source.selection = with_column_rules(given.source.selection, given.format, given.encoding);
  }
  destination::RecordDestination records(
      spec, (encoding != nullptr ? *encoding : build_encoding(spec)).chain, open_outputs, clock,
      log, stop);
  run_pipeline(spec, records, [] {}, clock, log, stop);
}

}  // namespace binwake::pipeline
