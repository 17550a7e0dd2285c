#include <algorithm>

#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/text.h"
#include "commands/doctor/examination.h"
#include "config/native/capture.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct DoctorArguments {
  operations::StateArguments state;
  std::string longest_outage = "3d";
  TargetArguments target;
  std::vector<std::string> tables;
  bool json = false;
};

using doctor::Check;

doctor::Checks run_checks(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const std::vector<std::string>& paths = arguments.state.config.paths;
  if (!arguments.target.url.empty() && std::ranges::none_of(paths, config::is_url)) {
    throw UsageError("doctor --to takes the source's URL, in place of config files");
  }
  const std::chrono::seconds outage =
      config::parse_duration("--longest-outage", arguments.longest_outage);
  if (std::ranges::none_of(paths, config::is_url)) {
    return doctor::examine(setup::load_doctor_config(arguments.state.config, log),
                           arguments.state.state_folder, outage, log, stop);
  }
  if (paths.size() > 1) {
    throw UsageError("doctor takes one URL, or config files");
  }
  const MySqlUrl url = resolve_url(paths[0], arguments.target.option_file);
  const SourceOptions source{
      .endpoint = with_password(url, stop),
      .selection = config::native::select_tables(arguments.tables, url.database)};
  std::unique_ptr<replica::Target> target;
  if (!arguments.target.url.empty()) {
    replica::Spec spec = arguments.target.read_spec();
    spec.name = arguments.target.name_for(url);
    spec.selection = source.selection;
    target = open_target(arguments.target, spec, stop);
  }
  return doctor::examine(source, target.get(), outage, log, stop);
}

std::string line_for(const Check& check) {
  return printable(fmt::format("{:<8}{:<28} {}{}{}", doctor::word_for(check.verdict), check.name,
                               check.finding, check.fix.empty() ? "" : ". Fix: ", check.fix));
}

void doctor_command(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const doctor::Checks checks = run_checks(arguments, log, stop);
  for (const Check& check : checks.all()) {
    write_to_stdout((arguments.json ? to_text(doctor::to_json(check)) : line_for(check)) + '\n');
  }
  if (const auto failures =
          std::ranges::count(checks.all(), Check::Verdict::kFail, &Check::verdict);
      failures > 0) {
    throw Error("{} failed", counted(failures, "check"));
  }
}

}  // namespace

void add_doctor_command(CLI::App& app, Command& chosen) {
  CLI::App& doctor = *app.add_subcommand(
      "doctor", "Check MySQL, Kafka and the stored state, and say how to mend them");
  auto& arguments = bind_command(doctor, chosen, doctor_command);
  doctor
      .add_option("--longest-outage", arguments.longest_outage,
                  "What the binlog has to outlast (default: 3d)")
      ->type_name("DURATION");
  doctor.add_flag("--json", arguments.json, "One JSON object for each check");
  add_config(doctor, arguments.state.config, arguments.state.state_folder)->required();
  doctor.add_flag("--stdout", arguments.state.config.to_stdout,
                  "The connector is one of run --stdout");
  add_apply_target(doctor, arguments.target);
  doctor.get_option("--to")->description(
      "For an apply: its target. CONFIG is then the source's URL");
  const size_t first_of_apply = doctor.get_options().size();
  add_tables(doctor, arguments.tables);
  add_naming(doctor, arguments.target);
  add_overrides(doctor, arguments.target);
  const std::vector<CLI::Option*> options = doctor.get_options();
  for (CLI::Option* option : std::span(options).subspan(first_of_apply)) {
    option->needs("--to");
  }
  doctor.footer(
      "In place of CONFIG, a URL checks only that server. With --to, it also checks the target\n"
      "of an apply with these options. Nothing is changed.\n\n"
      "Examples:\n"
      "  binwake doctor worker.properties connector.json --longest-outage 7d\n"
      "  binwake doctor mysql://cdc@db1/shop --to mysql://writer@db2");
}

}  // namespace binwake::cli
