#include "config/connect/worker_config.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "config/connect/secret_policy.h"
#include "config/connect/sections.h"
#include "model/topic_name.h"

namespace binwake::config {
namespace {

kafka::StateTopicOptions read_cluster_topic(Reader& reader, const std::string& prefix,
                                            int partitions) {
  const std::string name =
      reader.required(prefix + "topic", "a topic that all of the cluster's workers name");
  kafka::StateTopicOptions topic = read_compacted_topic(reader, name, prefix, partitions);
  topic.reader = topic.writer = read_connection_settings(reader, {""});
  check_topic_name(reader, prefix + "topic", name);
  return topic;
}

ClusterSettings read_cluster(Reader& reader) {
  constexpr int kStatusPartitions = 5;
  reader.required("group.id",
                  "the cluster's name. A worker on its own has offset.storage.file.filename in its "
                  "place");
  ClusterSettings cluster{
      .workers = read_worker_options(reader),
      .configs = read_cluster_topic(reader, "config.storage.", 1),
      .statuses = read_cluster_topic(reader, "status.storage.", kStatusPartitions),
      .offsets = read_cluster_topic(reader, "offset.storage.", kOffsetPartitions),
      .session = reader.millis("session.timeout.ms", Millis(6000), 1000),
  };
  cluster.configs.spec.partitions = 1;
  const std::set<std::string> names = {cluster.configs.name, cluster.statuses.name,
                                       cluster.offsets.name};
  if (names.size() < 3 && !names.contains("")) {
    reader.error("status.storage.topic",
                 "needs a name of its own, as the config and offset topics do");
  }
  cluster.slots = cluster.statuses;
  cluster.slots.name = legal_topic_name(cluster.workers.own_group() + "-slots");
  cluster.slots.spec = {
      kSlotCount,
      cluster.statuses.spec.replicas,
      {{"cleanup.policy", "delete"}, {"retention.ms", "600000"}, {"segment.ms", "600000"}}};
  return cluster;
}

std::optional<std::vector<std::string>> read_allowed_overrides(Reader& reader) {
  const std::string key = "connector.client.config.override";
  const std::string policy = reader.choice<std::string>(
      key + ".policy",
      {{"All", "all"}, {"None", "none"}, {"Principal", "principal"}, {"Allowlist", "list"}});
  if (policy == "all") {
    return std::nullopt;
  }
  if (policy == "principal") {
    return {{"security.protocol", "sasl.mechanism", "sasl.jaas.config"}};
  }
  return split(policy == "list" ? reader.text(key + ".allowlist", "") : "", ',');
}

std::vector<std::string> read_allowed_paths(Reader& reader) {
  std::vector<std::string> paths = reader.list("rest.allowed.paths");
  if (!std::ranges::all_of(paths, [](const std::string& path) { return path.starts_with('/'); })) {
    reader.error("rest.allowed.paths", "has to list whole paths, which start with /");
  }
  return paths;
}

constexpr auto kPlugins = std::to_array<Plugin>({
    {"io.debezium.connector.mariadb.MariaDbConnector",
     "io.debezium.connector.mariadb.MariaDbConnectorTask"},
    {"io.debezium.connector.mysql.MySqlConnector",
     "io.debezium.connector.mysql.MySqlConnectorTask"},
});

}  // namespace

WorkerConfig read_worker_config(Reader& reader) {
  WorkerConfig config{.http = read_listener_settings(reader)};
  config.id = read_worker_id(reader, config.http.listeners.at(0));
  const bool names_cluster = reader.text("group.id") || reader.text("offset.storage.topic") ||
                             reader.text("config.storage.topic");
  if (names_cluster || reader.text("offset.storage.file.filename")) {
    reader.required("bootstrap.servers",
                    "Kafka's address, since the worker has settings for Kafka");
  }
  config.to_stdout = !reader.text("bootstrap.servers");
  if (!config.to_stdout && (names_cluster || !reader.text("offset.storage.file.filename"))) {
    config.cluster = read_cluster(reader);
  }
  config.allowed_paths = read_allowed_paths(reader);
  config.allowed_servers = read_allowed_servers(reader);
  config.allowed_variables = reader.list("rest.allowed.variables");
  config.public_providers = reader.list("rest.public.providers");
  config.allowed_overrides = read_allowed_overrides(reader);
  config.allows_sample = reader.flag("rest.sample.enable", false);
  config.shows_topics = reader.flag("topic.tracking.enable", true);
  config.allows_topic_reset = reader.flag("topic.tracking.allow.reset", true);
  return config;
}

std::span<const Plugin> plugins() {
  return kPlugins;
}

const Plugin* find_plugin(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kPlugins, [&](const Plugin& plugin) { return names_class(name, plugin.name, "Connector"); });
  return found == kPlugins.end() ? nullptr : found;
}

const Plugin* plugin_of(const Properties& connector) {
  const auto found = connector.find("connector.class");
  return found == connector.end() ? nullptr : find_plugin(trim(found->second));
}

bool is_worker_only_key(const std::string& key) {
  static const Pattern pattern(
      R"((?s)bootstrap\.servers|group\.id|client\.id|security\.protocol|secrets\.directory|)"
      R"(exactly\.once\.source\.support|topic\.creation\.enable|config\.providers.*|listeners.*|)"
      R"((offset|config|status)\.storage.*|(ssl|sasl|rest)\..*|(producer|consumer)\.(?!override\.).*|)"
      R"(admin\.listeners|access\.control\..*|session\.timeout\.ms|topic\.tracking\..*|)"
      R"(connector\.client\..*)",
      false);
  return pattern.matches(key);
}

}  // namespace binwake::config
