#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "base/unicode.h"
#include "commands/verify/repair_script.h"
#include "commands/verify/verifier.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "runtime/operations/options.h"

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

std::string describe(const verify::Plan& plan, const Difference& difference) {
  std::vector<std::string> cells;
  for (const verify::NamedCell& cell : difference.identify(plan)) {
    cells.push_back(describe(cell));
  }
  std::string text =
      plan.tables[kSource].id.to_string() + (cells.empty() ? "" : ' ' + join(cells, ", "));
  if (difference.kind == Difference::kChanged) {
    text += " in " + join(difference.changed_names(plan), ", ");
  }
  return difference.copies > 1 ? fmt::format("{} ({} times)", text, difference.copies) : text;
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
  TextReport(Log& log, std::string_view lead) : log_(log), lead_(lead) {}

  void on_difference(const verify::Plan& plan, const Difference& difference) override {
    if (++rows_in_table_ <= kListedRowsMax) {
      print(Difference::kNames.at(difference.kind), describe(plan, difference));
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
  explicit JsonReport(Log& log) : log_(log) {}

  void on_difference(const verify::Plan& plan, const Difference& difference) override {
    Json key = Json::object();
    for (const verify::NamedCell& cell : difference.identify(plan)) {
      key[cell.name] = or_null(cell.value);
    }
    print({{"type", "row"},
           {"table", plan.tables[kSource].id.to_string()},
           {"kind", Difference::kNames.at(difference.kind)},
           {"key", std::move(key)},
           {"columns", difference.changed_names(plan)},
           {"copies", difference.copies}});
  }

  void on_table(const verify::TableOutcome& outcome) override {
    Json line = {{"type", "table"},
                 {"table", outcome.ids[kSource].to_string()},
                 {"target", outcome.ids[kTarget].to_string()},
                 {"verdict", name_of(outcome.verdict())},
                 {"source_rows", outcome.rows[kSource]},
                 {"target_rows", outcome.rows[kTarget]}};
    for (size_t kind = 0; kind < outcome.differences.size(); ++kind) {
      line[std::string(Difference::kNames.at(kind))] = outcome.differences.at(kind);
    }
    line["missing_table"] = outcome.is_missing;
    line["missing_columns"] = outcome.missing_columns;
    line["error"] = outcome.failure.empty() ? Json() : Json(outcome.failure);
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
};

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

// The row list of one chunk has to fit in memory.
constexpr uint64_t kChunkRowsMax = 100'000;

// Says which of the two URLs a usage error is about.
template <typename Parse>
auto parse_operand(std::string_view name, const Parse& parse) {
  try {
    return parse();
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

verify::Options read_verify_options(const VerifyArguments& arguments, const MySqlUrl& source) {
  verify::Options options;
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
  const MySqlUrl source = parse_operand("SOURCE_URL", [&] {
    return resolve_url(arguments.source_url, arguments.target.option_file);
  });
  replica::Spec spec = arguments.target.read_spec();
  spec.selection = operations::select_tables(arguments.tables, source.database);
  const auto target = parse_operand("TARGET_URL", [&] { return arguments.target.parse(spec); });
  verify::Options options = read_verify_options(arguments, source);
  options.source = with_password(source, stop);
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
  add_target_options(verify, arguments.target);
  verify.footer(
      "It only reads, and both servers may take writes meanwhile.\n"
      "Exit status: 0 equal, 1 different or not decided, 2 wrong usage.\n\n"
      "Examples:\n"
      "  binwake verify mysql://cdc@db1/shop mysql://cdc@db2\n"
      "  binwake verify mysql://cdc@db1 mysql://cdc@db2 --table shop.orders --repair-sql > "
      "mend.sql");
}

}  // namespace binwake::cli
