#include "source/snapshot/job_controller.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "source/snapshot/cascades.h"
#include "source/snapshot/job_reporting.h"
#include "source/snapshot/signal_parser.h"
#include "source/snapshot/table_query.h"
#include "source/stream/definitions.h"

namespace binwake::snapshot {
namespace {

void put(CaptureScope& scope, const std::string& key, const std::vector<Pattern>& patterns) {
  for (const Pattern& pattern : patterns) {
    scope[key].push_back(pattern.expression());
  }
}

std::vector<Pattern> patterns_of(const std::vector<std::string>& expressions) {
  return {expressions.begin(), expressions.end()};
}

bool is_named(const std::vector<std::string>& patterns, const TableId& id) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& each) { return matches_table(each, id); });
}

}  // namespace

std::string names_of(const std::vector<TableId>& ids) {
  constexpr size_t kNamedMax = 20;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(ids.size(), kNamedMax); ++i) {
    names.push_back(ids[i].to_string());
  }
  return join(names, ", ") +
         (ids.size() > kNamedMax ? fmt::format(" and {} more", ids.size() - kNamedMax) : "");
}

CaptureScope scope_of(const Selection& selection) {
  CaptureScope scope;
  put(scope, "database.include.list", selection.databases.include);
  put(scope, "database.exclude.list", selection.databases.exclude);
  put(scope, "table.include.list", selection.tables.include);
  put(scope, "table.exclude.list", selection.tables.exclude);
  if (selection.system_databases) {
    scope["table.ignore.builtin"] = {"false"};
  }
  return scope;
}

Selection selection_of(CaptureScope scope) {
  return {
      .databases = {patterns_of(scope["database.include.list"]),
                    patterns_of(scope["database.exclude.list"])},
      .tables = {patterns_of(scope["table.include.list"]),
                 patterns_of(scope["table.exclude.list"])},
      .system_databases = scope.contains("table.ignore.builtin"),
  };
}

OpenJob& JobController::open(SnapshotJob job) {
  listener_.store_notes(notes_of(job), hooks_.position());
  return registry_.open(std::move(job));
}

void JobController::store(const OpenJob& open) {
  listener_.store_notes(notes_of(open.job), hooks_.position());
  hooks_.changed(open);
}

void JobController::close(OpenJob& open, JobEnd::Outcome outcome) {
  const JobEnd end{open.job.uid, outcome, open.progress.rows,
                   open.problems.empty() ? "" : open.problems[0]};
  // Only the offset keeps a full snapshot open.
  if (open.job.kind != SnapshotKind::kInitial) {
    listener_.store_notes({{end}}, hooks_.position());
  }
  hooks_.closing(open);
  registry_.close(end);
}

void JobController::add_row(const Table& table, Row row, const std::string& place) {
  if (table.columns.size() != 3) {
    context_.log.warn_once("the signal table {} needs exactly three columns: id, type and data",
                           table.id.to_string());
    return;
  }
  const auto text = [&](size_t index) {
    if (row[index].state != Value::State::kPresent) {
      return std::string();
    }
    return is_integer(table.columns[index].type) ? std::to_string(row[index].integer)
                                                 : std::string(row[index].bytes);
  };
  queue(place, [&] { return read_signal(place, text(0), text(1), text(2)); });
}

void JobController::queue(const std::string& place, const std::function<Signal()>& read) {
  try {
    signals_.push_back(read());
  } catch (const Error& error) {
    context_.log.warn(
        "the signal at {} is ignored: {}. Its data is JSON, such as {{\"data-collections\": "
        "[\"db.table\"]}}",
        place, error.message());
  }
}

void JobController::read_channels() {
  std::ranges::move(listener_.read_requests(), std::back_inserter(notes_));
  for (const SignalText& text : listener_.read_signals()) {
    queue(text.place, [&] { return read_signal(text); });
  }
}

bool JobController::has_stop_for(const SnapshotJob& job) {
  if (job.kind == SnapshotKind::kInitial) {
    return false;
  }
  read_channels();
  return std::ranges::count(signals_, "stop-snapshot", &Signal::type) > 0 ||
         std::ranges::any_of(notes_, [&](const SnapshotNote& note) {
           const auto* end = std::get_if<JobEnd>(&note.body);
           return end != nullptr && end->uid == job.uid;
         });
}

