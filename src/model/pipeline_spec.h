#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/bad_event.h"
#include "model/encoding_spec.h"
#include "model/format_options.h"
#include "model/source_options.h"

namespace binwake {

// What becomes of published rows that DDL removes from their table.
enum class RemovedRows : uint8_t {
  kUnfollowed,  // only a TRUNCATE gives a record, and no topic is read
  kUnset,       // a new connector deletes them, except at DROP PARTITION. Any other stops and asks
  kDelete,
  kKeep,
};

// What one pipeline does, whichever front end described it.
struct PipelineSpec {
  std::string name;
  SourceOptions source;
  FormatOptions format;
  EncodingSpec encoding;

  size_t batch_records_max = 2048;
  size_t batch_bytes_max = size_t{256} << 10;
  // A batch is sent as soon as the source is idle, or after this long on a busy source.
  Millis batch_wait_max{500};
  Millis checkpoint_interval{1000};
  // How often an idle connector polls for signals. A change wakes it at once.
  Millis idle_time_max{250};
  // For exactly-once: how long a sink's transaction may stay open. Storing an offset commits it.
  std::optional<Millis> transaction_timeout;
  // If false, a cluster's status topic shows liveness, and an idle connector writes nothing.
  bool keeps_lease = true;
  // 0 for no heartbeats.
  Millis heartbeat_interval{0};
  // Run on the source at each heartbeat.
  std::string heartbeat_query;
  // Debezium keeps its history in memory, so binwake's history lacks the DDL that Debezium read.
  bool is_history_private = false;
  bool logs_notifications = false;
  // Whether to take the snapshots that key.republish.tables asks for.
  bool republishes = true;
  RemovedRows removed_rows = RemovedRows::kUnfollowed;
  // The user's own settings say whether a TRUNCATE is published.
  bool has_truncate_setting = false;
  // The kinds of bad event that are skipped and recorded, instead of stopping the stream.
  std::set<BadEvent::Kind> tolerated;
  // The largest record that the sink accepts.
  size_t record_bytes_max = SIZE_MAX;
};

}  // namespace binwake
