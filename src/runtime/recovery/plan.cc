#include "runtime/recovery/plan.h"

#include <algorithm>

#include "destination/reconcile/removal_policy.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/pipeline/routes.h"
#include "runtime/recovery/auxiliary_run.h"
#include "runtime/recovery/publication_history.h"
#include "runtime/rewind/planner.h"
#include "source/stream/continuity.h"
#include "source/stream/definitions.h"
#include "state/sqlite_store.h"
#include "state/stored_history.h"

namespace binwake::recovery {
namespace {

using Role = RecoveryContext::Role;

// An earlier offset only repeats changes, so the later offset wins. The exception is a lost
// history: the local copy has no DDL past its own last checkpoint.
rewind::CurrentOffset choose_offset(const LossReport& loss_report,
                                    const rewind::CurrentOffset& stored) {
  const bool is_offset_lost = !loss_report.topics(Role::kOffsets).empty();
  const bool is_history_lost = !loss_report.topics(Role::kHistory).empty();
  if (loss_report.checkpoints.empty() || (!stored.text && !is_offset_lost)) {
    return stored;
  }
  const Checkpoint& last = loss_report.checkpoints.back();
  const bool is_ahead = stored.stored && stored.position()->has_reached(last.offset.resume);
  return (is_ahead ? is_history_lost : is_offset_lost) ? rewind::CurrentOffset::of(last.text)
                                                       : stored;
}

// Absent if any of the connector's servers can resume from the offset, now or after catching up.
std::optional<std::string> find_purge(const RecoveryContext& context, const Offset& offset) {
  std::optional<std::string> purge;
  for (const SourceOptions& source : stream::options_per_server(context.options().source)) {
    try {
      const stream::StandaloneContext standalone(source, context.log(), context.stop());
      mysql::Connection connection = standalone.context().connect();
      const auto gap = stream::find_gap(standalone.context(), connection, offset);
      if (!gap || gap->kind == stream::Gap::Kind::kBehind) {
        return std::nullopt;
      }
      purge = gap->kind == stream::Gap::Kind::kPurged ? gap->reason : purge;
    } catch (const TransientError& error) {
      context.log().warn("cannot tell whether the binlog still has the offset: {}",
                         error.message());
    }
  }
  return purge;
}

class Planner {
 public:
  Planner(const RecoveryContext& context, const rewind::ConnectorStores& state, Plan& plan)
      : context_(context),
        plan_(plan),
        scratch_(state),
        server_(context.options().source, context.log(), context.stop()),
        connection_(server_.context().connect()) {
    read_history(*state.history);
    require_last_runs_capture();
    const pipeline::Router router(context.options());
    for (const auto& table : stream::list_tables(server_.context(), connection_, false)) {
      if (context.options().source.selection.has_table(table.id)) {
        tables_[table.id] = router.topics_of(table.id);
      }
    }
  }

  // The stream must start before the keys are read, or a row deleted in between would stay in its
  // topic.
  void plan_fresh_start(bool streams) {
    if (streams) {
      plan_.restart = plan_restart();
    }
    plan_.writes_offset = !streams;
    plan_.offset = streams ? plan_.restart->to : rewind::CurrentOffset();
    for (const auto& [id, topics] : tables_) {
      plan_.tables_to_snapshot.push_back(id);
    }
  }

  void plan_topic_repair(bool uses_log) {
    std::set<std::string> topics_to_snapshot;
    std::optional<size_t> first;
    size_t first_complete = SIZE_MAX;
    for (const Loss& loss : plan_.loss_report.losses) {
      if (loss.role != Role::kRecords) {
        continue;
      }
      first_complete = std::min(first_complete, loss.complete_until.value_or(0));
      const size_t wanted = earliest_from(loss.complete_until.value_or(0));
      const std::optional<size_t> kept = uses_log ? first_in_log(wanted) : std::nullopt;
      if (!loss.complete_until || kept != wanted) {
        topics_to_snapshot.insert(loss.partition.topic);
      }
      first = kept && (!first || is_before(*kept, *first)) ? kept : first;
    }
    if (first) {
      plan_replay(checkpoints()[*first].offset);
      // All topics replay from one checkpoint, so old values may land after a surviving snapshot's
      // rows.
      const auto since = std::span(checkpoints()).subspan(std::min(*first, first_complete));
      for (const std::string& topic : plan_.loss_report.topics(Role::kRecords)) {
        if (publications_.has_snapshot_rows(topic, since)) {
          topics_to_snapshot.insert(topic);
        }
      }
    }
    std::ranges::for_each(topics_to_snapshot,
                          [&](const std::string& topic) { plan_snapshot(topic); });
  }

