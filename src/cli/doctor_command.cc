#include "cli/doctor_command.h"

#include <algorithm>

#include "base/amounts.h"
#include "cli/environment.h"
#include "cli/terminal.h"
#include "config/duration.h"
#include "operations/examination.h"
#include "operations/table_option.h"

namespace binwake::cli {
namespace {

using doctor::Check;

doctor::Checks run_checks(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const std::vector<std::string>& paths = arguments.state.config.paths;
  const std::chrono::seconds outage =
      config::read_duration("--longest-outage", arguments.longest_outage);
  if (std::ranges::none_of(paths, is_url)) {
    return operations::examine(config::load_examined_config(arguments.state.config, log),
                               arguments.state.state_folder, outage, log, stop);
  }
  if (paths.size() > 1) {
    throw UsageError("doctor takes one URL, or config files");
  }
  const config::MySqlUrl url = resolve_url(paths[0], arguments.option_file);
  const capture::Options source{.endpoint = with_password(url, stop),
                                .selection = operations::select_tables({}, url.database)};
  return operations::examine(source, outage, log, stop);
}

std::string line_for(const Check& check) {
  return printable(fmt::format("{:<8}{:<28} {}{}{}", operations::word_for(check.verdict),
                               check.name, check.finding,
                               check.fix.empty() ? "" : ". Fix: ", check.fix));
}

}  // namespace

void doctor_command(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const doctor::Checks checks = run_checks(arguments, log, stop);
  for (const Check& check : checks.all()) {
    write_to_stdout(
        (arguments.json ? format::to_text(operations::to_json(check)) : line_for(check)) + '\n');
  }
  if (const auto failures =
          std::ranges::count(checks.all(), Check::Verdict::kFail, &Check::verdict);
      failures > 0) {
    throw Error("{} failed", counted(failures, "check"));
  }
}

}  // namespace binwake::cli
