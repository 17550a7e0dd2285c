#include "app/cli/pipeline_flags.h"
#include "app/cli/position_printer.h"
#include "app/cli/terminal.h"
#include "config/connector_config.h"
#include "model/setting_ids.h"
#include "runtime/operations/connector_run.h"
#include "runtime/operations/options.h"
#include "runtime/operations/recovery_session.h"
#include "runtime/operations/stored_connector.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct RecoverArguments {
  config::ConfigRequest config;
  std::string state_folder;
  bool dry_run = false;
  bool yes = false;
  bool accept = false;
  bool snapshot = false;
};

void require_no_worker(const RecoverArguments& arguments, const recovery::RecoveryContext& context,
                       const rewind::ConnectorStores& state) {
  if (context.offset_topics().empty()) {
    return;
  }
  const auto workers = setup::load_state_config(arguments.config, context.log()).workers;
  const operations::RunState run_state = operations::run_state_from_workers(
      workers, kafka::read_worker_status(workers, state.name, context.log(), context.stop()),
      rewind::CurrentOffset::load(state));
  if (run_state.kind == operations::RunState::Kind::kRunning) {
    throw Error("{} {} is running: {}", setting::kConnector, state.name, run_state.reason);
  }
}

void print_fields(std::string_view label, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    print_field(label, line);
  }
}

bool may_write(const RecoverArguments& arguments, const recovery::RecoveryContext& context,
               const rewind::ConnectorStores& state, std::string_view question) {
  if (arguments.dry_run) {
    write_to_stdout("Dry run: nothing was written.\n");
    return false;
  }
  if (!arguments.yes) {
    require_confirmation(question, context.stop());
  }
  require_no_worker(arguments, context, state);
  return true;
}

void accept_remote_loss(const RecoverArguments& arguments, const recovery::RecoveryContext& context,
                        const rewind::ConnectorStores& state, const std::string& worker) {
  if (!arguments.accept) {
    throw Error(
        "the worker {} has noticed a loss that the local copy here does not show. Run this on its "
        "machine, with its --state-dir, or add --accept",
        worker);
  }
  print_name(state.name, context.log());
  print_field("Lost", fmt::format("what the worker {} has noticed", worker));
  if (may_write(arguments, context, state, "Accept the loss?")) {
    operations::clear_marked_loss(*state.history, state.topic_prefix);
    write_to_stdout(context.log().text("Accepted. Start the {}.\n", setting::kConnector));
  }
}

// Returns whether tables remain to be snapshotted.
bool run_recovery(const RecoverArguments& arguments, recovery::RecoveryContext& context) {
  operations::RecoverySession session(context, arguments.state_folder, !arguments.dry_run);
  const rewind::ConnectorStores& state = session.state();
  const recovery::LossReport loss_report = session.assess({});
  const auto plan = arguments.accept
                        ? recovery::Plan{loss_report}
                        : recovery::Plan::make(context, state, loss_report, !arguments.snapshot);
  if (const auto worker = operations::find_marked_loss(*state.history, state.topic_prefix);
      worker && plan.is_empty()) {
    accept_remote_loss(arguments, context, state, *worker);
    return false;
  }
  if (plan.is_empty() && loss_report.checkpoints.empty()) {
    throw Error(
        "there is no local copy for {0} {1} here, so binwake cannot tell what Kafka has lost. Run "
        "this where the {0} runs, with its --state-dir",
        setting::kConnector, state.name);
  }
  print_name(state.name, context.log());
  print_fields("Lost", loss_report.describe());
  if (plan.purge) {
    print_field("Lost", "binlog: " + *plan.purge);
  }
  if (plan.is_empty()) {
    write_to_stdout("Kafka has all that it acknowledged. Nothing to do.\n");
    return false;
  }
  if (arguments.accept) {
    print_field("Warning", "none of that is published again");
    if (may_write(arguments, context, state, "Accept the loss?")) {
      recovery::accept(context, state, loss_report);
      operations::clear_marked_loss(*state.history, state.topic_prefix);
      write_to_stdout(context.log().text("Accepted. Start the {}.\n", setting::kConnector));
    }
    return false;
  }
  print_fields("Plan", operations::describe_steps(plan, context.log(), arguments.snapshot));
  print_fields("Warning", plan.warnings);
  if (!may_write(arguments, context, state, "Recover?")) {
    return false;
  }
  print_field("Result", operations::describe_outcome(recovery::execute(context, state, plan)));
  operations::clear_marked_loss(*state.history, state.topic_prefix);
  if (plan.tables_to_snapshot.empty()) {
    write_to_stdout(context.log().text("Done. Start the {}.\n", setting::kConnector));
  }
  return !plan.tables_to_snapshot.empty();
}

