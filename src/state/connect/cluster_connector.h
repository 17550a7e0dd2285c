#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "state/connect/rest_client.h"
#include "state/stores.h"

namespace binwake::connect {

// The states of a connector and its task, as Connect names them. Empty if there is no status.
struct Status {
  std::string connector;
  std::string task;

  // Parses the values of the status topic's records.
  static Status of_records(const std::optional<std::string>& connector,
                           const std::optional<std::string>& task);

  // Whether a worker holds the connector's position in memory, or is about to. A paused task holds
  // it.
  [[nodiscard]] bool is_active() const;
  [[nodiscard]] const std::string& word() const { return task.empty() ? connector : task; }
};

// One connector on a Kafka Connect cluster, with its offset, through the REST API. Needs Kafka 3.6
// or later. A stop cancels a read with Stopped. It cancels no write, whose outcome would be
// unknown, and nothing once the offset has been altered, so that a move is finished.
class ClusterConnector : public state::OffsetStore {
 public:
  // Throws UsageError, listing the cluster's connectors, if none has this name.
  ClusterConnector(RestClient client, std::string name, std::stop_token stop);

  [[nodiscard]] std::map<std::string, std::string> read_config() const;
  [[nodiscard]] Status read_status() const;
  // Returns once the connector's task has ended.
  void stop(const std::stop_token& stop) const;
  void resume() const;
  void pause() const;

  std::optional<std::string> load_offset(const std::string& key) override;
  void store_offset(const std::string& key, const std::string& value) override;
  void erase_offset(const std::string& key) override;
  [[nodiscard]] std::string place() const override {
    return "Kafka Connect at " + client_.address();
  }

 private:
  [[nodiscard]] Json get(const std::string& path) const;
  void alter_offset(const std::string& key, const Json& offset);

  RestClient client_;
  std::string name_;
  std::string path_;
  std::stop_token stop_;
};

}  // namespace binwake::connect
