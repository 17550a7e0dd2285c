#include "runtime/recovery/repair.h"

#include <algorithm>

#include "destination/reconcile/removal_policy.h"
#include "net/kafka/state_topic.h"
#include "net/kafka/topic_admin.h"
#include "runtime/recovery/auxiliary_run.h"
#include "runtime/recovery/loss_auditor.h"
#include "runtime/recovery/stale_key_cleaner.h"
#include "state/kafka/stores.h"
#include "state/recovery_notes.h"

namespace binwake::recovery {
namespace {

using Role = RecoveryContext::Role;

// A broker may have recreated the topic with its default settings.
void restore_settings(const RecoveryContext& context, const kafka::StateTopicOptions& options) {
  kafka::StateTopic topic(options, context.log(), context.stop());
  std::map<std::string, std::string> settings = topic.settings();
  const bool loses_state = context.role_of(options.name) == Role::kHistory
                               ? kafka::expires_records(settings)
                               : settings["cleanup.policy"] != "compact";
  if (loses_state && !topic.settings().empty()) {
    kafka::change_topic_settings(topic.client(), options.name, options.spec.settings);
  }
}

void restore_offset_settings(const RecoveryContext& context, const LossReport& loss_report) {
  for (const kafka::StateTopicOptions& topic : context.offset_topics()) {
    if (loss_report.topics(Role::kOffsets).contains(topic.name)) {
      restore_settings(context, topic);
    }
  }
}

void append_note(const RecoveryContext& context, state::HistoryStore& history,
                 state::RecoveryNote::Kind kind) {
  history.append_history(std::array{state::RecoveryNote{kind, Clock().epoch_millis()}.write(
      context.options().format.topic_prefix)});
}

// Appends the records that the topic lacks: all of them, unless the topic holds a prefix of the
// local copy.
uint64_t restore_history(const RecoveryContext& context, state::HistoryStore& history,
                         bool has_had_records) {
  constexpr size_t kRecordsPerWrite = 1000;
  std::vector<uint32_t> present;
  history.read_history([&](std::string_view text) { present.push_back(kafka::checksum_of(text)); });
  std::vector<uint32_t> copied;
  context.copy().read_history(
      [&](std::string_view text) { copied.push_back(kafka::checksum_of(text)); });
  const size_t shared = std::min(present.size(), copied.size());
  const size_t kept =
      std::ranges::equal(std::span(present).first(shared), std::span(copied).first(shared)) ? shared
                                                                                            : 0;
  if (kept == 0 && has_had_records) {
    append_note(context, history, state::RecoveryNote::Kind::kHistoryFollows);
  }
  size_t seen = 0;
  std::vector<std::string> texts;
  context.copy().read_history([&](std::string_view text) {
    if (++seen > kept) {
      texts.emplace_back(text);
    }
    if (texts.size() == kRecordsPerWrite || seen == copied.size()) {
      history.append_history(std::exchange(texts, {}));
    }
  });
  return copied.size() - kept;
}

HistoryTexts read_history_topic(const RecoveryContext& context) {
  HistoryTexts texts;
  kafka::StateTopicOptions options = *context.kafka().state.history;
  options.creates_at_once = options.checks_settings = false;
  options.observer = [&](int64_t offset, std::string_view text) { texts[offset] = text; };
  kafka::HistoryTopic(options, context.log(), context.stop()).read_history([](auto) {});
  return texts;
}

// Clears the recorded losses, and makes the damaged topics' current contents the new baseline.
void clear_losses(const RecoveryContext& context, const LossReport& loss_report,
                  std::vector<LocalCopy::Update> updates) {
  kafka::LastRecords lost;
  for (const Loss& loss : loss_report.losses) {
    lost[loss.partition] = {};
  }
  ClusterProbes clusters(context, context.stop());
  kafka::LastRecords last_records =
      clusters.read_last_records(clusters.await_ends(topics_of(lost)));
  context.throw_if_stopped();
  last_records.merge(lost);
  updates.back().last_records = std::move(last_records);
  std::optional<HistoryTexts> history;
  if (!loss_report.topics(Role::kHistory).empty()) {
    history = read_history_topic(context);
  }
  context.copy().clear_losses(updates, history, Clock().epoch_millis());
}

void save_losses(const RecoveryContext& context, const LossReport& loss_report) {
  LocalCopy::Update update;
  for (const Loss& loss : loss_report.losses) {
    update.losses[loss.partition] = loss.finding;
  }
  context.copy().save(update, Clock().epoch_millis());
}

uint64_t restore_state(const RecoveryContext& context, const rewind::ConnectorStores& state,
                       const Plan& plan) {
  uint64_t history_records = 0;
  if (!plan.loss_report.topics(Role::kHistory).empty()) {
    const kafka::StateTopicOptions& topic = *context.kafka().state.history;
    restore_settings(context, topic);
    const kafka::EndOffsets ends = ClusterProbes(context, context.stop()).await_ends({topic.name});
    history_records = restore_history(context, *state.history, end_of(ends, {topic.name, 0}) > 0);
  }
  restore_offset_settings(context, plan.loss_report);
  if (plan.writes_offset && plan.offset.text) {
    state.offsets->store_offset(state.key(), *plan.offset.text);
  } else if (plan.writes_offset) {
    state.offsets->erase_offset(state.key());
  }
  return history_records;
}

}  // namespace

RepairTotals execute(const RecoveryContext& context, const rewind::ConnectorStores& state,
                     const Plan& plan) {
  save_losses(context, plan.loss_report);
  RepairTotals repaired{.history_records = restore_state(context, state, plan)};

  std::vector<TableId> cleaned = plan.tables_to_snapshot;
  std::erase_if(cleaned, [&](const TableId& id) {
    return !plan.deletes_stale_keys || std::ranges::count(plan.tables_to_sweep, id) > 0;
  });
  StaleKeyCleaner cleaner(context, state, cleaned);
  kafka::AckedOffsets acked_offsets;
  std::vector<LocalCopy::Update> checkpoints;
  if (plan.replay) {
    append_note(context, *state.history, state::RecoveryNote::Kind::kReplayFollows);
    repaired.records = republish(context, state, *plan.replay, acked_offsets);
    checkpoints.push_back({.offset = plan.replay->move.to.text});
  }
  repaired.deleted_keys = cleaner.delete_stale_keys(plan, acked_offsets);
  if (!plan.tables_to_snapshot.empty() && plan.offset.text) {
    request_snapshot(state, *plan.offset.position(),
                     {.tables = plan.tables_to_snapshot,
                      .conditions = reconcile::overrides_of(context.options().source.snapshot)});
  }
  if (!plan.tables_to_sweep.empty()) {
    request_snapshot(state, *plan.offset.position(),
                     {.tables = plan.tables_to_sweep,
                      .published_rows = JobRows::kNone,
                      .deletes_stale_keys = true});
  }
  if (plan.restart) {
    rewind::execute(state, *plan.restart, Clock());
  }

  ClusterProbes clusters(context, context.stop());
  if (!LossAuditor(context, clusters, context.stop()).poll(acked_offsets.last_records()).empty()) {
    throw kafka::RecordsLost();
  }
  checkpoints.push_back({.offset = plan.offset.text});
  clear_losses(context, plan.loss_report, std::move(checkpoints));
  return repaired;
}

void accept(const RecoveryContext& context, const rewind::ConnectorStores& state,
            const LossReport& loss_report) {
  const rewind::CurrentOffset offset = rewind::CurrentOffset::load(state);
  restore_offset_settings(context, loss_report);
  if (!offset.text && !loss_report.topics(Role::kOffsets).empty()) {
    state.offsets->erase_offset(state.key());
  }
  std::vector<std::string> notes;
  for (const std::string& loss : loss_report.describe()) {
    notes.push_back(state::write_skip_record(
        {SkipNote::State::kSkipped, "Kafka", "a loss was accepted: " + loss},
        offset.position().value_or(Position()), {state.topic_prefix, Clock().epoch_millis()}));
  }
  state.history->append_history(notes);
  clear_losses(context, loss_report, {{.offset = offset.stored ? offset.text : std::nullopt}});
}

}  // namespace binwake::recovery
