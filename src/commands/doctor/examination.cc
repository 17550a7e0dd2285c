#include "commands/doctor/examination.h"

#include "base/text.h"
#include "commands/doctor/kafka_checks.h"
#include "commands/doctor/removal_checks.h"
#include "commands/doctor/server_checks.h"
#include "commands/doctor/table_checks.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "runtime/operations/replica_run.h"
#include "runtime/operations/stored_connector.h"
#include "runtime/pipeline/column_rules.h"
#include "source/stream/checks.h"
#include "source/stream/context.h"
#include "source/stream/continuity.h"
#include "state/stored_history.h"

namespace binwake::doctor {
namespace {

struct CheckInput {
  SourceOptions source;
  std::optional<FormatOptions> format;
  std::optional<Offset> offset;
  int64_t outage_seconds = 0;
  // Null if the history is not accessible.
  const rewind::ConnectorStores* state = nullptr;
  // The stored offset was written by Debezium.
  bool is_takeover = false;
  bool is_apply = false;
  // Null for a bare server.
  const config::DoctorConfig* connector = nullptr;
  // Debezium or an earlier binwake has published the connector's first records.
  bool is_inherited = false;
};

void examine_column_rules(const CheckInput& input, const stream::Context& context,
                          mysql::Connection& connection, Checks& checks) {
  pipeline::ColumnRules rules(context, *input.format);
  if (input.state != nullptr && rules.is_active()) {
    state::read_history(
        *input.state->history, input.state->topic_prefix,
        [&](const HistoryRecord& record) { rules.restore(record); },
        [&](const ColumnNote& add_name) { rules.restore(add_name); });
  }
  const bool has_gap = input.offset && stream::find_gap(context, connection, *input.offset);
  for (const auto& [subject, columns, problem] :
       rules.examine(connection, {input.offset, has_gap})) {
    const std::string matches = fmt::format(
        "{} matches {}", subject,
        columns.empty() ? "no column at present" : list_some(columns, kColumnsNamedMax));
    checks.add("columns.rules", problem.empty(), Check::Verdict::kFail,
               problem.empty() ? matches : problem, "");
  }
}

std::vector<TablePtr> examine_tables(const CheckInput& input, const stream::Context& context,
                                     mysql::Connection& connection, Checks& checks) {
  // Runs first: it fills the lineage, from which the other checks learn which columns are hidden.
  if (input.format) {
    checks.attempt("columns.rules",
                   [&] { examine_column_rules(input, context, connection, checks); });
  }
  if (input.connector == nullptr) {
    return check_tables(context, connection, nullptr, input.is_apply, checks);
  }
  ValueChecks values(context.options.selection, *input.format);
  std::vector<TablePtr> tables = check_tables(context, connection, &values, input.is_apply, checks);
  values.report(input.is_takeover, checks);
  checks.attempt("tables.removed_rows", [&] {
    check_removed_rows(*input.connector, input.is_inherited, context, connection, checks);
  });
  return tables;
}

// Returns the captured tables, if a server has shown them.
std::optional<std::vector<TablePtr>> examine_servers(const CheckInput& input, Log& log,
                                                     const std::stop_token& stop, Checks& checks) {
  std::optional<std::vector<TablePtr>> tables;
  bool has_seen_tables = false;
  for (const SourceOptions& source : stream::options_per_server(input.source)) {
    checks.attempt("mysql.login", [&] {
      const stream::StandaloneContext standalone(source, log, stop);
      const stream::Context& context = standalone.context();
      mysql::Connection connection = context.connect();
      checks.add(
          "mysql.login", true, Check::Verdict::kFail,
          fmt::format("logged in to {} at {}", context.server.version, source.endpoint.address()),
          "");
      checks.attempt("mysql.settings",
                     [&] { check_server(context, connection, input.outage_seconds, checks); });
      if (input.offset) {
        checks.attempt("mysql.offset",
                       [&] { check_offset(context, connection, *input.offset, checks); });
      }
      if (!std::exchange(has_seen_tables, true)) {
        checks.attempt("tables.grants", [&] { stream::require_named_tables(context, connection); });
        checks.attempt("tables.captured",
                       [&] { tables = examine_tables(input, context, connection, checks); });
      }
    });
  }
  return tables;
}

// Returns whether every cluster answered.
bool examine_kafka(const config::DoctorConfig& config, Log& log, const std::stop_token& stop,
                   Checks& checks) {
  if (!config.stored.topics) {
    return true;
  }
  const config::StateTopics& state = *config.stored.topics;
  std::vector<ConnectorTopics> clusters = {{.client = config.producer,
                                            .prefix = config.stored.topic_prefix,
                                            .delimiter = config.format.topic_delimiter}};
  const auto cluster_of = [&](const kafka::StateTopicOptions& topic) -> ConnectorTopics& {
    const bool is_same =
        topic.writer.at("bootstrap.servers") == config.producer.at("bootstrap.servers");
    return is_same ? clusters[0] : clusters.emplace_back(ConnectorTopics{topic.writer});
  };
  if (const auto& offsets = state.own_offsets ? state.own_offsets : state.offsets) {
    cluster_of(*offsets).offsets = offsets->name;
  }
  if (state.history) {
    cluster_of(*state.history).history = state.history->name;
  }
  bool all_answered = true;
  for (const ConnectorTopics& cluster : clusters) {
    all_answered = check_kafka(cluster, log, stop, checks) && all_answered;
  }
  return all_answered;
}

std::optional<Offset> examine_state(const rewind::ConnectorStores& state,
                                    const rewind::CurrentOffset& current, Checks& checks) {
  checks.add("state.offset", current.parse_error.empty(), Check::Verdict::kFail,
             fmt::format("{} has {}", state.offsets->place(),
                         current.stored ? "an offset"
                                        : (current.text ? "an offset that cannot be read: " +
                                                              current.parse_error
                                                        : "no offset yet")),
             "binwake offsets set, or binwake offsets reset");
  if (!current.stored) {
    return std::nullopt;
  }
  if (!state.has_history) {
    checks.add_unknown("state.history", "the history is in no topic, and not on this machine");
    return current.stored->offset;
  }
  bool has_any = false;
  std::optional<HistoryRecord> move;
  state::read_history(*state.history, state.topic_prefix, [&](const HistoryRecord& record) {
    if (record.role == HistoryRole::kMove) {
      move = record;
    } else if (record.role == HistoryRole::kMoved || record.role == HistoryRole::kChange) {
      move.reset();
    }
    has_any = has_any ||
              (record.role < HistoryRole::kMoved && record.is_in_force_at(*current.position()));
  });
  if (move && move->position.is_at(*current.position())) {
    checks.add("state.history", false, Check::Verdict::kFail,
               fmt::format("binwake {} was interrupted", move->move.command), "run it again");
  }
  checks.add("state.history", has_any, Check::Verdict::kFail,
             fmt::format("{} has {} history up to the offset", state.history->place(),
                         has_any ? "a" : "no"),
             checks.text("start once with {}", setting::kRebuildHistory));
  return current.stored->offset;
}

bool began_as_new(const rewind::ConnectorStores& state) {
  bool has_note = false;
  state::read_history(
      *state.history, state.topic_prefix, [](const HistoryRecord& /*record*/) {},
      [&](const ColumnNote& note) { has_note |= std::holds_alternative<NewConnectorNote>(note); });
  return has_note;
}

void examine_snapshot_mode(const CheckInput& input, Checks& checks) {
  if (const auto problem =
          stream::find_start_problem(input.source.start, input.offset.has_value(),
                                     input.offset && input.offset->snapshot_unfinished)) {
    checks.add("state.snapshot", false, Check::Verdict::kFail, checks.text("{}", *problem), "");
  }
}

}  // namespace

Checks examine(const config::DoctorConfig& config, const std::string& state_folder,
               std::chrono::seconds outage, Log& log, const std::stop_token& stop) {
  CheckInput input{config.stored.source, config.format, std::nullopt, outage.count()};
  input.source.selection =
      pipeline::with_column_rules(input.source.selection, config.format, config.encoding);
  input.connector = &config;
  Checks checks(log.front_end());
  for (const std::string& refusal : config.refusals) {
    checks.add("config", false, Check::Verdict::kFail, "run would refuse it: " + refusal, "");
  }
  std::optional<operations::StoredConnector> connector;
  const bool has_answered = examine_kafka(config, log, stop, checks);
  if (has_answered) {
    checks.attempt("state.offset", [&] {
      const rewind::ConnectorStores& state =
          connector.emplace(config.stored, state_folder, log, stop).state();
      const auto current = rewind::CurrentOffset::load(state);
      input.is_takeover = current.stored && !current.stored->is_binwakes;
      input.offset = examine_state(state, current, checks);
      examine_snapshot_mode(input, checks);
      input.state = state.has_history ? &state : nullptr;
      input.is_inherited = input.offset && !(state.has_history && began_as_new(state));
    });
  }
  const auto tables = examine_servers(input, log, stop, checks);
  if (tables && has_answered && !config.reader.empty()) {
    checks.attempt("kafka.read_topics", [&] {
      check_table_topics(config, input.source.selection, *tables, log, stop, checks);
    });
  }
  return checks;
}

Checks examine(const SourceOptions& source, replica::Target* target, std::chrono::seconds outage,
               Log& log, const std::stop_token& stop, const FormatOptions* column_rules) {
  Checks checks(log.front_end());
  CheckInput input{
      .source = source, .outage_seconds = outage.count(), .is_apply = target != nullptr};
  // As a connector has it by default.
  input.source.cascades.mode = CascadeOptions::Mode::kPublish;
  std::optional<operations::StoredConnector> replica;
  if (target != nullptr && column_rules != nullptr) {
    input.format = *column_rules;
    try {
      input.state =
          &replica.emplace(operations::open_replica_state(*target, {}, log, stop)).state();
      const auto current = rewind::CurrentOffset::load(*input.state);
      input.offset = current.stored ? std::optional(current.stored->offset) : std::nullopt;
    } catch (const Error&) {
      input.offset.reset();  // the target's own checks say why it cannot be read
    }
    // A history without a position is stale.
    input.state = input.offset ? input.state : nullptr;
  }
  auto tables = examine_servers(input, log, stop, checks);
  if (target != nullptr && !tables) {
    checks.add_unknown("target.login", "the target's checks need the source's tables");
  } else if (target != nullptr) {
    std::erase_if(*tables,
                  [&](const TablePtr& each) { return !target->spec().has_table(each->id); });
    checks.attempt("target.login", [&] { target->check(source, *tables, checks, log, stop); });
  }
  return checks;
}

std::string_view word_for(Check::Verdict verdict) {
  // In the order of Check::Verdict.
  constexpr std::array<std::string_view, 4> kVerdicts = {"ok", "warn", "fail", "unknown"};
  return kVerdicts.at(static_cast<size_t>(verdict));
}

Json to_json(const Check& check) {
  return {{"check", check.name},
          {"verdict", word_for(check.verdict)},
          {"finding", check.finding},
          {"fix", check.fix.empty() ? Json() : Json(check.fix)}};
}

}  // namespace binwake::doctor
