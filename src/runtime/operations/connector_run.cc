#include "runtime/operations/connector_run.h"

#include <unistd.h>

#include "destination/kafka/kafka_sink.h"
#include "destination/sink.h"
#include "engine/supervisor.h"
#include "model/setting_ids.h"
#include "net/kafka/client.h"
#include "net/kafka/worker_status.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/operations/recovery_session.h"
#include "runtime/operations/signal_file.h"
#include "runtime/operations/stores.h"
#include "runtime/pipeline/connector.h"
#include "runtime/recovery/cluster_probes.h"
#include "runtime/recovery/loss_detector.h"
#include "state/connect/cluster_connector.h"
#include "state/kafka/signal_topic.h"
#include "state/kafka/stores.h"
#include "state/offset_lease.h"
#include "state/ownership.h"
#include "state/sqlite_store.h"
#include "state/stored_state.h"

namespace binwake::operations {
namespace {

// The offset store of one run. The offset is read once, at construction, and each write goes
// through the lease and the loss detector, if there are any, and then to the metrics.
class RunOffsets : public state::OffsetStore {
 public:
  struct Parts {
    std::shared_ptr<state::OffsetStore> store;
    std::unique_ptr<state::OffsetLease> lease;
    recovery::LossDetector* loss_detector = nullptr;
    std::shared_ptr<ConnectorMetrics> metrics;
  };

  RunOffsets(Parts parts, const std::string& key) : parts_(std::move(parts)) {
    remember(parts_.lease ? parts_.lease->offset() : parts_.store->load_offset(key), false);
  }

  std::optional<std::string> load_offset(const std::string& /*key*/) override { return offset_; }

  void store_offset(const std::string& key, const std::string& value) override {
    const auto store = [&] {
      if (parts_.lease) {
        parts_.lease->write(value);
      } else {
        parts_.store->store_offset(key, value);
      }
    };
    if (parts_.loss_detector != nullptr) {
      parts_.loss_detector->checkpoint(value, store);
    } else {
      store();
    }
    remember(value, true);
  }

  void erase_offset(const std::string& key) override {
    parts_.lease.reset();
    parts_.store->erase_offset(key);
    remember(std::nullopt, false);
  }

  [[nodiscard]] std::string place() const override { return parts_.store->place(); }

 private:
  void remember(std::optional<std::string> offset, bool is_checkpoint) {
    offset_ = std::move(offset);
    parts_.metrics->record_offset(offset_, is_checkpoint);
  }

