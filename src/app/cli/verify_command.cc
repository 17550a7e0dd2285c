#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "base/unicode.h"
#include "commands/verify/repair_script.h"
#include "commands/verify/verifier.h"
#include "commands/verify_topics/topic_verifier.h"
#include "config/native/capture.h"
#include "config/native/pipeline.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "model/setting_ids.h"
#include "runtime/operations/options.h"
#include "runtime/operations/pipeline_command.h"
#include "runtime/operations/replica_run.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

using verify::Difference;
using verify::kSource;
using verify::kTarget;
using verify::Verdict;

constexpr uint64_t kListedRowsMax = 20;
constexpr size_t kShownBytesMax = 64;

std::string describe(const verify::NamedCell& cell) {
  if (!cell.value) {
    return cell.name + "=NULL";
  }
  const std::string& text = *cell.value;
  const bool is_cut = text.size() > kShownBytesMax;
  const bool is_plain =
      !is_cut && (parse_number<double>(text).has_value() || text.starts_with("0x"));
  return fmt::format("{}={}{}", cell.name,
                     is_plain ? text : quote(valid_utf8(text.substr(0, kShownBytesMax)), '\''),
                     is_cut ? "..." : "");
}

std::string describe(const verify::RowReport& row) {
  std::vector<std::string> cells;
  cells.reserve(row.key.size());
  for (const verify::NamedCell& cell : row.key) {
    cells.push_back(describe(cell));
  }
  std::string text = row.table.to_string() + (cells.empty() ? "" : ' ' + join(cells, ", "));
  if (row.kind == Difference::kChanged) {
    text += " in " + join(row.changed_columns, ", ");
  }
  return row.copies > 1 ? fmt::format("{} ({} times)", text, row.copies) : text;
}

// The command that repairs a table's topics. Empty for none. `connector` has the arguments that
// name the connector.
std::string repair_command(const verify::TableOutcome& outcome,
                           std::vector<std::string> connector) {
  if (!outcome.topics || !outcome.topics->needs_snapshot) {
    return "";
  }
  connector.insert(connector.end(), {"--table", outcome.ids[kSource].to_string()});
  if (outcome.topics->is_connector_stopped) {
    connector.emplace_back("--no-wait");
  }
  return operations::shell_command("binwake snapshot", connector);
}

std::string describe(const verify::TableOutcome& outcome) {
  if (!outcome.failure.empty()) {
    return outcome.failure;
  }
  if (outcome.is_missing) {
    return "the target has no such table. Create it, or give its name there with --rename-table";
  }
  std::vector<std::string> parts = {counted(outcome.rows[kSource], "row")};
  for (size_t kind = 0; kind < outcome.differences.size(); ++kind) {
    if (const uint64_t rows = outcome.differences.at(kind); rows > 0) {
      parts.push_back(fmt::format("{} {}", with_commas(rows), Difference::kNames.at(kind)));
    }
  }
  if (!outcome.missing_columns.empty()) {
    parts.push_back(fmt::format("the target lacks {}: {}. See --rename-column and --skip-column",
                                counted(outcome.missing_columns.size(), "column"),
                                join(outcome.missing_columns, ", ")));
  }
  return join(parts, ", ");
}

class TextReport : public verify::Listener {
 public:
  TextReport(Log& log, std::string_view lead, std::vector<std::string> connector = {})
      : log_(log), lead_(lead), connector_(std::move(connector)) {}

  void on_row(const verify::RowReport& row) override {
    // Rows with a known cause would crowd out the others.
    if (row.kind > Difference::kUnsettled) {
      return;
    }
    if (++rows_in_table_ <= kListedRowsMax) {
      print(Difference::kNames.at(row.kind), describe(row));
    } else if (rows_in_table_ == kListedRowsMax + 1) {
      print("", "and more, which --json lists");
    }
  }

  void on_table(const verify::TableOutcome& outcome) override {
    rows_in_table_ = 0;
    const auto& [source, target] = outcome.ids;
    print(
        to_upper(name_of(outcome.verdict())),
        fmt::format("{}{}: {}", source.to_string(),
                    source == target ? "" : " (as " + target.to_string() + ')', describe(outcome)));
    if (!outcome.topics) {
      return;
    }
    for (const std::string& note : outcome.topics->notes) {
      print("note", note);
    }
    if (const std::string command = repair_command(outcome, connector_); !command.empty()) {
      print("repair", command);
      if (outcome.topics->is_connector_stopped) {
        print("", log_.text("and then start the {}", setting::kConnector));
      }
    }
  }

