#include "app/cli/target.h"
#include "app/cli/verify_reports.h"
#include "base/text.h"
#include "commands/verify/verifier.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "runtime/operations/options.h"

namespace binwake::cli {
namespace {

struct VerifyArguments {
  std::string source_url;
  TargetArguments target;
  std::vector<std::string> tables;
  std::optional<std::string> chunk_rows;
  std::optional<std::string> wait;
  std::optional<std::string> assumed_lag;
  bool json = false;
  bool repair_sql = false;
};

using verify::Verdict;

// The row list of one chunk has to fit in memory.
constexpr uint64_t kChunkRowsMax = 100'000;

MySqlUrl read_url(std::string_view name, const std::string& text, const std::string& option_file) {
  try {
    return resolve_url(text, option_file);
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.what());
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

verify::Options read_verify_options(const VerifyArguments& arguments, const std::stop_token& stop) {
  const auto source = read_url("SOURCE_URL", arguments.source_url, arguments.target.option_file);
  const auto target = read_url("TARGET_URL", arguments.target.url, arguments.target.option_file);
  verify::Options options{
      .selection = operations::select_tables(arguments.tables, source.database),
      .naming = arguments.target.read_spec().naming,
      .state_database = arguments.target.state_database,
  };
  options.naming.default_database = target.database;
  for (const std::string& name : arguments.tables) {
    options.table_names.push_back(config::without_secrets(name));
  }
  options.apply_names = {arguments.target.name};
  if (arguments.target.name.empty()) {
    options.apply_names = {"direct:" + source.database, "direct"};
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
  options.endpoints = {with_password(source, stop), with_password(target, stop)};
  return options;
}

void require_equal(const verify::Summary& summary, bool has_printed_repair) {
  std::vector<std::string> findings;
  const auto add = [&](Verdict verdict, std::string_view finding) {
    if (summary.count(verdict) > 0) {
      findings.push_back(fmt::format(fmt::runtime(finding),
                                     fmt::format("{} of {}", with_commas(summary.count(verdict)),
                                                 counted(summary.all_tables(), "table"))));
    }
  };
  add(Verdict::kDifferent,
      has_printed_repair ? "found differences in {}. Read the script, then run it on the target"
                         : "found differences in {}. --repair-sql prints what would mend rows");
  add(Verdict::kFailed, "could not compare {}; the report says why");
  add(Verdict::kUnsettled,
      "could not decide on {}: the target stayed behind, or rows kept changing. Try a longer "
      "--wait");
  if (!findings.empty()) {
    throw Error("{}", join(findings, "\n"));
  }
}

void verify_command(const VerifyArguments& arguments, Log& log, const std::stop_token& stop) {
  const verify::Options options = read_verify_options(arguments, stop);
  const auto make_report = arguments.json         ? make_json_report
                           : arguments.repair_sql ? make_repair_report
                                                  : make_text_report;
  require_equal(verify::compare_servers(options, *make_report(log), log, stop),
                arguments.repair_sql);
}

}  // namespace

void add_verify_command(CLI::App& app, Command& chosen) {
  CLI::App& verify =
      *app.add_subcommand("verify", "Compare a server's tables with their copies, row by row");
  auto& arguments = bind_command(verify, chosen, verify_command);
  verify
      .add_option("SOURCE_URL", arguments.source_url, "mysql://user:password@host:port[/database]")
      ->required()
      ->type_name("");
  verify
      .add_option("TARGET_URL", arguments.target.url,
                  "The replica, or any other copy. With a /database, the tables are there")
      ->required()
      ->type_name("");
  add_tables(verify, arguments.tables);
  add_naming(verify, arguments.target);
  CLI::Option* json = verify.add_flag("--json", arguments.json, "One JSON object a line");
  verify
      .add_flag("--repair-sql", arguments.repair_sql,
                "Print the SQL that would mend the target. None of it is run")
      ->excludes(json);
  add_optional(verify, "--wait", arguments.wait, "DURATION",
               "How long to wait for the target to catch up (default: 60s)");
  add_optional(verify, "--assume-lag", arguments.assumed_lag, "DURATION",
               "Take the target to be at most this far behind, and do not read its position");
  add_optional(verify, "--chunk-rows", arguments.chunk_rows, "N",
               "Rows under one checksum (default: 10000)");
  verify
      .add_option("--name", arguments.target.name,
                  "As given to the binwake apply that keeps the target")
      ->type_name("NAME");
  verify.add_option("--state-database", arguments.target.state_database, "As given to that apply")
      ->type_name("DB");
  add_option_file(verify, arguments.target.option_file);
  verify.footer(
      "It only reads, and both servers may take writes meanwhile.\n"
      "Exit status: 0 equal, 1 different or not decided, 2 wrong usage.\n\n"
      "Examples:\n"
      "  binwake verify mysql://cdc@db1/shop mysql://cdc@db2\n"
      "  binwake verify mysql://cdc@db1 mysql://cdc@db2 --table shop.orders --repair-sql > "
      "mend.sql");
}

}  // namespace binwake::cli
