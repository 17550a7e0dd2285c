#include "runtime/operations/snapshot_requester.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"
#include "config/native/capture.h"
#include "encode/debezium/topics.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "source/snapshot/job_registry.h"
#include "source/stream/context.h"
#include "source/stream/definitions.h"
#include "state/stored_history.h"

namespace binwake::operations {
namespace {

Position require_own_offset(const rewind::ConnectorStores& state) {
  const auto current = rewind::CurrentOffset::load(state);
  if (!current.stored) {
    throw Error(
        "{} {} has no usable offset in {}, so it is not running from there. Give the same {} and "
        "--state-dir as to binwake run",
        setting::kConnector, state.name, state.offsets->place(),
        UserMessage("files, --stdout").for_pipeline("URLs, --name"));
  }
  if (!current.stored->is_binwakes && current.stored->lease_epoch_millis == 0) {
    throw Error(
        "the offset of connector {} is Debezium's, and Debezium takes no such request. Send it a "
        "signal, or start binwake run in its place",
        state.name);
  }
  if (!state.has_history) {
    throw Error(
        "a snapshot request is stored in the {0}'s schema history, which cannot be reached from "
        "here. Run this where the {0} runs, with its --state-dir",
        setting::kConnector);
  }
  return *current.position();
}

void append_command_notes(const rewind::ConnectorStores& state, std::vector<SnapshotNote> notes,
                          const Position& position) {
  for (SnapshotNote& note : notes) {
    note.from_command = true;
  }
  state::append_notes(*state.history, notes, position,
                      {state.topic_prefix, Clock().epoch_millis()});
}

std::vector<stream::ListedTable> choose_tables(const stream::Context& context,
                                               mysql::Connection& connection,
                                               const std::vector<std::string>& names) {
  const std::vector<stream::ListedTable> listed = stream::list_tables(context, connection, true);
  std::vector<stream::ListedTable> chosen;
  std::set<TableId> ids;
  for (const std::string& name : names) {
    const Selection named = config::native::select_tables({name}, "");
    bool exists = false;
    bool is_captured = false;
    for (const stream::ListedTable& table : listed) {
      const bool is_named = named.has_table(table.id);
      exists = exists || is_named;
      if (is_named && context.options.selection.has_table(table.id)) {
        is_captured = true;
        if (ids.insert(table.id).second) {
          chosen.push_back(table);
        }
      }
    }
    if (!exists) {
      throw Error("user {} sees no table {}. Check its name, with its capitals, and the grants",
                  context.options.endpoint.user, name);
    }
    if (!is_captured) {
      throw Error("the {0} does not capture {1}. Add it to the filters and restart the {0} first",
                  setting::kConnector, name);
    }
  }
  return chosen;
}

std::string check_condition(mysql::Connection& connection, const SnapshotJob& job,
                            const SnapshotParams& params) {
  const std::string& where = *params.where;
  std::string filter = "(\n" + where.substr(0, where.find_last_not_of("; \t\r\n") + 1) + "\n)";
  for (const TableId& id : job.tables) {
    try {
      connection.execute("USE " + quote_name(id.database));
      connection.execute(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 0", id.to_sql(), filter));
    } catch (const mysql::Refusal& refusal) {
      throw UsageError("{} does not work on table {}: {}. Give what would follow WHERE",
                       params.where_name, id.to_string(), on_one_line(refusal.what()));
    }
  }
  return filter;
}

}  // namespace

SnapshotRequester::SnapshotRequester(const StoredConnector& connector)
    : connector_(connector), position_(require_own_offset(connector.state())) {}

SnapshotJob SnapshotRequester::submit(const SnapshotParams& params, Log& log,
                                      const std::stop_token& stop) {
  SnapshotJob job;
  job.uid = job.signal_id = new_uuid(Clock().epoch_millis());
  job.kind = params.is_blocking ? SnapshotKind::kBlocking : SnapshotKind::kIncremental;
  const stream::StandaloneContext standalone(connector_.source(), log, stop);
  mysql::Connection connection = standalone.context().connect();
  for (const stream::ListedTable& table :
       choose_tables(standalone.context(), connection, params.tables)) {
    job.tables.push_back(table.id);
    job.estimated_rows += params.where ? 0 : table.estimated_rows;
  }
  if (params.where) {
    job.conditions = {{".*", check_condition(connection, job, params)}};
  }
  job.deletes_stale_keys = !params.where;
  append_command_notes(connector_.state(), notes_of(job), position_);
  return job;
}

size_t SnapshotRequester::cancel(const std::vector<std::string>& tables) {
  const rewind::ConnectorStores& state = connector_.state();
  snapshot::JobRegistry registry;
  for (const SnapshotNote& note : state::read_notes(*state.history, state.topic_prefix)) {
    registry.add(note);
  }
  const Selection named = config::native::select_tables(tables, "");
  std::vector<SnapshotNote> ends;
  for (const snapshot::OpenJob& open : registry.jobs()) {
    const bool is_named =
        tables.empty() || std::ranges::any_of(open.job.tables, [&](const TableId& id) {
          return named.has_table(id);
        });
    if (is_named && open.job.kind != SnapshotKind::kInitial) {
      ends.push_back({JobEnd{open.job.uid, JobEnd::Outcome::kStopped}});
    }
  }
  append_command_notes(state, ends, position_);
  return ends.size();
}

}  // namespace binwake::operations
