#include "runtime/setup/load_pipeline.h"

#include <algorithm>

#include "base/binary_text.h"
#include "config/native/kafka_url.h"
#include "config/native/pipeline_file.h"
#include "config/redaction.h"
#include "net/mysql/login.h"

namespace binwake::setup {
namespace {

using namespace config;

native::Values read_operands(const ConfigRequest& request, Diagnostics& diagnostics) {
  const std::vector<std::string>& operands = request.paths;
  if (operands.size() == 1 && !is_url(operands[0])) {
    refuse_secret_as_file(operands[0], "a pipeline file");
    native::Values values = native::parse_pipeline_file(read_text_file(operands[0]), operands[0],
                                                        pipeline_options(), diagnostics);
    if (!values.contains("source") && !diagnostics.is_incomplete) {
      throw UsageError("{} has no source. Add source: mysql://user@host:port/database",
                       operands[0]);
    }
    return values;
  }
  if (operands.size() > 2 || !std::ranges::all_of(operands, is_url)) {
    throw UsageError(
        "there is one argument too many. Give the source's URL and --to with the destination's, or "
        "one pipeline file, or a Debezium connector's files");
  }
  native::Values values = {{"source", {{operands[0]}}}};
  if (operands.size() == 2) {
    if (request.flags.contains("to")) {
      throw UsageError("the destination is given twice. Give only the source's URL before --to");
    }
    values["to"] = {{operands[1]}};
  }
  return values;
}

native::Values read_flags(const ConfigRequest& request) {
  native::Values flags;
  for (const auto& [name, texts] : request.flags) {
    for (const std::string& text : texts) {
      flags[name].push_back({text});
    }
  }
  return flags;
}

// Like the source's URL, a flag's URL may refer to its password. Other flags are taken as typed.
void add_flags(const native::Values& flags, native::Values& values, Log& log) {
  Diagnostics diagnostics;
  for (const auto& [name, list] : flags) {
    const native::Option& option = *native::find_option(pipeline_options(), name);
    native::Values flag = {{name, list}};
    if (option.value_name == "URL") {
      native::resolve_references(flag, native::Environment::unrestricted(), diagnostics);
    }
    if (option.kind != native::Option::Kind::kList) {
      values[name].clear();
    }
    std::ranges::move(flag[name], std::back_inserter(values[name]));
  }
  diagnostics.report(log);
}

// For --stdout.
void drop_destination(native::Values& values) {
  std::erase_if(values, [](const auto& entry) {
    return entry.first == "to" || !native::find_option(pipeline_options(), entry.first)
                                       ->applies_to(native::Destination::kStdout);
  });
}

}  // namespace

std::vector<native::Option> pipeline_options_with(replica::Registry types) {
  using Kind = native::Option::Kind;
  const native::Options common = native::common_options();
  std::vector<native::Option> options(common.begin(), common.end());
  for (const replica::DestinationType& type : types) {
    for (const auto& [flag, kind, value_name, help] : type.options) {
      // In the order of OptionInfo::Kind.
      constexpr std::array kKinds = {Kind::kFlag, Kind::kText, Kind::kList};
      if (native::find_option(options, flag.substr(2)) == nullptr) {
        options.push_back({flag.substr(2), kKinds.at(static_cast<size_t>(kind)),
                           native::Option::Scope::kReplica, value_name, help});
      }
    }
  }
  return options;
}

native::Options pipeline_options() {
  static const std::vector<native::Option> options = pipeline_options_with(replica::registry());
  return options;
}

bool names_pipeline(const ConfigRequest& request) {
  return std::ranges::any_of(request.paths, [](const std::string& operand) {
    return is_url(operand) || native::is_pipeline_file(operand);
  });
}

native::Pipeline load_pipeline(const ConfigRequest& request, Log& log, bool needs_name) {
  if (!request.overrides.empty()) {
    throw UsageError("--set is for a Debezium connector's files. Use the option's own flag");
  }
  const auto environment = native::Environment::unrestricted();
  Diagnostics diagnostics;
  native::Values values = read_operands(request, diagnostics);
  native::Values flags = read_flags(request);
  if (request.to_stdout) {
    drop_destination(values);
    drop_destination(flags);
  }
  native::resolve_references(values, environment, diagnostics);
  diagnostics.report(log);
  add_flags(flags, values, log);
  native::Pipeline pipeline =
      read_checked_pipeline(std::move(values), environment, diagnostics, needs_name);
  diagnostics.report(log);
  pipeline.file = is_url(request.paths[0]) ? "" : request.paths[0];
  return pipeline;
}

bool names_kafka_pipeline(const ConfigRequest& request) {
  if (!names_pipeline(request)) {
    return false;
  }
  // The pipeline's own reader reports the problems.
  Diagnostics ignored;
  native::Values values = read_operands({.paths = request.paths}, ignored);
  std::erase_if(values, [](const auto& entry) { return entry.first != "to"; });
  native::resolve_references(values, native::Environment::unrestricted(), ignored);
  return native::is_kafka_url(native::OptionReader(values, pipeline_options(), ignored).text("to"));
}

native::Pipeline load_replica_flags(const ConfigRequest& request, const std::string& database,
                                    Log& log) {
  const auto environment = native::Environment::unrestricted();
  native::Values values;
  add_flags(read_flags(request), values, log);
  // Nothing connects to the source, and only its database counts.
  values["source"] = {{"mysql://unused/" + percent_encoded(database)}};
  Diagnostics diagnostics;
  native::Pipeline pipeline =
      native::read_pipeline(std::move(values), pipeline_options(), environment, diagnostics);
  diagnostics.report(log);
  return pipeline;
}

native::Pipeline read_checked_pipeline(native::Values values,
                                       const native::Environment& environment,
                                       Diagnostics& diagnostics, bool needs_name) {
  native::Pipeline pipeline = native::read_pipeline(std::move(values), pipeline_options(),
                                                    environment, diagnostics, needs_name);
  if (!diagnostics.errors.empty()) {
    return pipeline;
  }
  const native::OptionReader reader(pipeline.values, pipeline_options(), diagnostics);
  try {
    mysql::complete_login(pipeline.source, reader.path("defaults-file"), read_text_file,
                          environment.lends_logins);
  } catch (const UsageError& error) {
    diagnostics.errors.emplace_back(error.what());
  }
  return pipeline;
}

}  // namespace binwake::setup
