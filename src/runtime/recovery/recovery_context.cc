#include "runtime/recovery/recovery_context.h"

#include "model/setting_ids.h"
#include "state/sqlite_store.h"
#include "state/stored_state.h"

namespace binwake::recovery {
namespace {

constexpr const char* kWithoutCopy =
    "Continuing without the local copy, so a loss in Kafka is noticed only while this process runs";

std::optional<File> create_with_lock(const std::filesystem::path& file, Log& log) {
  try {
    state::create_state_file(file);
    return File::open_to_write(file.string() + ".lock");
  } catch (const Error& error) {
    log.warn("{}. {}", error.message(), kWithoutCopy);
    return std::nullopt;
  }
}

}  // namespace

RecoveryContext::RecoveryContext(const config::ConnectorConfig& config,
                                 const std::optional<std::filesystem::path>& file, Log& log,
                                 std::stop_token stop)
    : config_(config),
      log_(log),
      stop_(std::move(stop)),
      lock_(file ? create_with_lock(*file, log) : std::nullopt) {
  try {
    open(lock_ ? file : std::nullopt);
  } catch (const state::SqliteFailure& failure) {
    if (failure.is_damage()) {
      throw;
    }
    log.warn("{}. {}", failure.message(), kWithoutCopy);
    open(std::nullopt);
  }
}

void RecoveryContext::open(const std::optional<std::filesystem::path>& file) {
  std::set<std::string> names;
  for (const kafka::StateTopicOptions& topic : offset_topics()) {
    names.insert(topic.name);
  }
  if (kafka().state.history) {
    names.insert(kafka().state.history->name);
  }
  copy_ = std::make_unique<LocalCopy>(file);
  copy_->use_state_topics(names);
}

std::string RecoveryContext::offset_key() const {
  return state::offset_key(options().name, options().format.topic_prefix);
}

std::vector<kafka::StateTopicOptions> RecoveryContext::offset_topics() const {
  std::vector<kafka::StateTopicOptions> topics;
  for (const auto* topic : {&kafka().state.own_offsets, &kafka().state.offsets}) {
    if (*topic) {
      topics.push_back(**topic);
    }
  }
  return topics;
}

const kafka::StateTopicOptions* RecoveryContext::find_state_topic(const std::string& name) const {
  const config::StateTopics& state = kafka().state;
  for (const auto* topic : {&state.history, &state.own_offsets, &state.offsets}) {
    if (*topic && (*topic)->name == name) {
      return &**topic;
    }
  }
  return nullptr;
}

RecoveryContext::Role RecoveryContext::role_of(const std::string& topic) const {
  if (kafka().state.history && kafka().state.history->name == topic) {
    return Role::kHistory;
  }
  return find_state_topic(topic) != nullptr ? Role::kOffsets : Role::kRecords;
}

const kafka::ClientSettings& RecoveryContext::reader_of(const std::string& topic) const {
  const kafka::StateTopicOptions* state = find_state_topic(topic);
  return state != nullptr ? state->reader : kafka().reader;
}

void RecoveryContext::throw_if_stopped() const {
  if (stop_.stop_requested()) {
    throw Stopped();
  }
}

void RecoveryContext::lock_shared() {
  if (lock_ && !lock_->try_lock_shared()) {
    throw Error("binwake recover is working on {} {}. Start it when that has ended",
                setting::kConnector, options().name);
  }
}

void RecoveryContext::lock_exclusive() {
  if (lock_ && !lock_->try_lock()) {
    throw Error(
        "{} {} is running, or being recovered. Stop that binwake first{}", setting::kConnector,
        options().name,
        UserMessage().for_pipeline(". If this is another pipeline, give it its own --name"));
  }
}

}  // namespace binwake::recovery
