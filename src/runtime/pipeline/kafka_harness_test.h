#pragma once

#include "base/process.h"
#include "net/kafka/consumer.h"
#include "runtime/operations/stores.h"
#include "runtime/pipeline/record_harness_test.h"
#include "runtime/setup/load_config.h"

namespace binwake::pipeline::simulation {

// The real KafkaSink and state topics, by the config whose path is in BINWAKE_TEST_KAFKA.
class KafkaHarness : public RecordHarness {
 public:
  KafkaHarness(FaultInjector& faults, bool is_exactly_once) : RecordHarness(faults) {
    const std::string path = environment_variable("BINWAKE_TEST_KAFKA");
    if (path.empty()) {
      throw Violation("BINWAKE_TEST_KAFKA names no config. Run make test-contract");
    }
    log_.set_level(Log::Level::kError);
    const std::vector<std::string> overrides = {
        "name=" + topic_.name, "offset.storage.topic=" + topic_.name + "-offset",
        "schema.history.internal.kafka.topic=" + topic_.name + "-history",
        fmt::format("exactly.once.source.support={}", is_exactly_once ? "enabled" : "disabled")};
    settings_ = *setup::load_connector_config({{path}, overrides}, log_).kafka;
    reader_.emplace(settings_.reader, log_).connect({});
  }

  [[nodiscard]] bool is_transactional() const override {
    return settings_.sink.transactions.has_value();
  }

  destination::Outputs open_outputs() override {
    auto sink = std::make_unique<OneTopicSink>(settings_.sink, log_, topic_);
    const operations::Stores stores = operations::open_topics(
        settings_.state, true, log_, {}, is_transactional() ? sink.get() : nullptr);
    if (is_transactional()) {
      sink->start_transactions({});
    }
    return {std::move(sink), stores.offsets, stores.history};
  }

  // The fault suite kills brokers.
  void cut_power() override {}

  [[nodiscard]] Output read_output() override {
    std::vector<Event> events;
    kafka::read_topic(*reader_, topic_.name, {}, [&](const kafka::Message& message) {
      if (const auto event = parse_event(message.value.value_or(""))) {
        events.push_back(*event);
      }
    });
    return events;
  }

 private:
  // Only one partition shows the order of all records.
  class OneTopicSink : public kafka::KafkaSink {
   public:
    OneTopicSink(const kafka::SinkOptions& options, Log& log, const Topic& topic)
        : KafkaSink(options, log, {}), topic_(topic) {}

    void send(RecordBatch& batch) override {
      for (Record& record : batch.records) {
        // A commit sends its offset this way too.
        record.topic = record.topic->name.ends_with("-offset") ? record.topic : &topic_;
      }
      KafkaSink::send(batch);
    }

   private:
    const Topic& topic_;
  };

  Log log_;
  Topic topic_{fmt::format("contract-{}", Clock().epoch_nanos()), true};
  config::KafkaSettings settings_;
  std::optional<kafka::Client> reader_;
};

}  // namespace binwake::pipeline::simulation
