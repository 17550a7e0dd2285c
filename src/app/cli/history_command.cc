#include "app/cli/position_printer.h"
#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "config/native/capture.h"
#include "config/time_parser.h"
#include "model/table_description.h"
#include "runtime/operations/history_listing.h"
#include "runtime/rewind/definitions.h"
#include "state/stored_history.h"

namespace binwake::cli {
namespace {

struct HistoryArguments {
  operations::StateArguments state;
  std::vector<std::string> tables;
  std::optional<std::string> at;
  bool json = false;
};

void print_entry(const operations::HistoryEntry& entry, bool as_json,
                 const PositionPrinter& printer) {
  const std::string line =
      as_json ? to_text(entry.to_json())
              : printable(fmt::format("{}  {}  {:<8}  {}{}", printer.time(entry.epoch_micros),
                                      entry.position.in_log.to_string(), entry.kind,
                                      entry.database.empty() ? "" : entry.database + ": ",
                                      on_one_line(entry.text)));
  write_to_stdout(line + '\n');
}

void list_records(const HistoryArguments& arguments, const rewind::ConnectorStores& state,
                  const PositionPrinter& printer) {
  const Selection wanted = config::native::select_tables(arguments.tables, "");
  const auto is_wanted = [&](const TableId& id) { return wanted.has_table(id); };
  std::optional<operations::HistoryEntry> last;
  operations::list_history(state, [&](const operations::HistoryEntry& entry) {
    if ((arguments.tables.empty() || std::ranges::any_of(entry.tables, is_wanted)) &&
        !(last && last->is_same_statement(entry))) {
      print_entry(entry, arguments.json, printer);
      last = entry;
    }
  });
  if (!last) {
    throw Error("{} has no record {}. Check the names, and {}", state.history->place(),
                arguments.tables.empty() ? "for the prefix " + state.topic_prefix : "of that table",
                arguments.state.config.pipeline ? "give the same arguments as to binwake run"
                                                : "that the worker's file is given");
  }
}

// Builds the catalog from the history alone, which outlasts the binlog and has each DDL's time.
std::optional<ddl::Catalog> catalog_from_history(const rewind::ConnectorStores& state,
                                                 const stream::Context& context,
                                                 const rewind::HistoryIndex& outline,
                                                 int64_t epoch_micros) {
  std::optional<Position> latest;
  state::read_history(*state.history, state.topic_prefix, [&](const HistoryRecord& record) {
    const Position& position = record.position;
    const bool is_before =
        position.epoch_seconds != 0 && position.epoch_seconds * kMicrosPerSecond < epoch_micros;
    if (is_before && (!latest || position.has_reached(*latest))) {
      latest = position;
    }
  });
  for (const rewind::HistorySegment& each : outline.segments()) {
    if (latest && latest->has_reached(each.from) && each.until.has_reached(*latest)) {
      // Use the file position, which follows the statement in Debezium's records too.
      return rewind::replay_segment(state, context, each, {latest->in_log});
    }
  }
  return std::nullopt;
}

ddl::Catalog find_catalog(const operations::StoredConnector& connector, const locate::Point& point,
                          Log& log, const std::stop_token& stop) {
  const rewind::ConnectorStores& state = connector.state();
  const auto outline = rewind::HistoryIndex::read(state, rewind::CurrentOffset::load(state));
  locate::ServerLog server(connector.source(), log, stop);
  try {
    return rewind::find_definitions(state, server, outline, server.locator.locate(point).position)
        .catalog;
  } catch (const locate::NotInLog&) {
    const auto* time = std::get_if<locate::Time>(&point);
    auto catalog = time != nullptr
                       ? catalog_from_history(state, server.context(), outline, time->epoch_micros)
                       : std::nullopt;
    if (!catalog) {
      throw;
    }
    log.info(
        "the binlog no longer reaches that time, so this goes by the whole seconds in the history");
    return *catalog;
  }
}

void print_definitions(const ddl::Catalog& catalog, const Selection& wanted, bool as_json) {
  bool has_any = false;
  for (const auto& [id, table] : catalog.tables()) {
    if (!wanted.has_table(id)) {
      continue;
    }
    has_any = true;
    const std::string sql = create_table_sql(*table);
    if (as_json) {
      const Json described =
          describe_for_event({.id = id, .table = table}, {.with_comments = true});
      write_to_stdout(
          to_text(
              {{"table", id.to_string()}, {"ddl", sql}, {"definition", described.at("table")}}) +
          '\n');
      continue;
    }
    for (const std::string& line : split(sql + ';', '\n')) {
      const bool is_inside = !line.starts_with("CREATE") && !line.starts_with(')');
      write_to_stdout((is_inside ? "  " : "") + printable(line) + '\n');
    }
  }
  if (!has_any) {
    throw Error(
        "no such table existed at that point, or neither the history nor the log shows its "
        "definition. Without --at, the DDL is listed");
  }
}

void history_command(const HistoryArguments& given, Log& log, const std::stop_token& stop) {
  HistoryArguments arguments = given;
  const auto times = config::TimeContext::current(arguments.state.zone);
  const auto at =
      arguments.at ? std::optional(config::parse_point(*arguments.at, times)) : std::nullopt;
  arguments.state = with_pipeline(given.state, log, stop);
  arguments.tables = with_database(given.tables, arguments.state.config);
  const operations::StoredConnector connector = open_state(arguments.state, log, stop);
  // Connect only: a pipeline's history is always in reach.
  if (!connector.state().has_history) {
    throw Error(
        "the connector's schema history is out of reach. Check schema.history.internal.kafka.topic "
        "and schema.history.internal.kafka.bootstrap.servers, or --state-dir");
  }
  if (!at) {
    list_records(arguments, connector.state(), PositionPrinter(times.zone));
    return;
  }
  const Selection wanted = arguments.tables.empty()
                               ? connector.source().selection
                               : config::native::select_tables(arguments.tables, "");
  print_definitions(find_catalog(connector, at->point, log, stop), wanted, arguments.json);
}

}  // namespace

void add_history_command(CLI::App& app, Command& chosen) {
  CLI::App& history = *app.add_subcommand(
      "history", "List a pipeline's schema changes, or show its tables at a point in time");
  auto& arguments = bind_command(history, chosen, history_command);
  add_tables(history, arguments.tables);
  add_optional(history, "--at", arguments.at, "POINT",
               "Print each table's CREATE TABLE as it was at this point");
  history.add_flag("--json", arguments.json, "Print one JSON object per line");
  add_state(history, arguments.state);
  history.footer(
      std::string(kPointHelp) + kPipelineHelp +
      "Examples:\n"
      "  binwake history shop.yaml\n"
      "  binwake history worker.properties connector.json --table shop.orders --at \"2d ago\"");
}

}  // namespace binwake::cli