  Parts parts_;
  std::optional<std::string> offset_;
};

void require_no_marked_loss(const PipelineSpec& connector, state::HistoryStore& history) {
  if (const auto worker = find_marked_loss(history, connector.format.topic_prefix)) {
    throw Error(
        "Kafka has lost records of connector {}, as the worker {} has noticed, and only its local "
        "copy can repair that. Stop the connector, and run binwake recover on that machine. Or "
        "take a new snapshot after {}, or run binwake recover --accept anywhere",
        connector.name, *worker, setting::kNewSnapshot);
  }
}

// Connect only. Two programs would publish each change twice, out of order, and undo each other's
// offsets.
void require_stopped_on_connect(const config::ConnectorConfig& config, Log& log,
                                const std::stop_token& stop) {
  const kafka::WorkerOptions& workers = config.kafka->workers;
  kafka::WorkerStatus status;
  try {
    status = kafka::read_worker_status(workers, config.pipeline.name, log, stop);
  } catch (const kafka::Unreachable&) {
    throw;
  } catch (const DeliveryError& error) {
    log.warn("cannot tell whether Kafka Connect still runs this connector: {}", error.message());
  }
  if (!connect::Status::of_records(status.connector, status.task).is_active()) {
    if (!status.has_status_topic && status.workers.value_or(0) > 0) {
      log.warn(
          "Kafka Connect has workers, and no status.storage.topic tells whether they run this "
          "connector");
    }
  } else if (status.workers == 0) {
    log.warn(
        "Kafka Connect has no workers now, but will run this connector again when one starts. Stop "
        "or delete the connector there before that");
  } else {
    throw Error(
        "connector {0} still runs on {2}, says the topic {1}. Stop it there with PUT "
        "/connectors/{0}/stop, or delete it; to pause is not enough. If that cluster is gone, give "
        "--set status.storage.topic=. binwake compare is the trial beside Debezium",
        config.pipeline.name, workers.status_topic, status.workers_name());
  }
}

// A loss of the history itself stops the connector on any worker.
void share_loss_with_cluster(const config::ConnectorConfig& config, const RunContext& run_context,
                             const kafka::LostPartitions& lost, Log& log) {
  const std::optional<kafka::StateTopicOptions>& topic = config.kafka->state.history;
  if (!topic || recovery::topics_of(lost).contains(topic->name)) {
    return;
  }
  try {
    kafka::HistoryTopic history(*topic, log, {});
    mark_loss(history, config.pipeline.format.topic_prefix, run_context.worker_id);
  } catch (const Error& error) {
    log.warn("other workers will not know of this loss: {}", error.message());
  }
}

// Starting a producer fences the other instance, even if that is the owner. So `verify`, which
// throws unless this instance is the owner, runs both before and after.
void fence_if_owner(kafka::KafkaSink& sink, const std::stop_token& stop,
                    const std::function<void()>& verify) {
  verify();
  sink.start_transactions(stop);
  verify();
}

// Throws UsageError if there is no state folder.
std::filesystem::path local_path(const std::string& state_folder, const PipelineSpec& connector,
                                 bool is_for_kafka, std::string_view ending) {
  const uint32_t prefix = kafka::checksum_of(connector.format.topic_prefix);
  return state_file(state_folder, connector.name, is_for_kafka)
      .replace_extension(fmt::format(".{:08x}.{}", prefix, ending));
}

// Empty if there is no state folder that can be written.
std::string cascade_folder(const config::ConnectorConfig& config, const std::string& state_folder) {
  try {
    const std::filesystem::path folder =
        local_path(state_folder, config.pipeline, config.kafka.has_value(), "cascades");
    std::filesystem::path existing = std::filesystem::absolute(folder);
    while (access(existing.c_str(), F_OK) != 0 && existing.has_relative_path()) {
      existing = existing.parent_path();
    }
    return access(existing.c_str(), W_OK | X_OK) == 0 ? folder.string() : "";
  } catch (const UsageError&) {
    return "";
  }
}

// Without a `loss_detector`, nothing watches for a loss in Kafka.
destination::Outputs open_destination(const config::ConnectorConfig& config,
                                      const RunContext& run_context,
                                      recovery::LossDetector* loss_detector,
                                      state::Ownership& ownership, Clock& clock, Log& log,
                                      const std::stop_token& stop) {
  destination::Outputs destination;
  Stores stores;
  kafka::KafkaSink* transactional = nullptr;
  if (config.kafka) {
    const config::KafkaSettings settings =
        loss_detector != nullptr ? loss_detector->watched_settings() : *config.kafka;
    auto sink = std::make_unique<kafka::KafkaSink>(settings.sink, log, stop);
    transactional = settings.sink.transactions ? sink.get() : nullptr;
    destination.sink = std::move(sink);
    destination.topics = std::make_shared<reconcile::TopicAccess>(
        reconcile::TopicAccess{settings.reader, settings.sink.creation});
    stores = open_topics(settings.state, true, log, stop, transactional);
  } else {
    destination.sink = std::make_unique<destination::LineSink>(
        STDOUT_FILENO, destination::LineSink::Shape::kRecord, run_context.output);
  }
  // A local store has a lock instead.
  const bool needs_lease = stores.offsets && config.pipeline.keeps_lease;
  if (!stores.is_complete()) {
    stores = stores.with_local_fallback(
        state_file(run_context.state_folder, config.pipeline.name, config.kafka.has_value()),
        state::SqliteStore::Use::kOwn);
  }
  if (transactional != nullptr) {
    const auto start = [&run_context, &ownership, history = stores.history, transactional, stop] {
      fence_if_owner(*transactional, stop, [&] {
        if (run_context.is_on_cluster()) {
          run_context.verify_assignment(stop);
        }
        ownership.verify(*history);
      });
    };
    start();
    if (run_context.is_on_cluster() && config.kafka->state.history) {
      transactional->close_when_idle(start);
    }
    stores.history = ownership.begin_epoch(stores.history);
  }
  if (loss_detector != nullptr && run_context.is_on_cluster()) {
    require_no_marked_loss(config.pipeline, *stores.history);
  }
  destination.history = stores.history;
  if (config.signals.topic) {
    destination.signals.push_back(
        std::make_unique<kafka::SignalTopic>(*config.signals.topic, log, stop));
  }
  if (config.signals.file) {
    destination.signals.push_back(std::make_unique<SignalFile>(*config.signals.file, log));
  }

  const std::string key =
      state::offset_key(config.pipeline.name, config.pipeline.format.topic_prefix);
  RunOffsets::Parts parts{stores.offsets, nullptr, loss_detector, run_context.observer.metrics};
  if (needs_lease) {
    parts.lease =
        std::make_unique<state::OffsetLease>(*stores.offsets, key, clock, transactional == nullptr);
  }
  destination.offsets = std::make_shared<RunOffsets>(std::move(parts), key);
  if (config.kafka && !config.kafka->state.files.offsets.empty()) {
    const std::string& file = config.kafka->state.files.offsets;
    if (stores.offsets->place() != file) {
      log.warn(
          "{} has an offset, so {} is neither read nor written. To move the offset there, run "
          "binwake offsets reset and then undo; to take the file's, remove the former",
          stores.offsets->place(), file);
    }
  }
  if (loss_detector != nullptr) {
    loss_detector->begin(destination.offsets->load_offset(key), *stores.history);
  }
  destination.sink = run_context.observer.watch(std::move(destination.sink));
  return destination;
}

}  // namespace

rewind::ConnectorStores fence_to_move(const config::KafkaSettings& kafka,
                                      rewind::ConnectorStores state, Log& log,
                                      const std::stop_token& stop) {
  struct Writer {
    std::unique_ptr<kafka::KafkaSink> sink;
    std::shared_ptr<state::OffsetStore> offsets;
  };
  const auto writer = std::make_shared<Writer>();
  writer->sink = std::make_unique<kafka::KafkaSink>(kafka.sink, log, stop);
  const config::StateTopics topics{kafka.state.offsets, kafka.state.own_offsets};
  writer->offsets = open_topics(topics, true, log, stop, writer->sink.get()).offsets;
  state::Ownership ownership(state.topic_prefix);
  fence_if_owner(*writer->sink, stop, [&] { ownership.verify(*state.history); });
  state.offsets = {writer, writer->offsets.get()};
  state.history = ownership.begin_epoch(state.history);
  return state;
}

void skip_snapshot_at_start(SourceOptions& source) {
  if (auto* plan = std::get_if<FromSnapshot>(&source.start)) {
    plan->at_every_start = false;
  }
}

kafka::LostPartitions run_until_loss(const config::ConnectorConfig& config,
                                     const RunContext& run_context,
                                     const recovery::RecoveryContext* recovery_context, Log& log,
                                     const std::stop_token& stop) {
  Clock clock;
  PipelineSpec options = config.pipeline;
  options.source.metrics = run_context.observer.metrics;
  options.source.cascades.index_folder = cascade_folder(config, run_context.state_folder);
  state::Ownership ownership(options.format.topic_prefix);
  engine::Supervisor supervisor({"Resuming from the stored offset, with a new producer"},
                                *options.source.metrics, clock, log, stop);
  kafka::LostPartitions lost;
  supervisor.run([&](std::optional<Recovery> failure) {
    if (failure) {
      skip_snapshot_at_start(options.source);
    }
    std::optional<recovery::LossDetector> loss_detector;
    std::jthread expiry_watch;
    const auto open = [&] {
      if (!failure && config.kafka && !run_context.is_on_cluster()) {
        require_stopped_on_connect(config, log, stop);
      }
      if (recovery_context != nullptr) {
        loss_detector.emplace(*recovery_context).check_start();
      }
      destination::Outputs outputs =
          open_destination(config, run_context, loss_detector ? &*loss_detector : nullptr,
                           ownership, clock, log, stop);
      expiry_watch = monitor::watch_expiry(options.source, log);
      supervisor.mark_started();
      return outputs;
    };
    const auto finds_loss = [&](bool is_suspected) {
      if (loss_detector) {
        lost = loss_detector->finish(is_suspected && !stop.stop_requested());
      }
      return !lost.empty();
    };
    try {
      pipeline::run_connector(options, open, clock, log, stop);
    } catch (const kafka::MissingTopic& error) {
      if (!loss_detector) {
        throw;
      }
      if (!finds_loss(true)) {
        // The topic is gone, but no record was lost with it.
        throw RestartNeeded("{}", error.message());
      }
    } catch (const DeliveryError& error) {
      if (!finds_loss(error.recovery() != Recovery::kReconnect)) {
        throw;
      }
    } catch (const Error&) {
      if (!finds_loss(false)) {
        throw;
      }
    }
  });
  return lost;
}

void run_connector(const config::ConnectorConfig& config, const RunContext& run_context, Log& log,
                   const std::stop_token& stop, const std::function<void()>& on_recovered) {
  if (!config.kafka || config.kafka->on_loss == config::LossMode::kIgnore) {
    run_until_loss(config, run_context, nullptr, log, stop);
    return;
  }
  recovery::RecoveryContext recovery_context(
      config, copy_file(run_context.state_folder, config.pipeline, log), log, stop);
  while (true) {
    // A pipeline's line is easily run twice, and the second run should not end the first.
    if (config.pipeline.format.guards_capture && !run_context.is_on_cluster()) {
      recovery_context.lock_exclusive();
    } else {
      recovery_context.lock_shared();
    }
    const kafka::LostPartitions lost =
        run_until_loss(config, run_context, &recovery_context, log, stop);
    if (lost.empty()) {
      return;
    }
    if (run_context.is_on_cluster()) {
      share_loss_with_cluster(config, run_context, lost, log);
    }
    if (config.kafka->on_loss == config::LossMode::kFail) {
      stop_for_loss(recovery_context, lost);
    }
    run_context.observer.metrics->enter(Health::kStarting,
                                        "it publishes again what Kafka has lost");
    recover_unattended(recovery_context, run_context.state_folder, lost);
    on_recovered();
  }
}

std::optional<std::filesystem::path> copy_file(const std::string& state_folder,
                                               const PipelineSpec& connector, Log& log) {
  try {
    return local_path(state_folder, connector, true, "copy.sqlite");
  } catch (const UsageError& error) {
    log.warn("{}. Without a local copy, a loss in Kafka is noticed only while this process runs",
             error.message());
    return std::nullopt;
  }
}

}  // namespace binwake::operations
