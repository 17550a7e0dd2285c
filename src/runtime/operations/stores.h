#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "base/log.h"
#include "config/connector_config.h"
#include "destination/kafka/kafka_sink.h"
#include "state/sqlite_store.h"

namespace binwake::operations {

// Where one connector's offset and history are kept.
struct Stores {
  std::shared_ptr<state::OffsetStore> offsets;
  std::shared_ptr<state::HistoryStore> history;
  config::StateFiles files;

  [[nodiscard]] bool is_complete() const { return offsets && history; }
  // Fills in each missing store with Debezium's file if one is configured, or else with the SQLite
  // `file`, whose lock also guards Debezium's files.
  [[nodiscard]] Stores with_local_fallback(const std::filesystem::path& file,
                                           state::SqliteStore::Use use) const;
};

// With `transactional`, the authoritative offset is written in that sink's transactions.
Stores open_topics(const config::StateTopics& topics, bool creates_at_once, Log& log,
                   const std::stop_token& stop, kafka::KafkaSink* transactional = nullptr);

// An empty `folder` means the default folder.
std::filesystem::path state_file(const std::string& folder, const std::string& connector,
                                 bool is_for_kafka);

}  // namespace binwake::operations
