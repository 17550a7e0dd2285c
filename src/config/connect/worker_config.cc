#include "config/connect/worker_config.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/format_settings.h"
#include "config/connect/kafka_client_settings.h"
#include "config/connect/listener_settings.h"
#include "config/connect/secret_policy.h"
#include "config/connect/unread_keys.h"
#include "encode/debezium/topics.h"

namespace binwake::config {
namespace {

kafka::StateTopicOptions read_compacted_topic(Reader& reader, const std::string& store,
                                              int partitions) {
  const std::string prefix = store + ".storage.";
  kafka::StateTopicOptions topic{
      .name = reader.required(prefix + "topic", "a topic that all of the cluster's workers name"),
      .spec = read_topic_spec(reader, prefix, {partitions}),
      .replicas_setting = prefix + "replication.factor",
      .writer = read_connection_settings(reader, {""}),
  };
  topic.reader = topic.writer;
  topic.spec.settings["cleanup.policy"] = "compact";
  check_topic_name(reader, prefix + "topic", topic.name);
  return topic;
}

ClusterSettings read_cluster(Reader& reader) {
  constexpr int kStatusPartitions = 5;
  constexpr int kOffsetPartitions = 25;
  reader.required("group.id",
                  "the cluster's name. A worker on its own has offset.storage.file.filename in its "
                  "place");
  ClusterSettings cluster{
      .workers = read_worker_options(reader),
      .configs = read_compacted_topic(reader, "config", 1),
      .statuses = read_compacted_topic(reader, "status", kStatusPartitions),
      .offsets = read_compacted_topic(reader, "offset", kOffsetPartitions),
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
  cluster.slots.name = debezium::legal_topic_name(cluster.workers.own_group() + "-slots");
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
  return split(policy == "list" ? reader.text(key + ".allowlist").value_or("") : "", ',');
}

std::vector<std::string> read_allowed_paths(Reader& reader) {
  std::vector<std::string> paths = split(reader.text("rest.allowed.paths").value_or(""), ',');
  if (!std::ranges::all_of(paths, [](const std::string& path) { return path.starts_with('/'); })) {
    reader.error("rest.allowed.paths", "has to list whole paths, which start with /");
  }
  return paths;
}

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
  config.public_providers = split(reader.text("rest.public.providers").value_or(""), ',');
  config.allowed_overrides = read_allowed_overrides(reader);
  config.allows_sample = reader.flag("rest.sample.enable", false);
  config.shows_topics = reader.flag("topic.tracking.enable", true);
  config.allows_topic_reset = reader.flag("topic.tracking.allow.reset", true);
  return config;
}

WorkerConfig load_worker_config(const ConfigRequest& request, Log& log) {
  Diagnostics diagnostics;
  Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  if (settings.contains("connector.class") || settings.contains("topic.prefix")) {
    throw UsageError(
        "serve takes a worker's file, and this is a connector's. Send it to POST /connectors, or "
        "use binwake run");
  }
  Reader reader(settings, diagnostics);
  WorkerConfig config = read_worker_config(reader);
  check_unread_keys(settings, reader, request.strict);
  diagnostics.report(log);
  config.shared = std::move(settings);
  return config;
}

}  // namespace binwake::config