void JobController::poll() {
  read_channels();
  for (const SnapshotNote& note : std::exchange(notes_, {})) {
    take_request(note);
  }
  process_signals();
  listener_.acknowledge_signals();
}

void JobController::take_request(const SnapshotNote& note) {
  if (const auto* part = std::get_if<JobPart>(&note.body);
      part != nullptr && !registry_.knows(part->job.uid)) {
    if (const OpenJob* open = registry_.add(note)) {
      context_.log.info("binwake snapshot asks for {}", names_of(open->job.tables));
    }
  } else if (const auto* end = std::get_if<JobEnd>(&note.body)) {
    if (const OpenJob* open = registry_.find(end->uid)) {
      context_.log.info("the {} of {} is stopped", name_of(open->job.kind),
                        names_of(open->pending_tables()));
      notifier_.aborted(*open, {});
      hooks_.closing(*open);
      registry_.close(*end);
    }
  }
}

bool JobController::process_signals() {
  const bool has_any = !signals_.empty();
  // A signal that fails on a lost connection stays queued for the next call.
  for (; !signals_.empty(); signals_.pop_front()) {
    process_signal(signals_.front());
  }
  return has_any;
}

void JobController::process_signal(const Signal& signal) {
  if (signal.type == "execute-snapshot") {
    execute(signal);
  } else if (signal.type == "stop-snapshot") {
    stop(signal);
  } else if (signal.type == "pause-snapshot" || signal.type == "resume-snapshot") {
    set_paused(signal.type == "pause-snapshot");
  } else if (signal.type == "log") {
    context_.log.info("signal {}: {}", signal.id, signal.message);
  } else if (!signal.type.starts_with("snapshot-window-")) {
    context_.log.warn(
        "the signal at {} is ignored: its type is \"{}\". Those that work are execute-snapshot, "
        "stop-snapshot, pause-snapshot, resume-snapshot and log",
        signal.place, signal.type);
  }
}

void JobController::execute(const Signal& signal) {
  SnapshotJob job{signal.place + ' ' + signal.id.substr(0, 100),
                  signal.id,
                  signal.kind,
                  {},
                  signal.conditions,
                  signal.surrogate_key};
  if (registry_.knows(job.uid)) {
    return;
  }
  std::vector<TableId> others = list_captured_tables();
  for (const std::string& pattern : signal.tables) {
    const size_t before = job.tables.size();
    const auto rest = std::ranges::stable_partition(
        others, [&](const TableId& id) { return !matches_table(pattern, id); });
    job.tables.insert(job.tables.end(), rest.begin(), rest.end());
    others.erase(rest.begin(), rest.end());
    if (job.tables.size() == before &&
        !std::ranges::any_of(job.tables, std::bind_front(matches_table, pattern))) {
      context_.log.warn("signal {} names {}, which matches no captured table. Write database.table",
                        signal.id, pattern);
    }
  }
  if (job.tables.empty()) {
    context_.log.warn("the signal at {} is ignored: its data-collections names no captured table",
                      signal.place);
    return;
  }
  for (const RowCondition& condition : job.conditions) {
    if (std::ranges::none_of(job.tables, std::bind_front(matches_table, condition.tables))) {
      context_.log.warn(
          "the signal at {} is ignored: it has a condition for {}, which is none of its tables. "
          "Write database.table",
          signal.place, condition.tables);
      return;
    }
  }
  context_.log.info("signal {} asks for {}", signal.id, names_of(job.tables));
  open(std::move(job));
}

void JobController::stop(const Signal& signal) {
  for (auto each = registry_.jobs().begin(); each != registry_.jobs().end();) {
    OpenJob& open = *each++;
    if (open.job.kind == SnapshotKind::kInitial || open.is_read()) {
      continue;
    }
    std::vector<TableId> stopped;
    for (TableId& id : std::span(open.job.tables).subspan(open.progress.table)) {
      if (!id.name.empty() && (signal.tables.empty() || is_named(signal.tables, id))) {
        stopped.push_back(std::exchange(id, TableId()));
      }
    }
    if (stopped.empty()) {
      continue;
    }
    context_.log.info("signal {} stops the {} of {}", signal.id, name_of(open.job.kind),
                      names_of(stopped));
    notifier_.aborted(open, signal.tables.empty() ? std::vector<TableId>() : stopped);
    if (open.pending_tables().empty()) {
      close(open, JobEnd::Outcome::kStopped);
    } else {
      store(open);
    }
  }
}

