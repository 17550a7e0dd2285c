#pragma once

#include <deque>

#include "model/selection.h"
#include "model/snapshot_job.h"
#include "source/ddl/statement.h"
#include "source/snapshot/job_reporting.h"

namespace binwake::snapshot {

// For a message. A long list is cut.
std::string names_of(const std::vector<TableId>& ids);

// The table filters in their stored form, and back.
CaptureScope scope_of(const Selection& selection);
Selection selection_of(CaptureScope scope);

// Opens, changes and closes jobs in response to signals, commands, renames and new filters. Each
// change is stored in the history before it takes effect.
class JobController {
 public:
  // Called before a job is closed, and after its tables or progress have changed.
  struct Hooks {
    std::function<void(const OpenJob&)> closing;
    std::function<void(const OpenJob&)> changed;
    std::function<Position()> position;
  };

  JobController(const stream::Context& context, engine::SourceListener& listener,
                Notifier& notifier, JobRegistry& registry, Hooks hooks)
      : context_(context),
        listener_(listener),
        notifier_(notifier),
        registry_(registry),
        hooks_(std::move(hooks)) {}

  OpenJob& open(SnapshotJob job);
  void close(OpenJob& open, JobEnd::Outcome outcome);

  // Queues a row of the signal table for the next `process_signals`.
  void add_row(const Table& table, Row row, const std::string& place);
  // Reads the other signal channels, and processes all that is queued.
  void poll();
  // Reads the channels too, but leaves the processing to the next `poll`.
  bool has_stop_for(const SnapshotJob& job);
  // Returns whether any signal was queued.
  bool process_signals();

  // Rows that a job has yet to read may now be under another name.
  void follow_renames(const ddl::Statement& statement);
  // Handles the tables that the filters have gained since the last start.
  void check_new_tables(bool is_all_new);

 private:
  void queue(const std::string& place, const std::function<Signal()>& read);
  void read_channels();
  void take_request(const SnapshotNote& note);
  void process_signal(const Signal& signal);
  void execute(const Signal& signal);
  void stop(const Signal& signal);
  void set_paused(bool is_paused);
  void follow_rename(OpenJob& open, const TableId& from, const TableId& to);
  void store(const OpenJob& open);
  [[nodiscard]] std::vector<TableId> list_captured_tables() const;

  const stream::Context& context_;
  engine::SourceListener& listener_;
  Notifier& notifier_;
  JobRegistry& registry_;
  Hooks hooks_;
  std::deque<Signal> signals_;
  std::vector<SnapshotNote> notes_;
};

}  // namespace binwake::snapshot
