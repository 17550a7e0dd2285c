#include "runtime/operations/recovery_session.h"

#include <algorithm>
#include <array>

#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "runtime/operations/stored_connector.h"
#include "runtime/operations/stores.h"
#include "runtime/recovery/loss_auditor.h"
#include "state/stored_state.h"

namespace binwake::operations {
namespace {

constexpr const char* kLossSource = ":loss";
constexpr const char* kSettled = "/* the loss is settled */";

void append_mark(state::HistoryStore& history, const std::string& topic_prefix,
                 const HistoryRecord& mark) {
  history.append_history(std::array{
      state::write_history_record(mark, {topic_prefix + kLossSource, Clock().epoch_millis()})});
}

using Role = recovery::RecoveryContext::Role;

// Skips the settings check: a topic that a broker has recreated must be read before its repair.
Stores open_unchecked(const recovery::RecoveryContext& recovery_context) {
  config::StateTopics topics = recovery_context.kafka().state;
  for (auto* topic : {&topics.offsets, &topics.own_offsets, &topics.history}) {
    if (*topic) {
      (*topic)->checks_settings = false;
    }
  }
  return open_topics(topics, false, recovery_context.log(), recovery_context.stop());
}

std::vector<std::string> first_of(std::vector<std::string> names, size_t count) {
  if (const size_t all = names.size(); all > count) {
    names.resize(count - 1);
    names.push_back(fmt::format("and {} more", all - names.size()));
  }
  return names;
}

}  // namespace

void mark_loss(state::HistoryStore& history, const std::string& topic_prefix,
               const std::string& worker) {
  append_mark(history, topic_prefix, {.database = worker, .ddl = "/* Kafka has lost records */"});
}

std::optional<std::string> find_marked_loss(state::HistoryStore& history,
                                            const std::string& topic_prefix) {
  std::optional<std::string> worker;
  history.read_history([&](std::string_view text) {
    if (text.find(kLossSource) != std::string_view::npos) {
      if (const auto mark = state::read_history_record(text, topic_prefix + kLossSource)) {
        worker = mark->ddl == kSettled ? std::nullopt : std::optional(mark->database);
      }
    }
    if (worker && state::may_be_move_record(text)) {
      const auto move = state::read_history_record(text, topic_prefix);
      worker = move && move->move.command == "offsets reset" ? std::nullopt : worker;
    }
  });
  return worker;
}

void clear_marked_loss(state::HistoryStore& history, const std::string& topic_prefix) {
  if (find_marked_loss(history, topic_prefix)) {
    append_mark(history, topic_prefix, {.ddl = kSettled});
  }
}

RecoverySession::RecoverySession(recovery::RecoveryContext& recovery_context,
                                 const std::string& state_folder, bool writes)
    : recovery_context_(recovery_context), clusters_(recovery_context, recovery_context.stop()) {
  using Use = state::SqliteStore::Use;
  const PipelineSpec& options = recovery_context.options();
  if (writes) {
    recovery_context.lock_exclusive();
  }
  Stores stores = open_unchecked(recovery_context);
  if (!stores.is_complete()) {
    stores = stores.with_local_fallback(state_file(state_folder, options.name, true),
                                        writes ? Use::kOwn : Use::kInspect);
  }
  state_ = {options.name, options.format.topic_prefix, options.format.types.description(),
            stores.offsets, stores.history};
  if (writes) {
    // A connector that stopped at a loss may not have released its lease.
    await_lease_expiry(state_, recovery_context.log(), recovery_context.stop());
  }
}

recovery::LossReport RecoverySession::assess(kafka::LostPartitions known) {
  known.merge(recovery::LossAuditor(recovery_context_, clusters_, recovery_context_.stop())
                  .audit_local_copy(std::nullopt));
  const bool knows_of_offsets = std::ranges::any_of(known, [&](const auto& each) {
    return recovery_context_.role_of(each.first.topic) == Role::kOffsets;
  });
  if (!knows_of_offsets && !rewind::CurrentOffset::load(state_).text) {
    known.merge(recovery::find_lost_offset(recovery_context_, clusters_, *state_.history));
  }
  recovery::LossReport loss_report =
      recovery::LossReport::assess(recovery_context_, clusters_, known, std::nullopt);
  recovery_context_.throw_if_stopped();
  return loss_report;
}

std::vector<std::string> describe_steps(const recovery::Plan& plan, const Log& log,
                                        bool is_snapshot_asked) {
  constexpr size_t kNamesMax = 10;
  std::vector<std::string> steps;
  if (!plan.loss_report.topics(Role::kHistory).empty()) {
    steps.emplace_back("restore the history from the local copy");
  }
  if (!plan.offset.text) {
    steps.emplace_back("start over, with no offset");
  } else if (plan.restart) {
    steps.push_back("resume from " + plan.offset.position()->to_string());
  } else if (plan.writes_offset) {
    steps.push_back("restore the offset, at " + plan.offset.position()->to_string());
  }
  if (plan.replay) {
    const std::set<std::string>& topics = plan.replay->topics;
    steps.push_back(fmt::format("publish {} again, from {} at {} up to the offset",
                                join(first_of({topics.begin(), topics.end()}, kNamesMax), ", "),
                                plan.replay->from().in_log.to_string(),
                                recovery::source_time_of(*plan.replay->move.to.position())));
  }
  const auto tables = map_to_vector(plan.tables_to_snapshot, &TableId::to_string);
  if (!tables.empty()) {
    const UserMessage reason =
        UserMessage("the binlog no longer has every change")
            .for_pipeline(is_snapshot_asked ? "--snapshot asks for it"
                                            : "the binlog cannot replay all that is lost");
    steps.push_back(
        log.text("snapshot {}, since {}{}", join(first_of(tables, kNamesMax), ", "), reason,
                 plan.deletes_stale_keys ? ", and delete the keys that only Kafka has" : ""));
  }
  return steps;
}

std::string describe_outcome(const recovery::RepairTotals& repaired) {
  return fmt::format("{} published again, {} deleted, {} restored",
                     counted(repaired.records, "record"), counted(repaired.deleted_keys, "key"),
                     counted(repaired.history_records, "history record"));
}

void stop_for_loss(const recovery::RecoveryContext& recovery_context,
                   const kafka::LostPartitions& findings) {
  constexpr size_t kLinesMax = 20;
  constexpr Millis kAssessTimeout{3000};
  // A signal must not turn this stop into a clean one.
  recovery::ClusterProbes clusters(recovery_context, std::stop_token());
  const auto loss_report =
      recovery::LossReport::assess(recovery_context, clusters, findings, kAssessTimeout);
  throw Error(
      "Kafka has lost records of {} {}. Run binwake recover with the same {} to publish them "
      "again, or binwake recover --accept if the loss was intended:\n"
      "{}",
      setting::kConnector, recovery_context.options().name,
      UserMessage("files").for_pipeline("URLs and flags, or pipeline file,"),
      join(first_of(loss_report.describe(), kLinesMax), "\n"));
}

void recover_unattended(recovery::RecoveryContext& recovery_context,
                        const std::string& state_folder, const kafka::LostPartitions& findings) {
  Log& log = recovery_context.log();
  RecoverySession session(recovery_context, state_folder, true);
  const auto plan =
      recovery::Plan::make(recovery_context, session.state(), session.assess(findings), true);
  for (const std::string& loss : plan.loss_report.describe()) {
    log.warn("Kafka has lost records: {}", loss);
  }
  for (const std::string& warning : plan.warnings) {
    log.warn("{}", warning);
  }
  log.info("recovering: {}", join(describe_steps(plan, log), "; "));
  try {
    log.info("recovered: {}",
             describe_outcome(recovery::execute(recovery_context, session.state(), plan)));
    clear_marked_loss(*session.state().history, session.state().topic_prefix);
  } catch (const kafka::RecordsLost&) {
    log.warn("Kafka has lost records again, so the recovery starts over");
  }
}

}  // namespace binwake::operations
