#pragma once

#include "net/kafka/state_topic.h"
#include "state/stores.h"

namespace binwake::kafka {

// Whether a topic with these settings expires records. A retention of five years counts as
// unlimited.
bool expires_records(std::map<std::string, std::string> settings);

// Connect's offset topic, which many connectors share.
class OffsetTopic : public state::OffsetStore {
 public:
  OffsetTopic(StateTopicOptions options, Log& log, const std::stop_token& stop);

  std::optional<std::string> load_offset(const std::string& key) override;
  void store_offset(const std::string& key, const std::string& value) override;
  bool try_store_offset(const std::string& key, const std::string& value, Millis timeout) override;
  void erase_offset(const std::string& key) override;
  [[nodiscard]] std::string place() const override { return "the topic " + topic_.name(); }
  void close_connections() { topic_.close_connections(); }
  // Whether the last load found a record for its key, even a tombstone.
  [[nodiscard]] bool has_found_key() const { return has_found_key_; }

 private:
  bool write(const std::string& key, Bytes value, std::optional<Millis> timeout);

  StateTopic topic_;
  bool has_found_key_ = false;
};

// Debezium's schema history topic.
class HistoryTopic : public state::HistoryStore {
 public:
  HistoryTopic(const StateTopicOptions& options, Log& log, const std::stop_token& stop);

  void read_history(const std::function<void(std::string_view)>& consume) override;
  void read_new_history(const std::function<void(std::string_view)>& consume) override;
  void append_history(std::span<const std::string> records) override;
  [[nodiscard]] std::string place() const override { return "the topic " + topic_.name(); }

 private:
  StateTopic topic_;
};

}  // namespace binwake::kafka
