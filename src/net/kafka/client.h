#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "base/noncopyable.h"
#include "model/kafka_options.h"

struct rd_kafka_conf_s;
struct rd_kafka_s;
struct rd_kafka_topic_s;
struct rd_kafka_message_s;

namespace binwake::kafka {

using TopicHandle = std::unique_ptr<rd_kafka_topic_s, void (*)(rd_kafka_topic_s*)>;

// A key or a value. Absent for null.
using Bytes = std::optional<std::string_view>;

// How long a cluster has to answer at startup. Once work has begun, waits have no limit.
constexpr Millis kAnswerTimeout{15'000};

class Unreachable : public Outage {
 public:
  using Outage::Outage;
};

// A librdkafka producer or consumer handle, with its error state. Methods throw DeliveryError.
class Client : NonCopyable {
 public:
  using DeliveryReport = std::function<void(const rd_kafka_message_s&)>;

  // With `report` this is a producer, and otherwise a consumer. A producer is idempotent and keeps
  // order: it fails as a whole rather than leave a gap.
  Client(const ClientSettings& settings, Log& log, DeliveryReport report = {},
         const std::function<void(rd_kafka_conf_s*)>& adjust = {});
  ~Client();

  [[nodiscard]] rd_kafka_s* handle() const { return handle_; }
  [[nodiscard]] const std::string& servers() const { return servers_; }
  [[nodiscard]] const ClientSettings& settings() const { return settings_; }
  // A second consumer with the same settings and a long fetch wait, created on first use. Both
  // methods are thread-safe.
  Client& long_poll_client();
  void serve_long_poll_client();
  // Empty until a broker has answered.
  [[nodiscard]] std::string cluster_id() const;
  [[nodiscard]] TopicHandle open_topic(const std::string& name) const;
  // A handle that stays open as long as the client. Thread-safe.
  rd_kafka_topic_s* topic(const std::string& name);

  // Queues a copy of the record, or a tombstone if `value` is absent. Without a partition, the key
  // picks one. Returns librdkafka's error code.
  [[nodiscard]] int produce(const std::string& topic, std::optional<int32_t> partition, Bytes key,
                            Bytes value) const;

  // Returns once a broker has answered.
  void connect(const std::stop_token& stop);
  // Serves delivery reports and errors, and returns how many.
  int poll(Millis wait);
  // Flushes lingering records and serves their reports. Also calls `warn_if_long`.
  void wait_for_reports(Instant since);
  void throw_if_broken() const;
  [[nodiscard]] bool is_locked_out() const { return login_refused_ || tls_failed_; }
  // The latest connection error, as a clause to end a sentence with.
  [[nodiscard]] std::string last_error_clause() const;
  // Warns periodically about a wait that began at `since`; `cause` is a clause for the warning.
  // Every wait calls this, so it also throws Unreachable once the worker gives up.
  void warn_if_long(Instant since, std::string_view cause = "");
  // The step between two attempts at a request: serves errors for up to `pause`, throws if the
  // client cannot go on, and calls `warn_if_long`.
  void back_off(Instant since, Millis pause, std::string_view cause = "");

 private:
  void on_error(int code, std::string_view reason);
  void on_log(std::string_view line);
  void renew_login();
  // Runs on a librdkafka thread.
  void supply_token(rd_kafka_s* handle);
  void throw_if_without_token();
  // The next step at a failed connection, in the terms of what gave the settings.
  [[nodiscard]] std::string_view advice() const;

  Log& log_;
  // Holds the latest login that could be read.
  ClientSettings settings_;
  std::string servers_;
  DeliveryReport report_;
  Instant last_warning_;
  std::string last_error_;
  bool login_refused_ = false;
  bool tls_failed_ = false;
  // Set on a librdkafka thread.
  std::atomic<bool> seems_to_need_login_ = false;
  const bool is_member_;
  // Cancels a token request, which librdkafka would wait for as it closes.
  std::stop_source closing_;
  std::mutex mutex_;
  std::string token_failure_;                // guarded by mutex_
  bool is_token_failure_transient_ = false;  // guarded by mutex_
  std::mutex long_poll_mutex_;
  std::unique_ptr<Client> long_poll_client_;   // guarded by mutex_
  std::map<std::string, TopicHandle> topics_;  // guarded by mutex_
  rd_kafka_s* handle_ = nullptr;
};

// As Java's producer picks it.
int partition_of(std::string_view key, int partitions);

// The broker denies a topic that existed before. The topic was deleted, or the broker has just
// started and does not know it yet. Either way, the producer has dropped the topic's records.
class MissingTopic : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;
};

// `code` is librdkafka's.
void throw_if_topic_is_missing(int code, const std::string& topic);

// The version of the loaded librdkafka.
std::string_view library_version();

}  // namespace binwake::kafka