  void on_end(const verify::Summary& summary) override {
    write(fmt::format("{}{} of {} equal, {} compared\n", lead_,
                      with_commas(summary.count(Verdict::kEqual)),
                      counted(summary.all_tables(), "table"), counted(summary.source_rows, "row")));
  }

 protected:
  void write(std::string_view text) {
    log_.clear_status();
    write_to_stdout(text);
  }

 private:
  void print(std::string_view label, std::string_view text) {
    write(fmt::format("{}{:<11}{}\n", lead_, label, printable(text)));
  }

  Log& log_;
  std::string_view lead_;
  std::vector<std::string> connector_;
  uint64_t rows_in_table_ = 0;
};

class RepairReport : public TextReport {
 public:
  RepairReport(verify::RepairDialect dialect, Log& log)
      : TextReport(log, "-- "),
        script_(
            std::move(dialect), [this](std::string_view sql) { write(sql); },
            operations::spill_folder()) {}

  void on_difference(const verify::Plan& plan, const Difference& difference) override {
    if (difference.kind == Difference::kUnsettled) {
      TextReport::on_difference(plan, difference);
    } else {
      script_.add(plan, difference);
    }
  }

  void on_table(const verify::TableOutcome& outcome) override {
    script_.end_table();
    TextReport::on_table(outcome);
  }

  void on_end(const verify::Summary& summary) override {
    script_.commit();
    TextReport::on_end(summary);
  }

 private:
  verify::RepairScript script_;
};

class JsonReport : public verify::Listener {
 public:
  explicit JsonReport(Log& log, std::vector<std::string> connector = {})
      : log_(log), connector_(std::move(connector)) {}

  void on_row(const verify::RowReport& row) override {
    Json key = Json::object();
    for (const verify::NamedCell& cell : row.key) {
      key[cell.name] = or_null(cell.value);
    }
    print({{"type", "row"},
           {"table", row.table.to_string()},
           {"kind", Difference::kNames.at(row.kind)},
           {"key", std::move(key)},
           {"columns", row.changed_columns},
           {"copies", row.copies}});
  }

  void on_table(const verify::TableOutcome& outcome) override {
    Json line = {{"type", "table"},
                 {"table", outcome.ids[kSource].to_string()},
                 {"target", outcome.topics ? join(outcome.topics->names, ",")
                                           : outcome.ids[kTarget].to_string()},
                 {"verdict", name_of(outcome.verdict())},
                 {"source_rows", outcome.rows[kSource]},
                 {"target_rows", outcome.rows[kTarget]}};
    const size_t kinds = outcome.topics ? Difference::kNames.size() : Difference::kUnsettled + 1U;
    for (size_t kind = 0; kind < kinds; ++kind) {
      line[std::string(Difference::kNames.at(kind))] = outcome.differences.at(kind);
    }
    line["missing_table"] = outcome.is_missing;
    line["missing_columns"] = outcome.missing_columns;
    line["error"] = outcome.failure.empty() ? Json() : Json(outcome.failure);
    if (outcome.topics) {
      const std::string command = repair_command(outcome, connector_);
      line["notes"] = outcome.topics->notes;
      line["repair"] = command.empty() ? Json() : Json(command);
    }
    print(line);
  }

  void on_end(const verify::Summary& summary) override {
    print({{"type", "summary"},
           {"verdict", name_of(summary.verdict())},
           {"tables", summary.all_tables()},
           {"equal_tables", summary.count(Verdict::kEqual)},
           {"source_rows", summary.source_rows}});
  }

 private:
  void print(const Json& line) {
    log_.clear_status();
    write_to_stdout(to_text(line) + '\n');
  }

  Log& log_;
  std::vector<std::string> connector_;
};

struct VerifyArguments {
  // Its paths may start with a SOURCE_URL, even before a pipeline file or a connector's files.
  operations::StateArguments state;
  std::vector<std::string> tables;
  std::optional<std::string> chunk_rows;
  std::optional<std::string> wait;
  std::optional<std::string> assumed_lag;
  bool json = false;
  bool repair_sql = false;
};

