#include "app/cli/doctor_command.h"

#include <algorithm>

#include "app/cli/environment.h"
#include "app/cli/terminal.h"
#include "base/text.h"
#include "commands/doctor/examination.h"
#include "config/time_parser.h"
#include "runtime/operations/options.h"

namespace binwake::cli {
namespace {

using doctor::Check;

doctor::Checks run_checks(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const std::vector<std::string>& paths = arguments.state.config.paths;
  const std::chrono::seconds outage =
      config::parse_duration("--longest-outage", arguments.longest_outage);
  if (std::ranges::none_of(paths, is_url)) {
    return doctor::examine(config::load_doctor_config(arguments.state.config, log),
                           arguments.state.state_folder, outage, log, stop);
  }
  if (paths.size() > 1) {
    throw UsageError("doctor takes one URL, or config files");
  }
  const MySqlUrl url = resolve_url(paths[0], arguments.option_file);
  const SourceOptions source{.endpoint = with_password(url, stop),
                             .selection = operations::select_tables({}, url.database)};
  return doctor::examine(source, outage, log, stop);
}

std::string line_for(const Check& check) {
  return printable(fmt::format("{:<8}{:<28} {}{}{}", doctor::word_for(check.verdict), check.name,
                               check.finding, check.fix.empty() ? "" : ". Fix: ", check.fix));
}

}  // namespace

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

}  // namespace binwake::cli
