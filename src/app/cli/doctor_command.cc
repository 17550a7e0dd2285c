#include <algorithm>

#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/text.h"
#include "commands/doctor/examination.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "runtime/operations/replica_spec.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct DoctorArguments {
  operations::StateArguments state;
  std::string longest_outage = "3d";
  bool json = false;
};

using doctor::Check;

// A URL with no option of a pipeline stands for the server alone.
bool names_only_server(const config::ConfigRequest& request) {
  return request.paths.size() == 1 && config::is_url(request.paths[0]) &&
         request.flags.size() == request.flags.count("defaults-file");
}

doctor::Checks run_checks(const DoctorArguments& arguments, Log& log, const std::stop_token& stop) {
  const config::ConfigRequest& request = arguments.state.config;
  if (request.flags.contains("to") && !setup::names_pipeline(request)) {
    throw UsageError("doctor --to takes the source's URL, in place of config files");
  }
  const std::chrono::seconds outage =
      config::parse_duration("--longest-outage", arguments.longest_outage);
  if (names_only_server(request)) {
    log.set_front_end(FrontEnd::kPipeline);
    const config::native::Pipeline server = setup::load_pipeline(request, log, false);
    return doctor::examine({.endpoint = with_password(server.source, log, stop),
                            .addresses = server.source.addresses,
                            .selection = server.capture.selection},
                           nullptr, outage, log, stop);
  }
  const operations::StateArguments state =
      with_pipeline(without_unused_option_file(arguments.state), log, stop);
  if (!keeps_replica(state.config)) {
    return doctor::examine(setup::load_doctor_config(state.config, log), state.state_folder, outage,
                           log, stop);
  }
  const config::native::Pipeline& named = *state.config.pipeline;
  const std::unique_ptr<replica::Target> target = open_target(named, stop);
  const FormatOptions rules = operations::column_rules_of(named, target->spec());
  return doctor::examine({.endpoint = named.source.endpoint,
                          .addresses = named.source.addresses,
                          .selection = target->spec().selection},
                         target.get(), outage, log, stop, &rules);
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
      "doctor", "Check MySQL, Kafka and the saved state, and say how to fix each problem");
  auto& arguments = bind_command(doctor, chosen, doctor_command);
  doctor
      .add_option("--longest-outage", arguments.longest_outage,
                  "The longest downtime that the binlog has to cover (default: 3d)")
      ->type_name("DURATION");
  doctor.add_flag("--json", arguments.json, "Print one JSON object for each check");
  doctor.add_flag("--stdout", arguments.state.config.to_stdout,
                  "Check what run --stdout needs, and leave Kafka alone");
  add_pipeline_flags(doctor, arguments.state.config, InHelp::kListed, {"to", "defaults-file"});
  doctor.get_option("--to")->description("Also check this destination: Kafka, or a replica");
  add_pipeline_operands(doctor, arguments.state)->required();
  doctor.footer(std::string(kPipelineHelp) +
                "A URL alone checks only that server. Nothing is changed.\n\n"
                "Examples:\n"
                "  binwake doctor mysql://cdc@db1/shop --to kafka://broker:9092\n"
                "  binwake doctor mysql://cdc@db1/shop --to mysql://writer@db2\n"
                "  binwake doctor shop.yaml\n"
                "  binwake doctor worker.properties connector.json --longest-outage 7d");
}

}  // namespace binwake::cli
