#pragma once

#include "runtime/operations/stored_connector.h"
#include "source/snapshot/job_registry.h"
#include "source/stream/context.h"

namespace binwake::verify {

// Monitor of a connector's progress, by its stored state. It writes nothing.
class ConnectorMonitor {
 public:
  // `source` is the server whose tables are read. Throws if the connector has no offset, or one
  // that means nothing on that server.
  ConnectorMonitor(const operations::StoredConnector& connector, const stream::Context& source);

  Position read_end_of_log();

  // Calls `is_done` after each look at the state, until it holds. Gives up after `wait`, or at once
  // if nothing runs the connector.
  void await_connector(Millis wait, const std::function<bool()>& is_done);
  // For a source that is a replica. Returns whether it has all that the connector has published.
  bool await_source(Millis wait);

  // A temporary copy, which reaches the offset of the last look.
  std::shared_ptr<state::HistoryStore> copy_history();

  // These go by the last look.
  [[nodiscard]] const Offset& offset() const { return offset_; }
  [[nodiscard]] bool has_passed(const Position& position) const;
  // Why the table's topic may lack changes from before `position`. Empty if it has them all.
  [[nodiscard]] std::string lag_of(const TableId& table, const Position& position) const;
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }
  [[nodiscard]] bool reads_other_server() const;

 private:
  void refresh();
  [[nodiscard]] Position relevant(Position position) const;

  const operations::StoredConnector& connector_;
  const stream::Context& source_;
  Offset offset_;
  bool is_history_read_ = false;
  snapshot::JobRegistry jobs_;
  // Those that an open job has yet to publish.
  std::set<TableId> tables_in_jobs_;
  bool is_stopped_ = false;
};

}  // namespace binwake::verify
