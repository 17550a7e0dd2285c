#include "runtime/recovery/stale_key_cleaner.h"

#include "destination/reconcile/delete_writer.h"
#include "destination/reconcile/removal_policy.h"
#include "runtime/recovery/auxiliary_run.h"
#include "state/stored_history.h"

namespace binwake::recovery {

StaleKeyCleaner::StaleKeyCleaner(const RecoveryContext& context,
                                 const rewind::ConnectorStores& state,
                                 const std::vector<TableId>& tables)
    : context_(context),
      state_(state),
      parser_({avro::open_registry(context.options().encoding.key),
               avro::open_registry(context.options().encoding.value)},
              context.log(), context.stop()) {
  if (tables.empty()) {
    return;
  }
  reconcile::RemovalPolicy policy(context.options());
  state::read_history(
      *state.history, state.topic_prefix, [](const HistoryRecord&) {},
      [&](const ColumnNote& note) { policy.restore(note); });
  fetcher_.emplace(context.kafka().reader, context.log(), context.stop());
  for (const TableId& id : tables) {
    // Each event names its table, so the other tables do not matter.
    const reconcile::TableRoute route =
        reconcile::route_of(id, {}, context.options().format, nullptr);
    std::list<reconcile::StaleKeys>& of_topic = keys_[*route.topics.begin()];
    reconcile::StaleKeys& keys = of_topic.emplace_back(
        reconcile::StaleKeys::Tools{*fetcher_, parser_, store_}, route,
        kafka::describe_topics(*fetcher_, route.topics),
        reconcile::StaleKeys::Options{.kept_until_epoch_millis = policy.kept_until(id),
                                      .has_other_writers = true});
    while (!keys.load()) {
      context.throw_if_stopped();
    }
    if (keys.count().stale == 0) {
      of_topic.pop_back();
    }
  }
}

uint64_t StaleKeyCleaner::delete_stale_keys(const Plan& plan, kafka::AckedOffsets& acked_offsets) {
  std::vector<TableId> tables;
  for (const auto& [topic, of_topic] : keys_) {
    for (const reconcile::StaleKeys& keys : of_topic) {
      tables.push_back(keys.route().table);
    }
  }
  if (tables.empty()) {
    return 0;
  }
  context_.log().info("reading the tables' keys, to find those that only Kafka has");
  const auto see = [&](const std::string& topic, std::string_view key,
                       const avro::HeaderReader& headers) {
    for (reconcile::StaleKeys& keys : keys_[topic]) {
      keys.see(key, std::nullopt, headers);
    }
  };
  const FieldVisibility visibility = read_keys(context_, state_, plan, tables, see);
  uint64_t deleted = 0;
  for (auto& [topic, of_topic] : keys_) {
    for (; !of_topic.empty(); of_topic.pop_front()) {
      deleted +=
          delete_from(topic, of_topic.front(), plan.offset.position(), visibility, acked_offsets);
    }
  }
  return deleted;
}

uint64_t StaleKeyCleaner::delete_from(const std::string& topic, reconcile::StaleKeys& keys,
                                      const std::optional<Position>& position,
                                      const FieldVisibility& visibility,
                                      kafka::AckedOffsets& acked_offsets) {
  const PipelineSpec& options = context_.options();
  const auto is_hidden = [&](std::string_view field) { return visibility.hides(topic, field); };
  reconcile::DeleteWriter writer(
      parser_, options.format, keys.route(),
      {.has_delete_value = true, .has_tombstone = options.format.tombstones},
      {is_hidden, is_hidden}, kDerivedByComparison);
  const FilePosition place = position.value_or(Position()).in_log;
  const Topic destination{topic};
  const auto sink = open_plain_sink(context_, acked_offsets);
  RecordBatch batch;
  uint64_t deleted = 0;
  const auto write = [&](const std::string& /*topic*/, const kafka::Message& last) {
    const debezium::DeleteFields fields({.file = place.file, .offset = place.offset},
                                        Clock().epoch_millis());
    if (writer.write(batch, destination, last, fields)) {
      ++deleted;
    } else {
      reconcile::warn_of_hidden_key(context_.log(), topic);
    }
    if (batch.bytes.size() >= options.batch_bytes_max) {
      sink->send(batch);
    }
  };
  while (!keys.visit_stale(write)) {
    context_.throw_if_stopped();
  }
  sink->send(batch);
  sink->drain();
  return deleted;
}

}  // namespace binwake::recovery
