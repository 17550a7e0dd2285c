#include "runtime/operations/stored_connector.h"

#include <fmt/format.h>

#include "base/error.h"
#include "model/setting_ids.h"
#include "runtime/operations/options.h"
#include "runtime/setup/load_config.h"
#include "state/connect/cluster_connector.h"
#include "state/offset_lease.h"

namespace binwake::operations {
namespace {

// With --connect, an argument that is no file is the connector's name.
std::string take_name(config::ConfigRequest& request) {
  std::string name;
  std::erase_if(request.paths, [&](const std::string& path) {
    std::error_code error;
    const bool is_name = name.empty() && !std::filesystem::is_regular_file(path, error) &&
                         path.find('/') == std::string::npos;
    name = is_name ? path : name;
    return is_name;
  });
  return name;
}

}  // namespace

using enum RunState::Kind;

std::optional<RunState> run_state_from_lease(const rewind::CurrentOffset& offset,
                                             int64_t now_epoch_millis, const std::string& name,
                                             const Log& log) {
  const int64_t left = offset.stored ? offset.stored->lease_epoch_millis - now_epoch_millis : 0;
  if (left <= 0) {
    return std::nullopt;
  }
  const UserMessage holder =
      UserMessage("binwake run holds its lease. Stop it; after")
          .for_pipeline(UserMessage(
              "binwake run or serve holds its lease. Stop it. Under serve, PUT "
              "/connectors/{0}/stop does that, and POST /connectors/{0}/rewind moves it while it "
              "runs. After",
              name));
  return RunState{kRunning,
                  log.text("{} a crash, the lease runs out in {} s", holder, (left + 999) / 1000)};
}

void await_lease_expiry(const rewind::ConnectorStores& state, Log& log,
                        const std::stop_token& stop) {
  Clock clock;
  const auto offset = rewind::CurrentOffset::load(state);
  if (!run_state_from_lease(offset, clock.epoch_millis(), state.name, log)) {
    return;
  }
  log.info("waiting for the {}'s lease to run out", setting::kConnector);
  const int64_t left = offset.stored->lease_epoch_millis - clock.epoch_millis();
  clock.sleep(std::min(Millis(left + 1), state::kLeaseTime), stop);
  if (stop.stop_requested()) {
    throw Stopped();
  }
  if (const auto run_state = run_state_from_lease(rewind::CurrentOffset::load(state),
                                                  clock.epoch_millis(), state.name, log)) {
    throw Error("{} {} is running: {}", setting::kConnector, state.name, run_state->reason);
  }
}

RunState run_state_from_workers(const kafka::WorkerOptions& options,
                                const kafka::WorkerStatus& status,
                                const rewind::CurrentOffset& offset) {
  if (status.workers == 0) {
    return {kStopped, fmt::format("the group {} has no workers", options.group)};
  }
  const connect::Status state = connect::Status::of_records(status.connector, status.task);
  if (state.is_active()) {
    // A worker that is killed leaves its last status behind.
    return {status.workers ? kRunning : kUnknown,
            fmt::format("the topic {} says that it is {} on {}. Stop it there (to pause is not "
                        "enough), or let --connect URL do that",
                        options.status_topic, state.word(), status.workers_name())};
  }
  if (status.has_status_topic) {
    return {kStopped, fmt::format("by the topic {}, no worker runs it", options.status_topic)};
  }
  if (!status.workers && (!offset.text || (offset.stored && offset.stored->is_binwakes))) {
    return {kStopped, "nothing holds its lease"};
  }
  // Connect only: a pipeline has no offset of Debezium's.
  return {kUnknown,
          "there is no status topic to ask. Give the worker's file with status.storage.topic and "
          "group.id, or --connect URL"};
}

StoredConnector::StoredConnector(const StateArguments& arguments, Log& log,
                                 const std::stop_token& stop)
    : log_(log), stop_(stop) {
  if (!arguments.connect_url.empty()) {
    open_cluster(arguments);
  } else if (arguments.config.paths.empty()) {
    throw UsageError(
        "give a pipeline file, or the source's URL and the destination's. For a Debezium "
        "connector, give its config files, or its name with --connect URL");
  } else {
    config_ = setup::load_state_config(arguments.config, log);
  }
  open(arguments.state_folder);
}

StoredConnector::StoredConnector(config::StateConfig config, const std::string& state_folder,
                                 Log& log, const std::stop_token& stop)
    : log_(log), stop_(stop), config_(std::move(config)) {
  open(state_folder);
}

StoredConnector::StoredConnector(rewind::ConnectorStores state, SourceOptions source,
                                 std::function<bool()> is_running, Log& log,
                                 const std::stop_token& stop)
    : log_(log), stop_(stop), state_(std::move(state)), is_apply_running_(std::move(is_running)) {
  config_.source = std::move(source);
}

void StoredConnector::open(const std::string& state_folder) {
  if (!cluster_ && config_.topics) {
    remote_ = open_topics(*config_.topics, false, log_, stop_);
  }
  config_.source.spill_folder = spill_folder();
  state_ = {config_.name, config_.topic_prefix, config_.description};
  state_.has_history = !cluster_ || remote_.history;
  state_.is_history_local = !remote_.history && remote_.files.history.empty();
  if (!remote_.is_complete()) {
    file_ = state_file(state_folder, config_.name, config_.topics.has_value());
  }
  use(state::SqliteStore::Use::kInspect);
  const std::string& history_file = remote_.files.history;
  if (!cluster_ && !remote_.history && is_offset_shared() &&
      !std::filesystem::exists(history_file.empty() ? file_->string() : history_file)) {
    // The history is in Debezium's memory, or on another machine.
    state_.has_history = !rewind::CurrentOffset::load(state_).text;
  }
}

void StoredConnector::open_cluster(const StateArguments& arguments) {
  connect::RestClient client(arguments.connect_url);
  config::ConfigRequest request = arguments.config;
  std::string name =
      client.named_connector().empty() ? take_name(request) : client.named_connector();
  if (name.empty()) {
    name = setup::load_connector_name(request, log_);
  }
  cluster_ = std::make_shared<connect::ClusterConnector>(std::move(client), name, stop_);
  config_ = setup::load_cluster_config(request, name, cluster_->read_config(), log_);
  try {
    remote_ = open_topics(*config_.topics, false, log_, stop_);
  } catch (const DeliveryError& error) {
    log_.warn("cannot reach the schema history: {}", error.message());
  }
  remote_.offsets = cluster_;
}

void StoredConnector::use(state::SqliteStore::Use use) {
  const Stores stores = file_ ? remote_.with_local_fallback(*file_, use) : remote_;
  state_.offsets = stores.offsets;
  state_.history = stores.history;
}

void StoredConnector::open_for_writing() {
  use(state::SqliteStore::Use::kOwn);
}

std::optional<bool> StoredConnector::is_debezium() const {
  if (cluster_ || !is_offset_shared()) {
    return cluster_ != nullptr;
  }
  return std::nullopt;
}

RunState StoredConnector::run_state() const {
  using enum RunState::Kind;
  if (is_replica()) {
    return is_apply_running_() ? RunState{kRunning, "a binwake holds its lock on the replica"}
                               : RunState{kStopped, "nothing holds its lock on the replica"};
  }
  if (cluster_) {
    const connect::Status status = cluster_->read_status();
    return {status.is_active() ? kRunning : kStopped,
            "Kafka Connect says that it is " + status.word()};
  }
  if (const std::optional<RunState> running = run_state_of_binwake()) {
    return *running;
  }
  if (!remote_.offsets) {
    const auto offset = rewind::CurrentOffset::load(state_);
    if (is_offset_shared() && offset.stored && !offset.stored->is_binwakes) {
      return {kUnknown, "nothing tells whether its standalone worker runs. Stop that first"};
    }
    return {kStopped, "nothing is using its state file"};
  }
  return run_state_from_workers(
      config_.workers, kafka::read_worker_status(config_.workers, config_.name, log_, stop_),
      rewind::CurrentOffset::load(state_));
}

bool StoredConnector::is_run_by_binwake() const {
  if (is_apply_running_) {
    return is_apply_running_();
  }
  if (run_state_of_binwake()) {
    return true;
  }
  if (cluster_ || !remote_.offsets) {
    return false;
  }
  const auto status = kafka::read_worker_status(config_.workers, config_.name, log_, stop_);
  return status.are_binwake_workers &&
         connect::Status::of_records(status.connector, status.task).word() == "RUNNING";
}

std::optional<RunState> StoredConnector::run_state_of_binwake() const {
  if (file_ && state::SqliteStore::is_owned(*file_)) {
    return RunState{RunState::Kind::kRunning,
                    fmt::format("another binwake is using {}. Stop it", file_->string())};
  }
  return run_state_from_lease(rewind::CurrentOffset::load(state_), Clock().epoch_millis(),
                              state_.name, log_);
}

}  // namespace binwake::operations
