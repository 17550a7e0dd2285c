#pragma once

#include "base/user_message.h"

// The settings and commands that messages name below the front ends. Each has its words for a
// connector, and then those for a pipeline, `tail` and `apply` if they have it. A flag is also the
// key of a pipeline file. A setting with a value has its own id, since the values differ too.
namespace binwake::setting {

// What the user calls the thing that runs.
inline constexpr SettingId kConnector{"connector", "pipeline", "pipeline", "pipeline"};

// The source.
inline constexpr SettingId kServers{"database.hostname", "the source's URL", "the URL",
                                    "the source's URL"};
inline constexpr SettingId kTlsModeAndTrust{
    "database.ssl.mode and database.ssl.truststore (ssl-mode and ssl-ca in a URL)",
    "ssl-mode and ssl-ca in its URL", "ssl-mode and ssl-ca in the URL",
    "ssl-mode and ssl-ca in its URL"};
inline constexpr SettingId kReplicaId{"database.server.id", "--replica-id"};
inline constexpr SettingId kRetriesMax{"errors.max.retries"};
inline constexpr SettingId kGtidSources{"gtid.source.includes or .excludes"};
inline constexpr SettingId kHeartbeatQuery{"heartbeat.action.query"};
inline constexpr SettingId kTimeZone{"--timezone ZONE", "--timezone ZONE", "--timezone ZONE", "",
                                     "a timezone"};

// Snapshots.
inline constexpr SettingId kSnapshotMode{"snapshot.mode", "--snapshot"};
inline constexpr SettingId kSnapshotInitial{"snapshot.mode=initial", "--snapshot initial"};
inline constexpr SettingId kSnapshotNever{"snapshot.mode=no_data", "--snapshot never"};
inline constexpr SettingId kSnapshotWhenNeeded{"snapshot.mode=when_needed",
                                               "--snapshot when-needed"};
inline constexpr SettingId kRebuildHistory{"snapshot.mode=recovery", "--snapshot rebuild-history"};
inline constexpr SettingId kSnapshotTables{"snapshot.include.collection.list"};
inline constexpr SettingId kSnapshotNewTables{"snapshot.new.tables"};
inline constexpr SettingId kSelectOverrides{"snapshot.select.statement.overrides"};
inline constexpr SettingId kLockingMode{"snapshot.locking.mode"};
inline constexpr SettingId kLockTimeout{"snapshot.lock.timeout.ms"};

// Rows that the log does not hold.
inline constexpr SettingId kIgnoreCascades{"foreign.key.cascades=ignore", "--cascades ignore"};
inline constexpr SettingId kRemovedRows{"ddl.removed.rows", "--removed-rows"};
inline constexpr SettingId kDeleteRemovedRows{"ddl.removed.rows=delete", "--removed-rows delete"};
inline constexpr SettingId kKeepRemovedRows{"ddl.removed.rows=keep", "--removed-rows keep"};
inline constexpr SettingId kSkippedOperations{"skipped.operations"};

// Tables, columns and keys.
inline constexpr SettingId kIncludeTables{"table.include.list", "--table", "--table", "--table"};
inline constexpr SettingId kExcludeTables{"table.exclude.list", "--exclude-table",
                                          "--exclude-table", "--exclude-table"};
inline constexpr SettingId kExcludeColumns{"column.exclude.list", "--skip-column", "--skip-column",
                                           "--skip-column"};
inline constexpr SettingId kExcludeColumnsOrFlag{"column.exclude.list (--skip-column for apply)",
                                                 "--skip-column", "--skip-column", "--skip-column"};
inline constexpr SettingId kMask{"column.mask.with.N.chars", "--mask", "--mask", "--mask"};
inline constexpr SettingId kHashColumns{
    "column.mask.hash.v2.SHA-256.with.salt.", "--mask DB.TABLE.COLUMN=hash",
    "--mask DB.TABLE.COLUMN=hash", "--mask DB.TABLE.COLUMN=hash"};
inline constexpr SettingId kUnmask{"column.rules.not.inherited", "--unmask", "--unmask",
                                   "--unmask"};
inline constexpr SettingId kPendingRules{"column.rules.pending", "--pending", "--pending",
                                         "--pending"};
inline constexpr SettingId kPlaceholder{"unavailable.value.placeholder"};
inline constexpr SettingId kPrintedLabels{"enum.label.handling.mode=printed",
                                          "--enum-labels printed"};
inline constexpr SettingId kKeyColumns{"message.key.columns", "--key"};
inline constexpr SettingId kRepublishTables{"key.republish.tables", "--republish-table"};

// Kafka.
inline constexpr SettingId kRequestSize{"producer.override.max.request.size", "--max-record-bytes"};
inline constexpr SettingId kBatchSize{"producer.override.batch.size", "--max-record-bytes"};
inline constexpr SettingId kTopicCreation{"the topic.creation settings",
                                          "--partitions and --replication-factor"};
inline constexpr SettingId kExactlyOnce{"exactly.once.source.support=enabled", "--exactly-once"};
inline constexpr SettingId kOutboxPlacement{"table.fields.additional.placement"};

// The stored state, and the ways to change it.
inline constexpr SettingId kOffsetKey{"name and topic.prefix", "--name"};
inline constexpr SettingId kNewSnapshot{"binwake offsets reset", "binwake offsets reset",
                                        "--from snapshot",
                                        "another --name and emptied target tables"};
inline constexpr SettingId kStartAtEarliest{"binwake offsets set --to earliest",
                                            "binwake offsets set --to earliest", "--from earliest"};
inline constexpr SettingId kSetOffset{"binwake offsets set", "binwake offsets set"};
inline constexpr SettingId kSnapshotTable{"binwake snapshot --table", "binwake snapshot --table",
                                          "", "binwake snapshot --table"};
inline constexpr SettingId kRecover{"binwake recover", "binwake recover"};

inline bool is_offsets_command(const SettingId* id) {
  return id == &kNewSnapshot || id == &kStartAtEarliest || id == &kSetOffset;
}

}  // namespace binwake::setting
