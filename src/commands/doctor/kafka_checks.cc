#include "commands/doctor/kafka_checks.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "net/kafka/topic_admin.h"
#include "state/kafka/stores.h"

namespace binwake::doctor {
namespace {

using enum Check::Verdict;
using Settings = std::map<std::string, std::string>;

constexpr int kSafeReplicas = 3;
constexpr int kSafeInSync = 2;

int64_t number_in(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? 0 : parse_number<int64_t>(found->second).value_or(0);
}

class KafkaChecks {
 public:
  KafkaChecks(const ConnectorTopics& topics, kafka::Client& client, Checks& checks)
      : topics_(topics), client_(client), layout_(kafka::read_layout(client)), checks_(checks) {
    for (const auto& [name, layout] : layout_.topics) {
      if (is_data(name) || name == topics.offsets || name == topics.history) {
        own_[name] = kafka::read_topic_settings(client, name);
      }
    }
  }

  void check_broker() {
    const Settings broker = kafka::read_broker_settings(client_, layout_.brokers.at(0));
    if (broker.empty()) {
      checks_.add_unknown("kafka.version", "this user may not describe the brokers' settings");
      checks_.add_unknown("kafka.broker_settings",
                          "this user may not describe the brokers' settings");
      return;
    }
    // Kafka 4 no longer has this setting.
    const auto protocol = broker.find("inter.broker.protocol.version");
    const std::string version = protocol == broker.end() ? "4.0 or later" : protocol->second;
    checks_.add("kafka.version", !version.starts_with("0.") || version.starts_with("0.11"), kFail,
                "the brokers speak " + version, "upgrade to Kafka 0.11 or later");
    for (const auto& [name, minimum] :
         std::map<std::string, int>{{"default.replication.factor", kSafeReplicas},
                                    {"offsets.topic.replication.factor", kSafeReplicas},
                                    {"transaction.state.log.replication.factor", kSafeReplicas},
                                    {"transaction.state.log.min.isr", kSafeInSync}}) {
      const int64_t value = number_in(broker, name);
      checks_.add(
          "kafka." + name, value >= minimum, kWarn, fmt::format("{} is {}", name, value),
          fmt::format("set {}={} in each broker's server.properties, with {} brokers or more", name,
                      minimum, kSafeReplicas));
    }
  }

  void check_replicas() {
    std::vector<std::string> names = {"__consumer_offsets", "__transaction_state"};
    std::erase_if(names, [&](const std::string& name) { return !layout_.topics.contains(name); });
    for (const auto& [name, settings] : own_) {
      names.push_back(name);
    }
    // A single replica fails the check only if the cluster has brokers for more.
    const Check::Verdict few = layout_.brokers.size() > 1 ? kFail : kWarn;
    check_topics(
        "kafka.replication_factor", few, names, "only one copy",
        [&](const std::string& name) { return layout_.topics.at(name).replicas < 2; },
        [&](const std::string& name) {
          return fmt::format(
              "give {} {} replicas, with kafka-reassign-partitions.sh --bootstrap-server {} "
              "--execute --reassignment-json-file PLAN",
              name, kSafeReplicas, client_.servers());
        });
    check_topics(
        "kafka.in_sync", kWarn, names, "replicas out of sync",
        [&](const std::string& name) {
          return layout_.topics.at(name).in_sync < layout_.topics.at(name).replicas;
        },
        [&](const std::string& /*name*/) {
          return fmt::format(
              "start the brokers that kafka-topics.sh --bootstrap-server {} --describe "
              "--under-replicated-partitions misses",
              client_.servers());
        });
  }

