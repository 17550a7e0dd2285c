#pragma once

#include <list>

#include "destination/reconcile/stale_keys.h"
#include "runtime/recovery/field_visibility.h"
#include "runtime/recovery/plan.h"

namespace binwake::recovery {

// Deletes the keys that a topic has and its table lacks, unless the stream will still delete them.
class StaleKeyCleaner {
 public:
  // Reads the tables' topics. Construct it before the replay. `state` is the connector's own.
  StaleKeyCleaner(const RecoveryContext& context, const rewind::ConnectorStores& state,
                  const std::vector<TableId>& tables);

  // Call it after the replay. Returns the number of deleted keys.
  uint64_t delete_stale_keys(const Plan& plan, kafka::AckedOffsets& acked_offsets);

 private:
  uint64_t delete_from(const std::string& topic, reconcile::StaleKeys& keys,
                       const std::optional<Position>& position, const FieldVisibility& visibility,
                       kafka::AckedOffsets& acked_offsets);

  const RecoveryContext& context_;
  const rewind::ConnectorStores& state_;
  std::optional<kafka::Fetcher> fetcher_;
  reconcile::RecordParser parser_;
  reconcile::KeyStore store_;
  // The tables that have keys, by their topics.
  std::map<std::string, std::list<reconcile::StaleKeys>> keys_;
};

}  // namespace binwake::recovery