// The row list of one chunk has to fit in memory.
constexpr uint64_t kChunkRowsMax = 100'000;

// Says which of the two URLs a usage error is about.
template <typename Parse>
auto parse_operand(std::string_view name, const Parse& parse) {
  try {
    return parse();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.message());
  }
}

uint64_t read_chunk_rows(const std::string& text) {
  const uint64_t rows = parse_number<uint64_t>(text).value_or(0);
  if (rows == 0 || rows > kChunkRowsMax) {
    throw UsageError("--chunk-rows is \"{}\". Write a number from 1 to {}",
                     config::without_secrets(text), kChunkRowsMax);
  }
  return rows;
}

verify::Options read_verify_options(const VerifyArguments& arguments,
                                    const config::native::Pipeline& named) {
  const std::string& database = named.source.database;
  verify::Options options{
      .tables = config::native::select_tables(arguments.tables, database).tables.include,
      .apply_names = {named.name}};
  if (named.name.empty()) {
    options.apply_names = {"direct:" + database, "direct"};
  }
  if (arguments.chunk_rows) {
    options.chunk_rows = read_chunk_rows(*arguments.chunk_rows);
  }
  if (arguments.wait) {
    options.wait = config::parse_duration("--wait", *arguments.wait);
  }
  if (arguments.assumed_lag) {
    options.assumed_lag = config::parse_duration("--assume-lag", *arguments.assumed_lag);
  }
  return options;
}

void require_equal(const verify::Summary& summary, std::string_view if_different,
                   std::string_view if_unsettled) {
  std::vector<std::string> findings;
  const auto add = [&](Verdict verdict, std::string_view before, std::string_view after) {
    if (summary.count(verdict) > 0) {
      findings.push_back(fmt::format("{} {} of {}{}", before, with_commas(summary.count(verdict)),
                                     counted(summary.all_tables(), "table"), after));
    }
  };
  add(Verdict::kDifferent, "found differences in", if_different);
  add(Verdict::kFailed, "could not compare", "; the report says why");
  add(Verdict::kUnsettled, "could not decide on", if_unsettled);
  add(Verdict::kPartial, "a replay would not give",
      ", because of retention or of the settings. The report has notes on each");
  if (!findings.empty()) {
    throw Error("{}", join(findings, "\n"));
  }
}

void verify_replica(const VerifyArguments& arguments, const config::native::Pipeline& named,
                    Log& log, const std::stop_token& stop) {
  log.set_front_end(FrontEnd::kApply);
  const auto target = operations::parse_target(named);
  verify::Options options = read_verify_options(arguments, named);
  options.source = with_password(named.source, log, stop);
  target->log_in(ask_for_password, stop);
  std::unique_ptr<verify::Listener> report;
  if (arguments.repair_sql) {
    report = std::make_unique<RepairReport>(target->repair_dialect(), log);
  } else if (arguments.json) {
    report = std::make_unique<JsonReport>(log);
  } else {
    report = std::make_unique<TextReport>(log, "");
  }
  require_equal(verify::compare_servers(options, *target, *report, log, stop),
                arguments.repair_sql ? ". Read the script, then run it on the target"
                                     : ". --repair-sql prints the SQL that would fix the rows",
                ": the target stayed behind, or rows kept changing. Try a longer --wait");
}

verify::TopicOptions read_topic_options(const VerifyArguments& arguments,
                                        const std::string& database, Log& log) {
  verify::TopicOptions options{.tables = config::native::select_tables(arguments.tables, database)};
  options.tables.system_databases = true;
  for (const std::string& name : arguments.tables) {
    options.table_names.push_back(config::without_secrets(name));
  }
  if (arguments.wait) {
    options.wait = config::parse_duration("--wait", *arguments.wait);
  }
  config::ConfigRequest files = arguments.state.config;
  files.needs_consumer = true;
  config::ConnectorConfig loaded = setup::load_connector_config(files, log);
  // Connect only.
  if (!loaded.kafka) {
    throw UsageError(
        "verify needs bootstrap.servers to read the topics. Pass the worker's file too");
  }
  options.connector = std::move(loaded.pipeline);
  options.consumer = std::move(loaded.consumer);
  options.connector.source.addresses.clear();
  options.connector.source.replica_id = config::native::random_replica_id();
  options.connector.source.spill_folder = operations::spill_folder();
  return options;
}