void JobController::set_paused(bool is_paused) {
  for (OpenJob& open : registry_.jobs()) {
    if (open.job.kind == SnapshotKind::kIncremental && !open.is_read() &&
        open.progress.is_paused != is_paused) {
      open.progress.is_paused = is_paused;
      context_.log.info("the incremental snapshot of {} is {}", names_of(open.pending_tables()),
                        is_paused ? "paused" : "resumed");
      notifier_.paused_or_resumed(open);
      hooks_.changed(open);
    }
  }
}

void JobController::follow_renames(const ddl::Statement& statement) {
  for (OpenJob& open : registry_.jobs()) {
    for (const auto& [from, to] : statement.renames()) {
      follow_rename(open, from, to);
    }
  }
}

void JobController::follow_rename(OpenJob& open, const TableId& from, const TableId& to) {
  if (open.is_read() || from == to) {
    return;
  }
  const std::vector<TableId> pending = open.pending_tables();
  const TableId& current = open.job.tables[open.progress.table];
  if (current == from || current == to) {
    open.restart_table();
    hooks_.changed(open);
  }
  // A requested snapshot is of a table name, but a full snapshot has to cover all rows.
  if (open.job.kind == SnapshotKind::kInitial && std::ranges::count(pending, from) > 0 &&
      std::ranges::count(pending, to) == 0) {
    if (restriction_of(context_, open.job, from).empty()) {
      open.job.tables.push_back(to);
      store(open);
    } else {
      context_.log.warn(
          "table {} is now {}, and its SELECT override holds only for the old name. The snapshot "
          "leaves it out; binwake snapshot --where reads it",
          from.to_string(), to.to_string());
    }
  }
}

void JobController::check_new_tables(bool is_all_new) {
  const CaptureScope scope = scope_of(context_.options.selection);
  if (registry_.scope() == scope) {
    return;
  }
  std::vector<TableId> added;
  if (registry_.scope() && !is_all_new) {
    Selection before = selection_of(*registry_.scope());
    before.signal_tables = context_.options.selection.signal_tables;
    const std::vector<Pattern>& readable = context_.options.snapshot.tables;
    std::ranges::copy_if(list_captured_tables(), std::back_inserter(added), [&](const TableId& id) {
      return !before.has_table(id) && (readable.empty() || matches_any(readable, id.to_string()));
    });
    sort_parents_first(context_, added);
  }
  if (OpenJob* unfinished = registry_.initial(); unfinished != nullptr && !added.empty()) {
    unfinished->job.tables.insert(unfinished->job.tables.end(), added.begin(), added.end());
    store(*unfinished);
  } else if (!added.empty() && context_.options.snapshot.backfills_new_tables) {
    context_.log.info(
        "the filters now select {}. The existing rows are read while the stream continues",
        names_of(added));
    // A replica is filled as at its first start. A topic may have rows from an earlier capture.
    const bool is_for_topics = !context_.options.snapshot.needs_exact_passes;
    open({.uid = new_uuid(context_.clock.epoch_millis()),
          .kind = SnapshotKind::kIncremental,
          .tables = added,
          .deletes_stale_keys = is_for_topics,
          .is_follow_up = is_for_topics});
  } else if (!added.empty()) {
    context_.log.warn(
        "the filters now select {}. Only changes from here on are published. For the existing "
        "rows, run binwake snapshot CONFIG... --table {}{}",
        names_of(added), added[0].to_string(),
        UserMessage("; {}=parallel does that for tables added later", setting::kSnapshotNewTables)
            .or_else(""));
  }
  listener_.store_notes({{scope}}, hooks_.position());
  registry_.add({scope});
}

std::vector<TableId> JobController::list_captured_tables() const {
  mysql::Connection connection = context_.connect();
  return stream::list_captured_tables(context_, connection);
}

}  // namespace binwake::snapshot
