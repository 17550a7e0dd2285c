#pragma once

#include <functional>

#include "model/change.h"
#include "source/stream/drift_detector.h"
#include "source/stream/memory_tables.h"
#include "source/stream/snapshot_scheduler.h"
#include "source/stream/table_decoders.h"
#include "source/stream/temporary_table_finder.h"
#include "source/stream/transaction.h"

namespace binwake::stream {

// Turns committed transactions into changes, and keeps the catalog in step with their DDL.
class TransactionDecoder {
 public:
  TransactionDecoder(const Context& context, ddl::Catalog& catalog, ChangeListener& listener,
                     SnapshotScheduler& scheduler)
      : context_(context),
        catalog_(catalog),
        listener_(listener),
        scheduler_(scheduler),
        cascades_(scheduler.cascades()),
        decoders_(context, catalog, std::bind_front(&TransactionDecoder::record_definition, this)),
        drift_(context, catalog, decoders_.connection(), [&listener] { listener.idle(); }),
        temporaries_(context, catalog, decoders_.connection()),
        memory_tables_(context, decoders_.connection()) {}

  // Call for every transaction that is read, before the methods below.
  void receive(Transaction& transaction);
  // Stops if the rollback left in place a change that was logged without its rows.
  void check_rollback(Transaction& transaction);
  // `start` and `after` are the bounds of the committing group, which may be an XA COMMIT. A
  // counted transaction has `report_offset`, which is called now and then between its events.
  void publish(Transaction& transaction, const FilePosition& start, const Position& before,
               const Position& after, std::function<void()> report_offset);
  // Follows the DDL of a transaction that an earlier run has published.
  void replay_ddl(Transaction& transaction);
  // Call when DDL may have been missed: each definition is then looked up again.
  void forget_definitions(const Position& at);
  bool learn_table(const TableId& id, const Position& at) { return decoders_.learn(id, at); }
  // Call whenever the log has nothing new.
  void idle() { decoders_.connection().close_if_unused(); }

 private:
  struct MappedTable {
    uint64_t number;
    // Null for a table map that was skipped, and its rows with it.
    std::shared_ptr<binlog::RowDecoder> decoder;
    // The event's body, kept only while the table has labels in doubt.
    std::string table_map;
    // Otherwise only its cascades matter.
    bool is_captured = true;
  };

  [[nodiscard]] Origin origin_at(uint64_t offset, uint32_t epoch_seconds) const;
  void publish_event(const binlog::Event& event, const Position& before, const Position& after);
  void map_table(const binlog::Event& event, const Position& before);
  bool is_captured(const binlog::Event& table_map);
  void map_uncaptured_table(const binlog::Event& event, const Position& before);
  void publish_rows(const binlog::Event& event, const Position& before, const Position& after);
  void follow_lineage(const ddl::Statement& statement, const ddl::StatementContext& session);
  void record_definition(const SchemaChange& change, const Position& at);
  void publish_statement(const binlog::Event& event, const Position& before, const Position& after);
  void check_undone(const binlog::Event& event);
  // Null if the table's rows are skipped.
  std::shared_ptr<binlog::RowDecoder> find_decoder(const binlog::Event& event,
                                                   const Position& before);
  void relearn_outdated_tables(const FilePosition& reached, const Position& at);
  void publish_truncate(const TableId& id, const Origin& origin);
  void publish_row_statement(const ddl::RowStatement& rows, const std::string& text,
                             const Origin& origin);
  void check_row_statement(const ddl::RowStatement& statement, uint64_t offset);
  void publish_unlogged(std::vector<UnloggedChange> changes, const Origin& origin);
  void report_missing_rows(const Error& cause, uint64_t offset);
  void skip_or_stop(BadEvent::Kind kind, uint64_t offset, const Error& cause);

  const Context& context_;
  ddl::Catalog& catalog_;
  ChangeListener& listener_;
  SnapshotScheduler& scheduler_;
  // May be null.
  CascadeFollower* cascades_;
  TableDecoders decoders_;
  DriftDetector drift_;
  TemporaryTableFinder temporaries_;
  MemoryTables memory_tables_;
  // Tables with unlogged DDL. Their rows are skipped up to the position from which the server's
  // definition is sure to be valid.
  std::map<TableId, FilePosition> outdated_until_;

  // Keyed by the raw database and table name of a table map.
  std::map<std::string, bool, std::less<>> captured_names_;

  // State of the transaction being published.
  const Transaction* transaction_ = nullptr;
  std::function<void()> report_offset_;
  size_t unreported_bytes_ = 0;
  bool drops_rows_ = false;
  Buffer gtid_;
  std::optional<std::string> query_;
  std::vector<MappedTable> mapped_;
};

}  // namespace binwake::stream