  void check_settings() {
    std::vector<std::string> names;
    for (const auto& [name, settings] : own_) {
      if (settings.empty()) {
        checks_.add_unknown("kafka.topic_settings",
                            "this user may not describe the settings of " + name);
      } else {
        names.push_back(name);
      }
    }
    check_topics(
        "kafka.min_insync_replicas", kWarn, names, "writes acknowledged by only one replica",
        [&](const std::string& name) {
          return number_in(own_[name], "min.insync.replicas") < kSafeInSync;
        },
        [&](const std::string& name) {
          return (layout_.topics.at(name).replicas < kSafeReplicas ? "once it has 3 replicas, "
                                                                   : "") +
                 alter(name, "min.insync.replicas=2");
        });
    check_topics(
        "kafka.unclean_election", kFail, names, "unclean leader elections",
        [&](const std::string& name) {
          return own_[name]["unclean.leader.election.enable"] == "true";
        },
        [&](const std::string& name) {
          return alter(name, "unclean.leader.election.enable=false");
        });
    const auto largest = static_cast<int64_t>(kafka::record_bytes_max(topics_.client));
    check_topics(
        "kafka.message_size", kWarn, names,
        fmt::format("a limit below the producer's {} bytes", largest),
        [&](const std::string& name) {
          return is_data(name) && number_in(own_[name], "max.message.bytes") < largest;
        },
        [&](const std::string& name) {
          return alter(name, fmt::format("max.message.bytes={}", largest));
        });
  }

  void check_state_topics() {
    if (own_.contains(topics_.offsets) && !own_[topics_.offsets].empty()) {
      const std::string policy = own_[topics_.offsets]["cleanup.policy"];
      checks_.add("kafka.offsets_compacted", policy == "compact", kFail,
                  fmt::format("{} has cleanup.policy={}", topics_.offsets, policy),
                  alter(topics_.offsets, "cleanup.policy=compact"));
    }
    if (!own_.contains(topics_.history)) {
      return;
    }
    const std::string& name = topics_.history;
    const int partitions = layout_.topics.at(name).partitions;
    checks_.add("kafka.history_partitions", partitions == 1, kFail,
                fmt::format("{} has {}", name, counted(partitions, "partition")),
                checks_.text("{}, and start once with {}",
                             UserMessage("name a new topic in schema.history.internal.kafka.topic")
                                 .for_pipeline("delete that topic"),
                             setting::kRebuildHistory));
    if (Settings& settings = own_[name]; !settings.empty()) {
      const bool keeps =
          !kafka::expires_records(settings) && settings["cleanup.policy"] == "delete";
      checks_.add("kafka.history_retention", keeps, kFail,
                  name + (keeps ? " keeps its records" : " expires or compacts its records"),
                  alter(name, "cleanup.policy=delete,retention.ms=-1,retention.bytes=-1"));
    }
  }

 private:
  [[nodiscard]] bool is_data(const std::string& name) const {
    return !topics_.prefix.empty() &&
           (name == topics_.prefix || name.starts_with(topics_.prefix + topics_.delimiter));
  }

  [[nodiscard]] std::string alter(const std::string& topic, const std::string& settings) const {
    return fmt::format("kafka-configs.sh --bootstrap-server {} --alter --topic {} --add-config {}",
                       client_.servers(), topic, settings);
  }

  // Adds one check for all topics, with the fix for the first faulty topic.
  void check_topics(const std::string& check, Check::Verdict verdict,
                    std::vector<std::string> names, const std::string& fault,
                    const std::function<bool(const std::string&)>& has_fault,
                    const std::function<std::string(const std::string&)>& fix) {
    const size_t count = names.size();
    std::erase_if(names, std::not_fn(has_fault));
    if (count > 0) {
      checks_.add(check, names.empty(), verdict,
                  names.empty() ? fmt::format("none of {} has {}", counted(count, "topic"), fault)
                                : fmt::format("{}: {}", fault, join(names, ", ")),
                  names.empty() ? "" : fix(names[0]));
    }
  }

  const ConnectorTopics& topics_;
  kafka::Client& client_;
  kafka::ClusterLayout layout_;
  std::map<std::string, Settings> own_;
  Checks& checks_;
};

}  // namespace

bool check_kafka(const ConnectorTopics& topics, Log& log, const std::stop_token& stop,
                 Checks& checks) {
  kafka::Client client(topics.client, log, [](const rd_kafka_message_s& /*none is sent*/) {});
  try {
    client.connect(stop);
  } catch (const DeliveryError& error) {
    checks.add("kafka.login", false, kFail, checks.text("{}", error.message()), "");
    return false;
  }
  checks.add("kafka.login", true, kFail, "logged in at " + client.servers(), "");
  KafkaChecks cluster(topics, client, checks);
  cluster.check_broker();
  cluster.check_replicas();
  cluster.check_settings();
  cluster.check_state_topics();
  return true;
}

}  // namespace binwake::doctor
