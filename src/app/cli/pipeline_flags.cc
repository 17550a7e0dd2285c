#include "app/cli/pipeline_flags.h"

#include "config/native/pipeline_file.h"

namespace binwake::cli {
namespace {

namespace native = config::native;

std::string help_group_of(const native::Option& option) {
  // In the order of Scope.
  constexpr std::array kGroups = {"Options for any pipeline", "Options for Kafka or stdout",
                                  "Options for Kafka", "Options for a replica"};
  return kGroups.at(static_cast<size_t>(option.scope));
}

CLI::Option* add_pipeline_flag(CLI::App& app, const native::Option& option,
                               config::ConfigRequest& request) {
  using Texts = std::vector<std::string>;
  const std::string flag = "--" + option.name;
  const auto keep = [&request, name = option.name](const Texts& texts) {
    request.flags[name] = texts;
  };
  if (option.kind == native::Option::Kind::kFlag) {
    return app.add_flag_function(
        flag, [keep](int64_t count) { keep({count > 0 ? "true" : "false"}); }, option.help);
  }
  if (option.kind == native::Option::Kind::kList) {
    return app.add_option_function<Texts>(flag, keep, option.help + "; repeatable")
        ->type_name(option.value_name)
        ->allow_extra_args(false);
  }
  return app
      .add_option_function<std::string>(
          flag, [keep](const std::string& text) { keep({text}); }, option.help)
      ->type_name(option.value_name);
}

void refuse_pipeline_flags(const config::ConfigRequest& request) {
  if (!request.flags.empty()) {
    throw UsageError(
        "--{} is for a source's URL or a pipeline file. With a Debezium connector's files, use "
        "--set KEY=VALUE; binwake keys lists the keys",
        request.flags.begin()->first);
  }
}

}  // namespace

void add_pipeline_flags(CLI::App& app, config::ConfigRequest& request, InHelp in_help,
                        const std::set<std::string>& only, native::Options options) {
  for (const native::Option& option : options) {
    if (!option.has_flag || app.get_option_no_throw("--" + option.name) != nullptr ||
        (!only.empty() && !only.contains(option.name))) {
      continue;
    }
    CLI::Option* flag = add_pipeline_flag(app, option, request);
    if (in_help == InHelp::kHidden) {
      flag->group("");
    } else if (only.empty()) {
      flag->group(help_group_of(option));
    }
  }
}

CLI::Option* add_pipeline_operands(CLI::App& app, operations::StateArguments& arguments) {
  CLI::Option* operands = add_config(app, arguments.config, arguments.state_folder);
  add_pipeline_flags(app, arguments.config, InHelp::kHidden);
  return operands;
}

void read_pipeline(config::ConfigRequest& request, std::string& state_folder, Log& log,
                   const std::stop_token& stop) {
  if (!setup::names_pipeline(request)) {
    refuse_pipeline_flags(request);
    return;
  }
  log.set_front_end(FrontEnd::kPipeline);
  adopt_pipeline(setup::load_pipeline(request, log), request, state_folder, log, stop);
}

void adopt_pipeline(native::Pipeline pipeline, config::ConfigRequest& request,
                    std::string& state_folder, Log& log, const std::stop_token& stop) {
  log.set_front_end(pipeline.destination == native::Destination::kReplica ? FrontEnd::kApply
                                                                          : FrontEnd::kPipeline);
  pipeline.source.endpoint = with_password(pipeline.source, log, stop);
  state_folder = state_folder.empty() ? pipeline.state_folder : state_folder;
  request.pipeline = std::make_shared<const native::Pipeline>(std::move(pipeline));
}

operations::StateArguments with_pipeline(operations::StateArguments arguments, Log& log,
                                         const std::stop_token& stop) {
  if (arguments.connect_url.empty()) {
    read_pipeline(arguments.config, arguments.state_folder, log, stop);
    return arguments;
  }
  refuse_pipeline_flags(arguments.config);
  for (const std::string& operand : arguments.config.paths) {
    if (std::error_code error;
        operand.find("://") != std::string::npos ||
        (std::filesystem::exists(operand, error) && native::is_pipeline_file(operand))) {
      throw UsageError(
          "--connect is for a connector on Kafka Connect. For a pipeline, leave it out");
    }
  }
  return arguments;
}

bool keeps_replica(const config::ConfigRequest& request) {
  return request.pipeline && request.pipeline->destination == native::Destination::kReplica;
}

std::vector<std::string> with_database(std::vector<std::string> tables,
                                       const config::ConfigRequest& request) {
  const std::string database = request.pipeline ? request.pipeline->source.database : "";
  for (std::string& name : tables) {
    if (!database.empty() && name.find('.') == std::string::npos) {
      name.insert(0, database + '.');
    }
  }
  return tables;
}

}  // namespace binwake::cli
