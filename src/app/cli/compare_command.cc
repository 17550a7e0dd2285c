#include "app/cli/pipeline_flags.h"
#include "app/cli/terminal.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "commands/compare/comparison.h"
#include "config/native/pipeline.h"
#include "config/time_parser.h"
#include "runtime/operations/options.h"
#include "runtime/operations/stores.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct CompareArguments {
  config::ConfigRequest config;
  std::string state_folder;
  std::optional<std::string> from;
  std::string zone;
  bool json = false;
};

using compare::Example;
using compare::Outcome;
using compare::Tally;

// In the order of Outcome::Fault.
constexpr std::array<std::string_view, 4> kFaultLabels = {
    "differ", "are missing from Debezium's topics", "are in Debezium's topics alone",
    "stand in another order"};

Json tree_of(const Tally& tally) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json examples = Json::array();
  for (const Example& each : tally.examples) {
    examples.push_back({{"topic", each.topic},
                        {"source", or_null(each.place)},
                        {"partition", each.partition < 0 ? Json() : Json(each.partition)},
                        {"offset", each.offset < 0 ? Json() : Json(each.offset)},
                        {"field", or_null(each.field)},
                        {"debezium", or_null(each.theirs)},
                        {"binwake", or_null(each.ours)}});
  }
  return {{"count", tally.count}, {"examples", std::move(examples)}};
}

void print_json(const Outcome& outcome) {
  Json tree = {{"from", outcome.from.in_log.to_string()},
               {"equal", outcome.equal},
               {"departures", Json::object()}};
  for (const auto& [cause, tally] : outcome.departures) {
    tree["departures"][cause] = tree_of(tally);
  }
  for (size_t i = 0; i < outcome.faults.size(); ++i) {
    tree[Outcome::kFaultNames.at(i)] = tree_of(outcome.faults.at(i));
  }
  tree["repeated"] = outcome.repeated;
  tree["not_yet_published"] = outcome.unpublished;
  tree["removed_by_kafka"] = outcome.removed;
  tree["snapshot_records"] = outcome.snapshot_records;
  write_to_stdout(to_text(tree) + '\n');
}

void print_tally(const Tally& tally, std::string_view label) {
  if (tally.count == 0) {
    return;
  }
  std::string text = fmt::format("{:>12} {}\n", with_commas(tally.count), label);
  const auto add = [&](std::string_view lead, const std::string& line) {
    text += line.empty() ? "" : fmt::format("{:>14}{}{}\n", "", lead, printable(line));
  };
  for (const Example& each : tally.examples) {
    add("", each.topic +
                (each.offset < 0
                     ? ""
                     : fmt::format(", partition {}, offset {}", each.partition, each.offset)) +
                (each.place.empty() ? "" : ", from " + each.place) +
                (each.field.empty() ? "" : ", in " + each.field));
    add("  Debezium: ", each.theirs);
    add("  binwake:  ", each.ours);
  }
  write_to_stdout(text);
}

void print_text(const Outcome& outcome) {
  write_to_stdout(fmt::format("Of the records from {} on,\n{:>12} are equal\n",
                              printable(outcome.from.in_log.to_string()),
                              with_commas(outcome.equal)));
  for (const auto& [cause, tally] : outcome.departures) {
    print_tally(tally, "differ in a known way: " + cause);
  }
  for (size_t i = 0; i < outcome.faults.size(); ++i) {
    print_tally(outcome.faults.at(i), kFaultLabels.at(i));
  }
  print_tally({outcome.repeated}, "have been published again by Debezium");
  print_tally({outcome.unpublished}, "are not compared: Debezium has yet to publish them");
  print_tally({outcome.removed}, "are not compared: retention or compaction may have removed them");
  print_tally({outcome.snapshot_records}, "are not compared: they are a snapshot's");
}

compare::Request read_request(const CompareArguments& arguments, Log& log,
                              const std::stop_token& stop) {
  compare::Request request;
  if (arguments.from) {
    request.from =
        config::parse_point(*arguments.from, config::TimeContext::current(arguments.zone)).point;
  }
  if (setup::names_pipeline(arguments.config) || !arguments.config.flags.empty()) {
    throw UsageError(
        "compare checks binwake against a running Debezium connector, so it takes that "
        "connector's files, and no pipeline or pipeline's flag. To compare a pipeline's topics or "
        "replica with the tables, use binwake verify");
  }
  config::ConfigRequest files = arguments.config;
  files.needs_consumer = true;
  const config::ConnectorConfig config = setup::load_connector_config(files, log);
  if (!config.kafka) {
    throw UsageError("compare needs bootstrap.servers. Pass the worker's file too");
  }
  const EncodingSpec& encoding = config.pipeline.encoding;
  if (encoding.value.kind > ConverterSpec::Kind::kAvro || !encoding.transforms.empty()) {
    throw UsageError(
        "compare pairs whole events in JSON or Avro, so it takes no transforms and no other "
        "value.converter. Run a second Debezium connector without them, and compare with that");
  }
  request.connector = config.pipeline;
  request.connector.source.replica_id = config::native::random_replica_id();
  request.connector.source.spill_folder = operations::spill_folder();
  request.consumer = config.consumer;
  const PipelineSpec& options = config.pipeline;
  operations::Stores stores = operations::open_topics(config.kafka->state, false, log, stop);
  if (!stores.is_complete()) {
    stores = stores.with_local_fallback(
        operations::state_file(arguments.state_folder, options.name, true),
        state::SqliteStore::Use::kInspect);
  }
  request.state = {options.name, options.format.topic_prefix, options.format.types.description(),
                   stores.offsets, stores.history};
  return request;
}

void compare_command(const CompareArguments& arguments, Log& log, const std::stop_token& stop) {
  const Outcome outcome =
      compare::compare_with_topics(read_request(arguments, log, stop), log, stop);
  (arguments.json ? print_json : print_text)(outcome);
  uint64_t faults = 0;
  for (const Tally& tally : outcome.faults) {
    faults += tally.count;
  }
  if (faults > 0) {
    throw Error(
        "found {}. If Debezium is older than 3.7, set debezium.version; otherwise see the "
        "departures in docs/compatibility.md",
        counted(faults, "difference"));
  }
  if (outcome.equal == 0 && outcome.departures.empty()) {
    throw Error("there was nothing to compare. Give an earlier --from, or wait for changes");
  }
}

}  // namespace

void add_compare_command(CLI::App& app, Command& chosen) {
  CLI::App& compare = *app.add_subcommand(
      "compare", "Compare what binwake would publish with a running Debezium's topics");
  auto& arguments = bind_command(compare, chosen, compare_command);
  add_config(compare, arguments.config, arguments.state_folder)
      ->description("The Debezium connector's files, and its worker's")
      ->required();
  add_optional(compare, "--from", arguments.from, "POINT",
               "Compare the changes from this point on (default: 1h ago)");
  add_zone(compare, arguments.zone);
  compare.add_flag("--json", arguments.json, "Print the report as one JSON object");
  add_pipeline_flags(compare, arguments.config, InHelp::kHidden);
  compare.footer(std::string(kPointHelp) +
                 "The exit status is 1 for a difference other than the documented ones.\n\n"
                 "Examples:\n"
                 "  binwake compare worker.properties connector.json\n"
                 "  binwake compare worker.properties connector.json --from \"24h ago\" --set "
                 "debezium.version=2.7");
}

}  // namespace binwake::cli
