#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/pattern.h"
#include "model/connector_metrics.h"
#include "model/endpoint.h"
#include "model/position.h"
#include "model/selection.h"

namespace binwake {

// How long a full snapshot holds the global read lock.
enum class Locking : uint8_t {
  kMinimal,   // until its read views are open
  kExtended,  // until its last row is read
  kNone,
};

struct SnapshotOptions {
  Locking locking = Locking::kMinimal;
  Millis lock_timeout{10'000};

  size_t threads = 1;
  uint64_t chunk_rows = 10'000;
  uint64_t incremental_chunk_rows = 1024;
  // 0 for no limit.
  uint64_t rows_per_second = 0;

  // For a full snapshot: the tables to read (all if empty), and custom SELECTs by `database.table`.
  std::vector<Pattern> tables;
  std::map<std::string, std::string> overrides;
  // 1 for the smallest table first, and -1 for the largest.
  int order_by_rows = 0;

  // Whether to read the rows of a table that joins the capture: by a changed filter, or by DDL.
  bool backfills_new_tables = false;
  // If set, it gets each follow-up job, which this run then does not take.
  std::function<void(SnapshotJob)> defer_follow_up;
  // The destination cannot match the rows of a table with no key with their changes. So a pass over
  // such a table has to show exactly the changes that the stream has published.
  bool needs_exact_passes = false;
  bool reads_signal_table = false;
  bool notifies = false;
};

// What to do about the rows that foreign keys change, which the server may not log.
struct CascadeOptions {
  enum class Mode : uint8_t { kIgnore, kWarn, kPublish };

  Mode mode = Mode::kIgnore;
  // The index's own folder, which is created when it is first needed. Without one, each cascade
  // leads to a follow-up job.
  std::string index_folder;
  // False if the settings leave out some inserts or updates.
  bool publishes_every_change = true;
};

// Where a source with no stored offset begins.
struct FromSnapshot {
  bool with_rows = true;
  bool then_stream = true;
  // Takes a snapshot even if there is a stored offset.
  bool at_every_start = false;
  bool when_log_is_gone = false;
  // A missing schema history is rebuilt from the current tables.
  bool rebuilds_history = false;
  bool needs_offset = false;
};
struct FromNow {};
struct FromEarliest {};
using StartPoint = std::variant<FromSnapshot, FromNow, FromEarliest, Position>;

// Where streaming stops: at the first limit that is reached.
struct StreamLimit {
  std::optional<Position> position;
  // Before the first transaction that commits at this time or later.
  std::optional<int64_t> epoch_micros;
};

struct SourceOptions {
  Endpoint endpoint;
  // Failover candidates, if there are several. The first is `endpoint`'s address.
  std::vector<Address> addresses;
  uint32_t replica_id = 0;
  // Matches Gtid::source_name. A server need not have or keep the transactions of other sources.
  NameFilter gtid_sources;
  bool drops_other_sources_rows = true;
  Selection selection;
  StartPoint start;
  StreamLimit limit;
  bool until_caught_up = false;

  SnapshotOptions snapshot;
  CascadeOptions cascades;
  Millis snapshot_delay{0};
  Millis streaming_delay{0};
  Millis query_timeout{600'000};
  Millis server_heartbeat = kDefaultHeartbeat;
  // Negative for no limit.
  int64_t reconnects_max = -1;

  bool include_query = false;
  // See RowDecoder::show_json_diffs.
  bool shows_json_diffs = false;
  // Labels of an ENUM or a SET are taken as SHOW CREATE TABLE prints them, even with a `?`.
  bool trusts_printed_labels = false;
  bool only_captured_table_ddl = false;
  bool only_captured_database_ddl = false;
  // DDL that cannot be parsed never stops the stream. With this option it is recorded as a skip.
  bool skips_unread_ddl = false;
  // For transactions that are too large for memory.
  std::string spill_folder = "/var/tmp";
  // Never null.
  std::shared_ptr<ConnectorMetrics> metrics = std::make_shared<ConnectorMetrics>();
};

}  // namespace binwake
