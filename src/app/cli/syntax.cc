#include "app/cli/syntax.h"

#include "app/cli/pipeline_flags.h"
#include "base/error.h"

namespace binwake::cli {

Command failing_when_stopped(Command command) {
  return [command = std::move(command)](Log& log, const std::stop_token& stop) {
    try {
      command(log, stop);
    } catch (const Stopped&) {
      throw Error("interrupted");
    }
  };
}

CLI::Option* add_config(CLI::App& app, config::ConfigRequest& request, std::string& state_folder) {
  add_list(app, "--set", request.overrides, "KEY=VALUE",
           "Override a setting of a Debezium connector");
  app.add_option("--state-dir", state_folder,
                 "The folder for local state, and for a copy of the state in Kafka (default: "
                 "~/.local/state/binwake)")
      ->type_name("DIR");
  return app
      .add_option("CONFIG", request.paths,
                  "A pipeline file, or the source's URL and then the destination's, or a Debezium "
                  "connector's files")
      ->type_name("");
}

void add_tables(CLI::App& app, std::vector<std::string>& tables) {
  app.add_option("--table", tables, "Only this table; repeatable, and * is a wildcard")
      ->type_name("DB.TABLE")
      ->allow_extra_args(false);
}

void add_list(CLI::App& app, const std::string& name, std::vector<std::string>& values,
              const std::string& type, const std::string& help) {
  app.add_option(name, values, help + "; repeatable")->type_name(type)->allow_extra_args(false);
}

void add_state(CLI::App& app, operations::StateArguments& arguments) {
  app.add_option("--connect", arguments.connect_url,
                 "Go through Kafka Connect's REST API; CONFIG may then be the connector's name")
      ->type_name("URL");
  app.add_flag("--stdout", arguments.config.to_stdout,
               "Use the state that binwake run --stdout keeps");
  add_zone(app, arguments.zone);
  add_pipeline_operands(app, arguments);
}

void add_log_format(CLI::App& app, bool& logs_json) {
  app.add_option_function<std::string>(
         "--log-format", [&logs_json](const std::string& word) { logs_json = word == "json"; },
         "text, or json for one object per line")
      ->check(CLI::IsMember({"text", "json"}).description(""))
      ->type_name("text|json");
}

void add_zone(CLI::App& app, std::string& zone) {
  app.add_option("--timezone", zone,
                 "The time zone for times that have none: Asia/Seoul, KST, +09:00")
      ->type_name("ZONE");
}

void add_option_file(CLI::App& app, std::string& path) {
  app.add_option("--defaults-file", path,
                 "A MySQL option file with the user and password, in place of ~/.my.cnf")
      ->type_name("FILE");
}

CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type);
}

}  // namespace binwake::cli
