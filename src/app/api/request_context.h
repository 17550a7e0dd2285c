#pragma once

#include "app/api/service.h"
#include "base/clock.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::api {

// A request's JSON object, which may have only the given `members`. Its methods throw Refusal.
class JsonBody {
 public:
  JsonBody(const Request& request, const std::vector<std::string>& members);

  // Null for a missing member.
  [[nodiscard]] Json member(const std::string& name) const { return tree_.value(name, Json()); }
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;

 private:
  Json tree_;
};

// As in Connect, numbers and booleans are converted to strings.
config::Properties properties_in(const Json& object);

// Per-request access to a connector's server and stored state. It works on any worker, not only on
// the worker that runs the connector.
class RequestContext {
 public:
  // Kafka Connect's own limit.
  static constexpr Millis kDefaultTimeout{90'000};
  // For requests that may read much of the binlog.
  static constexpr Millis kLongTimeout{3'600'000};

  // Throws Refusal unless the request names a connector that binwake runs.
  RequestContext(Service& service, const Request& request, Millis time = kDefaultTimeout);

  [[nodiscard]] Service& service() const { return service_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const worker::DesiredState& desired() const { return connector_state_.desired; }
  [[nodiscard]] const worker::HostedConfig& config() const { return config_; }
  Log& log() { return log_; }
  [[nodiscard]] const std::stop_token& stop() const { return deadline_.token(); }

  // Throws Refusal for a replica, which cannot do `what`. `advice` says what it can do.
  void refuse_replica(std::string_view what, std::string_view advice) const;

  // Both load on their first call.
  operations::StoredConnector& stored();
  const config::ConnectorConfig& connector_config();
  // Does not connect to Kafka.
  [[nodiscard]] SourceOptions source() const;

 private:
  Service& service_;
  std::string name_;
  worker::ConnectorState connector_state_;
  Log log_;
  Deadline deadline_;
  worker::HostedConfig config_;
  std::optional<config::ConnectorConfig> connector_config_;
  std::optional<operations::StoredConnector> stored_;
};

}  // namespace binwake::api