 private:
  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const {
    return plan_.loss_report.checkpoints;
  }
  [[nodiscard]] bool is_before(size_t a, size_t b) const {
    return !checkpoints()[a].offset.resume.has_reached(checkpoints()[b].offset.resume);
  }

  void read_history(state::HistoryStore& topic) {
    state::SqliteStore copied;
    const bool is_lost = !plan_.loss_report.topics(Role::kHistory).empty();
    if (is_lost) {
      context_.copy().read_history(
          [&](std::string_view text) { copied.append_history(std::array{std::string(text)}); });
    }
    publications_ = PublicationHistory::read(context_.options(), is_lost ? copied : topic);
    scratch_ = make_scratch_stores(scratch_, is_lost ? copied : topic);
  }

  // A flag that is forgotten here would publish what the pipeline has kept out of Kafka.
  void require_last_runs_capture() {
    pipeline::ColumnRules rules(server_.context(), context_.options().format);
    if (rules.guard() == nullptr) {
      return;
    }
    state::read_history(
        *scratch_.history, scratch_.topic_prefix,
        [&](const HistoryRecord& record) { rules.restore(record); },
        [&](const ColumnNote& note) { rules.restore(note); });
    pipeline::ColumnRules::Start start;
    if (plan_.offset.stored) {
      const Offset& offset = plan_.offset.stored->offset;
      start = {offset, stream::find_gap(server_.context(), connection_, offset).has_value()};
    }
    rules.require_valid(connection_, start);
    if (const auto problems = rules.guard()->find_other_tables(); !problems.empty()) {
      throw Error("{}", problems[0]);
    }
  }

  // The checkpoint from here on that is earliest in the log. After a rewind, later records hold
  // earlier changes.
  [[nodiscard]] size_t earliest_from(size_t checkpoint) const {
    for (size_t later = checkpoint + 1; later < checkpoints().size(); ++later) {
      checkpoint =
          checkpoints()[later].is_boundary && is_before(later, checkpoint) ? later : checkpoint;
    }
    return checkpoint;
  }

  std::optional<size_t> first_in_log(size_t checkpoint) {
    for (; checkpoint < checkpoints().size(); ++checkpoint) {
      if (!is_in_log_.contains(checkpoint)) {
        is_in_log_[checkpoint] =
            !stream::find_gap(server_.context(), connection_, checkpoints()[checkpoint].offset);
      }
      if (is_in_log_[checkpoint]) {
        return checkpoint;
      }
    }
    return std::nullopt;
  }

  rewind::Move plan_restart() {
    if (plan_.purge) {
      scratch_.offsets->store_offset(scratch_.key(), *plan_.offset.text);
      try {
        return rewind::Planner(scratch_, server_, false).set(locate::Earliest(), false);
      } catch (const TransientError&) {
        throw;
      } catch (const Error& error) {
        plan_.warnings.push_back(
            fmt::format("the rest of the binlog is skipped: {}", error.what()));
      }
    }
    return rewind::Planner(scratch_, server_, false).set(locate::Now(), false);
  }

  void plan_replay(const Offset& start) {
    const Offset& end = plan_.offset.stored->offset;
    if (start.resume.has_reached(end.furthest())) {
      return;
    }
    store_scratch_offset(scratch_, end);
    try {
      rewind::Move move = rewind::Planner(scratch_, server_, false)
                              .set(state::write_offset({start.resume, start.published}), false);
      locate::Located until = server_.locator.locate_stored(end.furthest());
      if (!until.gtids_ahead.empty()) {
        until.position.in_log = {};
      }
      plan_.replay = {plan_.loss_report.topics(Role::kRecords), scratch_, std::move(move),
                      until.position};
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      throw Error(
          "cannot publish the log again from {}: {}. binwake recover --snapshot reads the "
          "tables instead",
          start.resume.to_string(), error.message());
    }
  }

