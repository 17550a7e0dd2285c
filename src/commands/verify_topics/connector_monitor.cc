#include "commands/verify_topics/connector_monitor.h"

#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "runtime/recovery/auxiliary_run.h"
#include "state/stored_history.h"

namespace binwake::verify {
namespace {

constexpr Millis kLookPeriod{100};

}  // namespace

ConnectorMonitor::ConnectorMonitor(const operations::StoredConnector& connector,
                                   const stream::Context& source)
    : connector_(connector), source_(source) {
  refresh();
  if (reads_other_server() && !(offset_.resume.gtids && source.server.has_gtids)) {
    throw UsageError(
        "{} {} reads another server, and without GTIDs its offset says nothing about this one. "
        "Give that server as SOURCE_URL",
        setting::kConnector, connector.state().name);
  }
  is_stopped_ = connector.run_state().kind == operations::RunState::Kind::kStopped;
}

// A job is in the history before the offset passes its cause, so the offset is read first.
void ConnectorMonitor::refresh() {
  const rewind::ConnectorStores& state = connector_.state();
  const auto current = rewind::CurrentOffset::load(state);
  current.require_valid(state);
  if (!current.stored || !state.has_history) {
    throw Error(
        "{} {} has no {}. Give the same arguments and --state-dir as to binwake run, once that has "
        "started",
        setting::kConnector, state.name,
        current.stored ? "schema history within reach" : "offset in " + state.offsets->place());
  }
  offset_ = current.stored->offset;
  const auto read =
      std::exchange(is_history_read_, true) ? state::read_new_notes : state::read_notes;
  for (const SnapshotNote& note : read(*state.history, state.topic_prefix)) {
    jobs_.add(note);
  }
  tables_in_jobs_.clear();
  for (const snapshot::OpenJob& open : jobs_.jobs()) {
    if (open.job.kind != SnapshotKind::kInitial) {
      tables_in_jobs_.insert(open.job.tables.begin(), open.job.tables.end());
    }
  }
}

std::shared_ptr<state::HistoryStore> ConnectorMonitor::copy_history() {
  // This read passes the notes that the next look would have taken as new.
  is_history_read_ = false;
  jobs_ = {};
  return recovery::make_scratch_stores(connector_.state(), *connector_.state().history).history;
}

bool ConnectorMonitor::reads_other_server() const {
  return offset_.log && !source_.server.is(offset_.log->server);
}

Position ConnectorMonitor::relevant(Position position) const {
  if (position.gtids) {
    position.gtids = source_.relevant(*position.gtids);
  }
  return position;
}

Position ConnectorMonitor::read_end_of_log() {
  mysql::Connection connection = source_.connect();
  return mysql::read_end_of_log(connection, source_.server);
}

void ConnectorMonitor::await_connector(Millis wait, const std::function<bool()>& is_done) {
  constexpr Millis kRunStatePeriod{2000};
  const Instant deadline = source_.clock.now() + wait;
  Instant next_run_state = source_.clock.now();
  while (true) {
    const Offset before = offset_;
    refresh();
    if (is_done() || source_.clock.now() >= deadline) {
      return;
    }
    if (offset_ != before) {
      is_stopped_ = false;
    } else if (source_.clock.now() >= next_run_state) {
      is_stopped_ = connector_.run_state().kind == operations::RunState::Kind::kStopped;
      next_run_state = source_.clock.now() + kRunStatePeriod;
    }
    if (is_stopped_) {
      return;
    }
    source_.clock.sleep(kLookPeriod, source_.stop);
    source_.throw_if_stopped();
  }
}

bool ConnectorMonitor::await_source(Millis wait) {
  refresh();
  const Instant deadline = source_.clock.now() + wait;
  while (reads_other_server() && !read_end_of_log().has_reached(relevant(offset_.furthest()))) {
    if (source_.clock.now() >= deadline) {
      return false;
    }
    source_.clock.sleep(kLookPeriod, source_.stop);
    source_.throw_if_stopped();
  }
  return true;
}

bool ConnectorMonitor::has_passed(const Position& position) const {
  return !offset_.snapshot_unfinished && offset_.furthest().has_reached(relevant(position));
}

std::string ConnectorMonitor::lag_of(const TableId& table, const Position& position) const {
  std::string_view lag;
  if (offset_.snapshot_unfinished || tables_in_jobs_.contains(table)) {
    lag = "has a snapshot to finish";
  } else if (!has_passed(position)) {
    lag = "is behind the source";
  } else if (offset_.cascades && offset_.cascades->has_pending) {
    lag = "has cascades to publish";
  } else {
    return "";
  }
  return source_.log.text(
      "the {} {}{}", setting::kConnector, lag,
      is_stopped_ ? ", and is not running. Start it, and verify again" : ". Try a longer --wait");
}

}  // namespace binwake::verify