void recover_command(const RecoverArguments& given, Log& log, const std::stop_token& stop) {
  RecoverArguments arguments = given;
  read_pipeline(arguments.config, arguments.state_folder, log, stop);
  if (const auto& named = arguments.config.pipeline;
      named && named->destination != config::native::Destination::kKafka) {
    throw UsageError("recover publishes again what Kafka has lost, and this pipeline {}",
                     keeps_replica(arguments.config)
                         ? "keeps a replica. To repair that, use binwake verify --repair-sql"
                         : "has no topics. Give --to kafka://HOST:PORT, as to binwake run");
  }
  config::ConnectorConfig config = setup::load_connector_config(arguments.config, log);
  // Connect only.
  if (!config.kafka) {
    throw UsageError(
        "recover is for a connector that writes to Kafka. Pass the worker's file too, with "
        "bootstrap.servers");
  }
  SourceOptions& source = config.pipeline.source;
  source.spill_folder = operations::spill_folder();
  source.until_caught_up = true;
  operations::skip_snapshot_at_start(source);
  std::optional<std::filesystem::path> file =
      operations::copy_file(arguments.state_folder, config.pipeline, log);
  if (std::error_code error; arguments.dry_run && file && !std::filesystem::exists(*file, error)) {
    file.reset();
  }
  recovery::RecoveryContext context(config, file, log, stop);
  if (!run_recovery(arguments, context)) {
    return;
  }
  log.info("taking the snapshot. If this is interrupted, binwake run finishes it");
  if (const auto lost = operations::run_until_loss(config, {.state_folder = arguments.state_folder},
                                                   &context, log, stop);
      !lost.empty()) {
    operations::stop_for_loss(context, lost);
  }
  context.throw_if_stopped();
  write_to_stdout(context.log().text("Done. Start the {}.\n", setting::kConnector));
}

}  // namespace

void add_recover_command(CLI::App& app, Command& chosen) {
  CLI::App& recover = *app.add_subcommand(
      "recover", "Find the records that Kafka has lost, and publish them again");
  auto& arguments = bind_command(recover, chosen, recover_command);
  recover.add_flag("--dry-run", arguments.dry_run, "Show the loss and the plan, and write nothing");
  recover.add_flag("-y,--yes", arguments.yes, "Do not ask for confirmation");
  CLI::Option* accept = recover.add_flag(
      "--accept", arguments.accept, "Record that the loss was intended, and publish nothing again");
  recover
      .add_flag("--snapshot", arguments.snapshot,
                "Read the tables again, instead of replaying the binlog")
      ->excludes(accept);
  add_config(recover, arguments.config, arguments.state_folder)->required();
  add_pipeline_flags(recover, arguments.config, InHelp::kHidden);
  recover.footer(std::string(kPipelineHelp) +
                 "Run it on the same machine as binwake run, with the same --state-dir.\n\n"
                 "Examples:\n"
                 "  binwake recover shop.yaml\n"
                 "  binwake recover worker.properties connector.json --dry-run\n"
                 "  binwake recover worker.properties connector.json --accept");
}

}  // namespace binwake::cli