  void plan_snapshot(const std::string& topic) {
    bool has_table = false;
    for (const auto& [id, topics] : tables_) {
      if (pipeline::may_reach(topics, topic)) {
        has_table = true;
        if (std::ranges::count(plan_.tables_to_snapshot, id) == 0) {
          plan_.tables_to_snapshot.push_back(id);
        }
      }
    }
    if (!has_table) {
      plan_.warnings.push_back(
          fmt::format("the topic {} belongs to no existing table, so only what the binlog still "
                      "has is published again",
                      topic));
    }
  }

  const RecoveryContext& context_;
  Plan& plan_;
  rewind::ConnectorStores scratch_;
  locate::ServerLog server_;
  mysql::Connection connection_;
  PublicationHistory publications_;
  std::map<TableId, std::set<std::string>> tables_;
  std::map<size_t, bool> is_in_log_;
};

bool is_parsed(const ConverterSpec& converter) {
  using enum ConverterSpec::Kind;
  return converter.kind == kJson || converter.kind == kApicurioJson || converter.kind == kAvro;
}

void plan_deletes(Plan& plan, const PipelineSpec& options) {
  const EncodingSpec& encoding = options.encoding;
  const bool is_plain = encoding.transforms.empty() && is_parsed(encoding.key);
  const bool streams = plan.offset.text.has_value();
  if (plan.tables_to_snapshot.empty() ||
      options.format.skipped_operations.find('d') != std::string::npos) {
    return;
  }
  plan.deletes_stale_keys = is_parsed(encoding.value) && (is_plain || streams);
  if (!plan.deletes_stale_keys) {
    plan.warnings.emplace_back(
        "the records are not plain events in JSON or Avro, so a row that was deleted where the log "
        "does not reach gets no delete, and its earlier records stay");
    return;
  }
  // A row that an override leaves out may be in the topic under an earlier key, which has to stay.
  for (const TableId& id : plan.tables_to_snapshot) {
    if (streams && (!is_plain || !reconcile::overrides_of(options.source.snapshot, id).empty())) {
      plan.tables_to_sweep.push_back(id);
    }
  }
}

// The published rows of an unfinished transaction may be among the lost records.
void repeat_unfinished_transaction(Plan& plan) {
  if (Offset offset = plan.offset.stored->offset; offset.partly) {
    offset.partly.reset();
    plan.offset = rewind::CurrentOffset::of(state::write_offset(offset));
    plan.writes_offset = true;
  }
}

}  // namespace

Plan Plan::make(const RecoveryContext& context, const rewind::ConnectorStores& state,
                LossReport loss_report, bool uses_log) {
  const rewind::CurrentOffset stored = rewind::CurrentOffset::load(state);
  Plan plan{.loss_report = std::move(loss_report)};
  plan.offset = choose_offset(plan.loss_report, stored);
  plan.writes_offset =
      plan.offset.text != stored.text || !plan.loss_report.topics(Role::kOffsets).empty();
  plan.offset.require_valid(state);
  const auto* start = std::get_if<FromSnapshot>(&context.options().source.start);
  const bool streams = start == nullptr || start->then_stream;
  if (plan.offset.stored && streams) {
    plan.purge = find_purge(context, plan.offset.stored->offset);
  }
  const bool can_resume = plan.offset.text && !plan.purge;
  if (plan.is_empty() || (can_resume && plan.loss_report.topics(Role::kRecords).empty())) {
    return plan;
  }
  Planner planner(context, state, plan);
  if (!can_resume || !streams) {
    planner.plan_fresh_start(streams);
  } else {
    repeat_unfinished_transaction(plan);
    planner.plan_topic_repair(uses_log);
  }
  plan_deletes(plan, context.options());
  return plan;
}

}  // namespace binwake::recovery
