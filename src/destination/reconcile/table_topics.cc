#include "destination/reconcile/table_topics.h"

#include <algorithm>

#include "base/ranges.h"
#include "net/kafka/topic_admin.h"

namespace binwake::reconcile {

TableTopics::TableTopics(const PipelineSpec& spec, const plan::TransformChain* chain,
                         Publisher& publisher, const Clock& clock, Log& log, std::stop_token stop)
    : spec_(spec),
      chain_(chain),
      publisher_(publisher),
      clock_(clock),
      log_(log),
      stop_(std::move(stop)),
      spellings_(spec.source.selection) {}

void TableTopics::add_table(const Table& table) {
  if (spec_.source.selection.has_table(table.id)) {
    tables_.insert(table.id);
    spellings_.add(table);
  }
}

const std::shared_ptr<kafka::Fetcher>& TableTopics::fetcher() {
  if (!fetcher_) {
    fetcher_ = std::make_shared<kafka::Fetcher>(access_->reader, log_, stop_);
  }
  last_use_ = clock_.now();
  return fetcher_;
}

void TableTopics::close_if_idle() {
  constexpr Millis kIdleTime{10'000};
  if (fetcher_ && clock_.now() - last_use_ > kIdleTime) {
    fetcher_.reset();
  }
}

PublishedTable TableTopics::describe(const TablePtr& table) {
  spellings_.add(*table);
  const debezium::TablePlan& plan = publisher_.plan_of(table);
  return {table, route_of(table->id, tables_, spec_.format, chain_),
          forms_of(plan, spec_.format, chain_), spellings_.may_differ_by_settings(plan)};
}

bool TableTopics::is_left_out(const PublishedTable& table) const {
  return access_ && access_->only_topics &&
         std::ranges::none_of(table.route.topics, [&](const std::string& name) {
           return access_->only_topics->contains(name);
         });
}

std::vector<kafka::TopicExtent> TableTopics::extents_of(const PublishedTable& table) {
  return kafka::describe_topics(*fetcher(), table.route.topics);
}

bool TableTopics::takes_truncate(const PublishedTable& table,
                                 const std::vector<kafka::TopicExtent>& extents) {
  if (!table.forms.has_truncate || table.route.is_shared || extents.size() != 1) {
    return false;
  }
  const kafka::TopicExtent& topic = extents[0];
  if (!topic.exists()) {
    // An event for a table with no records is news only to a consumer that has asked for it.
    return spec_.has_truncate_setting &&
           will_take_truncate(topic.name, publisher_.plan_of(table.table).topic_keys);
  }
  // A compacted topic would have refused the records that have no key.
  return topic.partitions() == 1 &&
         !topic.is_compacted.value_or(table.forms.has_key || topic.is_empty());
}

bool TableTopics::will_take_truncate(const std::string& missing_topic, kafka::TopicKeys keys) {
  const kafka::TopicSpec spec =
      access_->creation.spec_of(missing_topic, keys).value_or(kafka::TopicSpec());
  kafka::Client& client = fetcher()->client();
  const std::vector<int> brokers = kafka::read_layout(client).brokers;
  const auto defaults = kafka::read_broker_settings(client, brokers.empty() ? 0 : brokers[0]);
  const bool has_one_partition = spec.partitions == kafka::kBrokerDefault
                                     ? find_or(defaults, "num.partitions") == "1"
                                     : spec.partitions == 1;
  return has_one_partition && find_or(spec.settings, "cleanup.policy",
                                      find_or(defaults, "log.cleanup.policy")) == "delete";
}

std::unique_ptr<Sweep> TableTopics::start_sweep(const PublishedTable& table,
                                                std::vector<kafka::TopicExtent> extents,
                                                StaleKeys::Options options,
                                                std::string_view cause) {
  if (!parser_) {
    parser_.emplace(Registries{avro::open_registry(spec_.encoding.key),
                               avro::open_registry(spec_.encoding.value)},
                    log_, stop_);
  }
  options.has_other_writers = table.route.is_rerouted;
  auto sweep = std::make_unique<Sweep>();
  // A client can fetch a partition for only one reader at a time.
  if (fetcher_.use_count() > 1) {
    fetcher_.reset();
  }
  sweep->fetcher = fetcher();
  sweep->keys.emplace(StaleKeys::Tools{*sweep->fetcher, *parser_, sweep->store}, table.route,
                      std::move(extents), options);
  sweep->writer.emplace(*parser_, spec_.format, table.route, table.forms,
                        hidden_fields_of(*table.table, table.forms.key_fields, spec_), cause);
  return sweep;
}

bool TableTopics::delete_some(Sweep& sweep, const Origin& origin) {
  const debezium::DeleteFields fields(origin, clock_.epoch_millis());
  return sweep.keys->visit_stale([&](const std::string& name, const kafka::Message& last) {
    const Topic& topic = topics_.try_emplace(name, Topic{name}).first->second;
    publisher_.publish([&](RecordBatch& batch) {
      if (sweep.writer->write(batch, topic, last, fields)) {
        ++sweep.deleted;
      } else {
        warn_of_hidden_key(log_, name);
      }
    });
  });
}

}  // namespace binwake::reconcile