// The arguments that name the same connector to another command.
std::vector<std::string> words_of(const operations::StateArguments& connector) {
  const config::ConfigRequest& request = connector.config;
  std::vector<std::string> words =
      request.pipeline ? operations::words_naming(*request.pipeline) : request.paths;
  for (const std::string& setting : request.overrides) {
    words.insert(words.end(), {"--set", setting});
  }
  if (!connector.state_folder.empty()) {
    words.insert(words.end(), {"--state-dir", connector.state_folder});
  }
  return words;
}

void refuse_replica_options(const VerifyArguments& arguments) {
  std::string flag;
  if (arguments.repair_sql || arguments.assumed_lag || arguments.chunk_rows) {
    flag = arguments.assumed_lag ? "assume-lag" : "chunk-rows";
    flag = arguments.repair_sql ? "repair-sql" : flag;
  }
  if (!flag.empty()) {
    throw UsageError("--{} is for a TARGET_URL of a replica, not for topics. Leave it out", flag);
  }
}

void verify_topics(const VerifyArguments& arguments, const verify::TopicOptions& options, Log& log,
                   const std::stop_token& stop) {
  const operations::StoredConnector connector(arguments.state, log, stop);
  std::unique_ptr<verify::Listener> report;
  if (arguments.json) {
    report = std::make_unique<JsonReport>(log, words_of(arguments.state));
  } else {
    report = std::make_unique<TextReport>(log, "", words_of(arguments.state));
  }
  require_equal(verify::compare_topics(options, connector, *report, log, stop),
                ". The report says how to repair them", "; the report says why");
}

// Takes the SOURCE_URL and its option file out of a request that names files after it.
MySqlUrl take_source_url(config::ConfigRequest& request) {
  const std::string text = request.paths[0];
  request.paths.erase(request.paths.begin());
  const auto file = request.flags.find("defaults-file");
  return parse_operand("SOURCE_URL", [&] {
    return resolve_url(text, file == request.flags.end() ? "" : file->second.at(0));
  });
}

void verify_connector(VerifyArguments arguments, const MySqlUrl& source, Log& log,
                      const std::stop_token& stop) {
  config::ConfigRequest& request = arguments.state.config;
  if (std::error_code error;
      request.paths.size() == 1 && !std::filesystem::exists(request.paths[0], error)) {
    throw UsageError(
        "TARGET_URL: this is no URL, nor the name of a config file. Write mysql://user@host:port "
        "or kafka://host:port, or check the path");
  }
  refuse_replica_options(arguments);
  request.flags.erase("defaults-file");
  if (!request.flags.empty()) {
    throw UsageError("--{} is for a TARGET_URL or a pipeline file, not for a connector's files",
                     request.flags.begin()->first);
  }
  verify::TopicOptions options = read_topic_options(arguments, source.database, log);
  options.connector.source.endpoint = with_password(source, log, stop);
  verify_topics(arguments, options, log, stop);
}

// `source` takes the place of a pipeline file's own server and login.
void verify_pipeline(VerifyArguments arguments, const std::optional<MySqlUrl>& source, Log& log,
                     const std::stop_token& stop) {
  using config::native::Destination;
  config::ConfigRequest& request = arguments.state.config;
  log.set_front_end(FrontEnd::kPipeline);
  // With a file, --table only narrows the comparison. With URLs, it is also run's flag.
  if (config::is_url(request.paths[0]) && !arguments.tables.empty()) {
    request.flags["table"] = arguments.tables;
  }
  config::native::Pipeline named = setup::load_pipeline(request, log);
  if (source) {
    named.source = {source->endpoint, source->addresses, source->has_password,
                    named.source.database};
  }
  if (named.destination == Destination::kStdout) {
    throw UsageError("{} has no destination to compare with. Give it a to:", named.file);
  }
  if (named.destination == Destination::kReplica) {
    verify_replica(arguments, named, log, stop);
    return;
  }
  refuse_replica_options(arguments);
  adopt_pipeline(std::move(named), request, arguments.state.state_folder, log, stop);
  arguments.tables = with_database(arguments.tables, request);
  verify_topics(arguments, read_topic_options(arguments, "", log), log, stop);
}

