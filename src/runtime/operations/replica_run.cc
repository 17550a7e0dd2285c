#include "runtime/operations/replica_run.h"

#include "base/text.h"
#include "engine/supervisor.h"
#include "runtime/operations/options.h"
#include "runtime/operations/replica_spec.h"
#include "runtime/pipeline/connector.h"

namespace binwake::operations {

std::unique_ptr<replica::Target> parse_target(const config::native::Pipeline& pipeline,
                                              bool lends_logins) {
  replica::TargetRequest request = target_request_of(pipeline, read_replica_spec(pipeline));
  request.lends_logins = lends_logins;
  return replica::parse_target(replica::registry(), request);
}

void run_replica(const config::native::Pipeline& pipeline, SourceOptions source,
                 replica::Target& target, Log& log, const std::stop_token& stop) {
  const replica::Spec& replica = target.spec();
  // The source and the destination share the selection's lineage.
  source.selection = replica.selection;
  source.selection.databases.exclude.push_back(Pattern::literal(replica.state_database, false));
  source.only_captured_table_ddl = true;
  source.spill_folder = spill_folder();
  source.snapshot.backfills_new_tables = true;
  source.snapshot.needs_exact_passes = true;
  const PipelineSpec spec{
      .name = replica.name, .source = source, .format = column_rules_of(pipeline, replica)};
  const auto attempt = [&](const std::function<void()>& on_start) {
    Clock clock;
    const auto destination = target.open_destination(source, clock, log, stop);
    pipeline::run_pipeline(spec, *destination, on_start, clock, log, stop);
    if (!stop.stop_requested()) {
      log.info("caught up, after {}", counted(destination->records_made(), "change"));
    }
  };
  supervise_replica(attempt, replica, *source.metrics, log, stop);
}

void supervise_replica(const ReplicaAttempt& attempt, const replica::Spec& spec,
                       ConnectorMetrics& metrics, Log& log, const std::stop_token& stop) {
  const engine::RestartPolicy policy{.next_step = "Going on from the stored position",
                                     .pause = Millis(1000),
                                     .pause_max = Millis(1000),
                                     .warning_period = Millis(10'000)};
  Clock clock;
  engine::Supervisor supervisor(policy, metrics, clock, log, stop);
  try {
    supervisor.run([&](auto /*failure*/) {
      // A link that a failed attempt has rolled back would otherwise count as stored.
      if (spec.selection.lineage) {
        *spec.selection.lineage = Lineage();
      }
      attempt([&] { supervisor.mark_started(); });
    });
  } catch (const Error& error) {
    // The position is committed with the rows, so an outage during a stop loses nothing.
    if (!stop.stop_requested() || error.recovery() != Recovery::kReconnect) {
      throw;
    }
  }
}

StoredConnector open_replica_state(replica::Target& target, SourceOptions source, Log& log,
                                   const std::stop_token& stop) {
  const std::shared_ptr<replica::StateClient> client = target.open_state(stop);
  return {{.name = target.spec().name,
           .topic_prefix = std::string(replica::kHistoryName),
           .offsets = client,
           .history = client},
          std::move(source),
          [client] { return client->is_apply_running(); },
          log,
          stop};
}

StoredConnector open_replica_state(const config::native::Pipeline& pipeline,
                                   replica::Target& target, Log& log, const std::stop_token& stop) {
  return open_replica_state(target, pipeline.source_options({.spill_folder = spill_folder()}), log,
                            stop);
}

}  // namespace binwake::operations
