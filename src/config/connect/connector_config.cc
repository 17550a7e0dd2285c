#include "config/connector_config.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/format_settings.h"
#include "config/connect/kafka_client_settings.h"
#include "config/connect/listener_settings.h"
#include "config/connect/source_settings.h"
#include "config/connect/unread_keys.h"
#include "config/redaction.h"

namespace binwake::config {
namespace {

// Returns max.queue.size.
size_t read_batch_settings(Reader& reader, PipelineSpec& options) {
  constexpr int64_t kDebeziumQueueSize = 8192;
  const auto queue_records =
      static_cast<size_t>(reader.number("max.queue.size", kDebeziumQueueSize, 1));
  const auto batch_records = static_cast<size_t>(
      reader.number("max.batch.size", static_cast<int64_t>(options.batch_records_max), 1));
  options.batch_records_max = std::min(batch_records, queue_records);
  options.batch_wait_max = reader.millis("poll.interval.ms", options.batch_wait_max, 1);
  options.heartbeat_interval = reader.millis("heartbeat.interval.ms", Millis(0));
  options.heartbeat_query = reader.text("heartbeat.action.query").value_or("");
  if (!options.heartbeat_query.empty() && options.heartbeat_interval == Millis(0)) {
    reader.warn("heartbeat.action.query", "is not run until heartbeat.interval.ms is set");
  }
  options.checkpoint_interval =
      std::min(options.checkpoint_interval,
               Millis(reader.number("offset.flush.interval.ms", INT32_MAX, 0, INT64_MAX)));
  if (const int64_t bytes = reader.number("max.queue.size.in.bytes", 0, 0, INT64_MAX); bytes > 0) {
    options.batch_bytes_max = std::min(options.batch_bytes_max, static_cast<size_t>(bytes) / 2 + 1);
  }
  return queue_records;
}

std::set<BadEvent::Kind> read_tolerated(Reader& reader) {
  using enum BadEvent::Kind;
  const auto continues = [&](const std::string& key) {
    return reader.choice<bool>(key,
                               {{"fail", false}, {"warn", true}, {"skip", true}, {"ignore", true}});
  };
  std::set<BadEvent::Kind> kinds = {kUnreadDdl};
  if (continues("event.processing.failure.handling.mode")) {
    kinds.insert({kMissingRows, kUndecodable, kUnwritable});
  }
  if (continues("event.deserialization.failure.handling.mode")) {
    kinds.insert(kUndecodable);
  }
  if (continues("inconsistent.schema.handling.mode")) {
    kinds.insert(kUnknownDefinition);
  }
  if (reader.choice<bool>("errors.tolerance", {{"none", false}, {"all", true}})) {
    kinds.insert({kUnwritable, kTooLarge});
  }
  return kinds;
}

void read_exactly_once(Reader& reader, ConnectorConfig& config) {
  const std::string key = "exactly.once.source.support";
  const bool is_on =
      reader.choice<bool>(key, {{"disabled", false}, {"preparing", false}, {"enabled", true}});
  if (reader.choice<bool>("exactly.once.support", {{"requested", false}, {"required", true}}) &&
      !is_on) {
    reader.error("exactly.once.support", fmt::format("is required, so set {}=enabled", key));
  }
  const Millis timeout = reader.millis(
      effective_key(reader, {"producer.", "producer.override."}, "transaction.timeout.ms"),
      Millis(60'000), 1000);
  if (!is_on) {
    return;
  }
  if (!config.kafka) {
    reader.warn(key, "has no effect on stdout, where records may come twice");
    return;
  }
  const StateTopics& state = config.kafka->state;
  const auto& offsets = state.own_offsets ? state.own_offsets : state.offsets;
  kafka::ClientSettings& client = config.kafka->sink.client;
  if (!offsets || offsets->writer.at("bootstrap.servers") != client["bootstrap.servers"]) {
    reader.error(key,
                 "needs the offset on the cluster of the records: set offset.storage.topic, or "
                 "offsets.storage.topic for the producer's own");
    return;
  }
  // Connect uses the same id for the task, so each program fences the other.
  client["transactional.id"] =
      fmt::format("{}-{}-0", reader.text("group.id").value_or("binwake"), config.pipeline.name);
  client["transaction.timeout.ms"] = client["message.timeout.ms"] = std::to_string(timeout.count());
  // A failure aborts the whole transaction, so no gap can be committed.
  client["enable.gapless.guarantee"] = "false";
  config.kafka->sink.transactions = {timeout, offsets->name};
  config.pipeline.transaction_timeout = timeout;
}

std::set<std::string> state_topics_of(Reader& reader, const ConnectorConfig& config) {
  if (!config.kafka) {
    return {};
  }
  std::set<std::string> names = {config.kafka->workers.status_topic,
                                 reader.text("config.storage.topic").value_or("")};
  const StateTopics& state = config.kafka->state;
  for (const auto* topic : {&state.offsets, &state.own_offsets, &state.history}) {
    if (*topic) {
      names.insert((*topic)->name);
    }
  }
  if (config.signals.topic) {
    names.insert(config.signals.topic->name);
  }
  return names;
}

// Any statement may contain a masked value, since a trigger can copy it from another table.
void refuse_unmasked_queries(Reader& reader, const PipelineSpec& options) {
  const NameFilter& columns = options.source.selection.columns;
  const bool hides_columns = !columns.include.empty() || !columns.exclude.empty() ||
                             std::ranges::any_of(options.format.column_rules, &ColumnRule::hides);
  if (options.source.include_query && hides_columns) {
    reader.error(
        "include.query",
        "would publish each statement, with the values of masked and excluded columns. Set it "
        "to false");
  }
}

}  // namespace

ConnectorConfig read_connector_config(Reader& reader, bool to_stdout) {
  ConnectorConfig config;
  config.pipeline.name = reader.required("name", "the connector's name, which keys its offset");
  config.pipeline.source = read_source_settings(reader);
  config.pipeline.source.trusts_printed_labels =
      reader.choice<bool>("enum.label.handling.mode", {{"exact", false}, {"printed", true}});
  config.pipeline.format = read_format_settings(reader);
  config.kafka = read_kafka_settings(reader, to_stdout);
  config.signals = read_signal_settings(reader, config.pipeline, to_stdout);
  config.encoding = read_encoding_settings(reader, config.pipeline.format.types.release,
                                           !config.kafka, state_topics_of(reader, config));
  config.pipeline.transform_chain = config.encoding.transform_chain;
  refuse_unmasked_queries(reader, config.pipeline);
  read_notification_settings(reader, config.pipeline);
  const size_t queue_records = read_batch_settings(reader, config.pipeline);
  read_exactly_once(reader, config);
  config.pipeline.tolerated = read_tolerated(reader);
  if (config.kafka) {
    config.pipeline.record_bytes_max = kafka::record_bytes_max(config.kafka->sink.client);
    config.kafka->sink.queue_records_max = queue_records;
  }
  config.pipeline.is_history_private = read_history_kind(reader) == HistoryKind::kMemory;
  return config;
}

ConnectorConfig load_connector_config(const ConfigRequest& request, Log& log) {
  Diagnostics diagnostics;
  const Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  refuse_masked_salts(settings, diagnostics);
  Reader reader(settings, diagnostics);
  ConnectorConfig config = read_connector_config(reader, request.to_stdout);
  if (request.needs_consumer) {
    config.consumer = read_consumer(reader);
  }
  if (request.listen) {
    config.http = read_listener_settings(reader, *request.listen);
  }
  const std::vector<std::string> ignored_keys = check_unread_keys(settings, reader, request.strict);

  diagnostics.report(log);
  if (const auto kafka = settings.find("bootstrap.servers");
      kafka != settings.end() && !kafka->second.written_as.empty()) {
    log.info("the worker's settings come from variables, such as {}", kafka->second.written_as);
  }
  if (!ignored_keys.empty()) {
    log.info("these settings have no meaning here: {}", join(ignored_keys, ", "));
  }
  return config;
}

}  // namespace binwake::config