void verify_command(const VerifyArguments& given, Log& log, const std::stop_token& stop) {
  VerifyArguments arguments = given;
  config::ConfigRequest& request = arguments.state.config;
  const auto urls = static_cast<size_t>(std::ranges::count_if(request.paths, config::is_url));
  const bool starts_with_url = config::is_url(request.paths.at(0));
  if (!starts_with_url && (request.paths.size() > 1 || !setup::names_pipeline(request))) {
    throw UsageError(
        "SOURCE_URL: the URL has to start with mysql://. Only a pipeline file can stand alone");
  }
  if (starts_with_url && request.paths.size() == 1 && !request.flags.contains("to")) {
    throw UsageError(
        "a pipeline file, a connector's files or a TARGET_URL is required. See binwake verify "
        "--help");
  }
  if (urls > 1 && request.paths.size() > 2) {
    throw UsageError("there is one argument too many. Give one TARGET_URL, or else config files");
  }
  if (!starts_with_url || urls == request.paths.size()) {
    verify_pipeline(arguments, std::nullopt, log, stop);
    return;
  }
  const MySqlUrl source = take_source_url(request);
  if (setup::names_pipeline(request)) {
    verify_pipeline(arguments, source, log, stop);
  } else {
    verify_connector(arguments, source, log, stop);
  }
}

}  // namespace

void add_verify_command(CLI::App& app, Command& chosen) {
  CLI::App& verify = *app.add_subcommand(
      "verify", "Compare a server's tables with a replica, or with Kafka's topics");
  auto& arguments = bind_command(verify, chosen, verify_command);
  config::ConfigRequest& request = arguments.state.config;
  add_tables(verify, arguments.tables);
  add_pipeline_flags(verify, request, InHelp::kListed,
                     {"name", "exclude-table", "mask", "skip-column", "unmask", "defaults-file"});
  verify.get_option("--name")->description("As given to binwake run or binwake apply");
  CLI::Option* json = verify.add_flag("--json", arguments.json, "Print one JSON object per line");
  add_optional(verify, "--wait", arguments.wait, "DURATION",
               "How long to wait for the copy to catch up (default: 60s)");
  const size_t shared_options = verify.get_options().size();
  verify
      .add_flag("--repair-sql", arguments.repair_sql,
                "Print the SQL that would repair the replica. None of it is run")
      ->excludes(json);
  add_optional(
      verify, "--assume-lag", arguments.assumed_lag, "DURATION",
      "Assume that the replica is at most this far behind, instead of reading its position");
  add_optional(verify, "--chunk-rows", arguments.chunk_rows, "N",
               "How many rows one checksum covers (default: 10000)");
  add_pipeline_flags(verify, request, InHelp::kListed,
                     {"rename-database", "rename-table", "rename-column", "state-database"});
  const std::vector<CLI::Option*> options = verify.get_options();
  for (CLI::Option* option : std::span(options).subspan(shared_options)) {
    option->group("Options for a replica");
  }
  add_pipeline_operands(verify, arguments.state)
      ->description(
          "A pipeline file. Or SOURCE_URL, and then a TARGET_URL (mysql:// or kafka://), a "
          "pipeline file or a Debezium connector's files")
      ->required();
  verify.footer(
      "Give the same flags as to run or apply. It only reads, and both sides may take writes\n"
      "meanwhile. Exit status: 0 equal, 1 different or not decided, 2 wrong usage.\n\n"
      "Examples:\n"
      "  binwake verify shop.yaml\n"
      "  binwake verify mysql://cdc@db1/shop kafka://broker:9092 --mask shop.customers.email\n"
      "  binwake verify mysql://cdc@db1/shop mysql://cdc@db2\n"
      "  binwake verify mysql://cdc@db1 mysql://cdc@db2 --table shop.orders --repair-sql > "
      "repair.sql\n"
      "  binwake verify mysql://cdc@db1 worker.properties connector.json");
}

}  // namespace binwake::cli
