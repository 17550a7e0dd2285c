#include "commands/doctor/removal_checks.h"

#include <algorithm>

#include "destination/reconcile/table_route.h"
#include "encode/debezium/table_plan.h"
#include "encode/transforms/catalog.h"
#include "model/setting_ids.h"
#include "net/kafka/topic_admin.h"
#include "net/kafka/topic_rights.h"

namespace binwake::doctor {
namespace {

bool skips(const config::DoctorConfig& config, Operation operation) {
  return std::ranges::count(config.format.skipped_operations, static_cast<char>(operation)) > 0;
}

std::vector<std::string> list_partitioned(const stream::Context& context,
                                          mysql::Connection& connection) {
  std::vector<std::string> names;
  for (const auto& row : connection.query(
           "SELECT table_schema, table_name FROM information_schema.tables WHERE create_options "
           "LIKE '%partitioned%' ORDER BY 1, 2")) {
    if (const TableId id{row.at(0), row.at(1)}; context.options.selection.has_table(id)) {
      names.push_back(id.to_string());
    }
  }
  return names;
}

// Tells whether one `t` record empties a topic, as it is or as it will be created.
class TruncateRule {
 public:
  TruncateRule(const kafka::TopicCreation& creation, kafka::Client& client)
      : creation_(creation),
        client_(client),
        layout_(kafka::read_layout(client)),
        broker_(kafka::read_broker_settings(client, layout_.brokers.at(0))) {}

  bool holds_for(const std::string& topic, kafka::TopicKeys keys) {
    kafka::TopicSpec spec = spec_of(topic, keys);
    if (spec.partitions == kafka::kBrokerDefault) {
      spec.partitions = parse_number<int>(broker_["num.partitions"]).value_or(1);
    }
    const std::string& policy =
        spec.settings.try_emplace("cleanup.policy", broker_["log.cleanup.policy"]).first->second;
    return spec.partitions == 1 && policy.find("compact") == std::string::npos;
  }

 private:
  kafka::TopicSpec spec_of(const std::string& topic, kafka::TopicKeys keys) {
    if (const auto found = layout_.topics.find(topic); found != layout_.topics.end()) {
      return {.partitions = found->second.partitions,
              .settings = kafka::read_topic_settings(client_, topic)};
    }
    return creation_.spec_of(topic, keys).value_or(kafka::TopicSpec());
  }

  const kafka::TopicCreation& creation_;
  kafka::Client& client_;
  kafka::ClusterLayout layout_;
  std::map<std::string, std::string> broker_;
};

void check_reading(kafka::Client& client, const std::set<std::string>& topics, Checks& checks) {
  const auto may_read = kafka::read_permissions(client, {topics.begin(), topics.end()});
  std::vector<std::string> denied;
  for (const auto& [name, is_allowed] : may_read) {
    if (!is_allowed) {
      denied.push_back(name);
    }
  }
  if (!denied.empty()) {
    checks.add("kafka.read_topics", false, Check::Verdict::kWarn,
               checks.text("the {} may not read {}, which it needs to find the rows that a table "
                           "has lost without a row event",
                           setting::kConnector, list_some(denied)),
               fmt::format("kafka-acls.sh --bootstrap-server {} --add --allow-principal User:NAME "
                           "--operation Read --topic {}",
                           client.servers(), denied[0]));
  } else if (!may_read.empty()) {
    checks.add("kafka.read_topics", true, Check::Verdict::kWarn,
               checks.text("the {} may read the {} of its tables", setting::kConnector,
                           counted(may_read.size(), "topic")),
               "");
  } else {
    checks.add_unknown("kafka.read_topics",
                       "no table has a topic yet, or the brokers do not show who may read it");
  }
}

}  // namespace

void check_removed_rows(const config::DoctorConfig& config, bool is_inherited,
                        const stream::Context& context, mysql::Connection& connection,
                        Checks& checks) {
  const auto add = [&](bool holds, const std::string& finding) {
    checks.add("tables.removed_rows", holds, Check::Verdict::kWarn, finding,
               checks.text("set {}, or keep if consumers hold more history than the source",
                           setting::kDeleteRemovedRows));
  };
  if (config.removed_rows == RemovedRows::kKeep) {
    add(true, "rows that DDL removes are kept downstream");
  } else if (config.removed_rows == RemovedRows::kDelete) {
    add(true, checks.text("{} is delete, so the {} will not ask", setting::kRemovedRows,
                          setting::kConnector));
  } else if (skips(config, Operation::kDelete)) {
    add(true, "deletes are skipped, so DDL other than TRUNCATE removes no rows downstream");
  } else if (is_inherited) {
    add(false, checks.text("{}, so it will stop and ask when DDL removes rows: at {}a re-created "
                           "or swapped table, or a partition's removal",
                           UserMessage("Debezium or an earlier binwake has run this connector")
                               .for_pipeline("this pipeline has started from a given offset"),
                           config.has_truncate_setting ? "" : "a TRUNCATE, "));
  } else if (const auto partitioned = list_partitioned(context, connection); !partitioned.empty()) {
    add(false, checks.text("the {} will stop and ask at a DROP PARTITION of {}",
                           setting::kConnector, list_some(partitioned)));
  } else {
    add(true, checks.text("the {} will ask for {} only at a DROP PARTITION", setting::kConnector,
                          setting::kRemovedRows));
  }
}

void check_table_topics(const config::DoctorConfig& config, const Selection& selection,
                        std::span<const TablePtr> tables, Log& log, const std::stop_token& stop,
                        Checks& checks) {
  const plan::TransformChain chain =
      transforms::make_chain(config.encoding, config.format.types.release).chain;
  kafka::Client client(config.reader, log);
  client.connect(stop);
  TruncateRule truncate_rule(config.creation, client);
  std::set<std::string> topics;
  std::vector<std::string> stopping;
  for (const TablePtr& table : tables) {
    const reconcile::TableRoute route = reconcile::route_of(table->id, {}, config.format, &chain);
    const auto takes_truncate = [&](const std::string& topic) {
      return !route.is_unwrapped &&
             truncate_rule.holds_for(topic, debezium::topic_keys_of(*table, selection));
    };
    if (route.kind == reconcile::TableRoute::Kind::kOutbox) {
      continue;
    }
    if (!selection.key_columns_of(*table).empty() && !skips(config, Operation::kDelete)) {
      topics.insert(route.topics.begin(), route.topics.end());
    } else if (!std::ranges::all_of(route.topics, takes_truncate)) {
      stopping.push_back(table->id.to_string());
    }
  }
  if (!topics.empty()) {
    check_reading(client, topics, checks);
  }
  if (!stopping.empty() && !skips(config, Operation::kTruncate) &&
      config.removed_rows != RemovedRows::kKeep) {
    checks.add(
        "tables.truncate", false, Check::Verdict::kWarn,
        checks.text("a TRUNCATE would stop the {}, since no key can be deleted, and one record "
                    "cannot empty a topic that is compacted{} or has several partitions: {}",
                    setting::kConnector, UserMessage(", unwrapped").for_pipeline(""),
                    list_some(stopping)),
        checks.text("give each a primary key, or a topic with one partition; or {}",
                    UserMessage("add t to {}", setting::kSkippedOperations)
                        .or_else(UserMessage("set {}", setting::kKeepRemovedRows))));
  }
}

}  // namespace binwake::doctor
