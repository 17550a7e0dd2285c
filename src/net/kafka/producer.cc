#include "net/kafka/producer.h"

#include <librdkafka/rdkafka.h>

#include "net/kafka/handles.h"

namespace binwake::kafka {
namespace {

ClientSettings creating_no_topic(ClientSettings settings) {
  settings["allow.auto.create.topics"] = "false";
  return settings;
}

ClientSettings best_effort_settings(ClientSettings settings) {
  // A late record is out of date, and records must not pile up in an outage.
  settings["message.timeout.ms"] = "10000";
  settings["enable.idempotence"] = settings["enable.gapless.guarantee"] = "false";
  settings["max.in.flight"] = "1";
  return creating_no_topic(std::move(settings));
}

}  // namespace

Producer::Producer(const ClientSettings& settings, Log& log, Client::DeliveryReport on_delivered)
    : client_(creating_no_topic(settings), log,
              [this, notify = std::move(on_delivered)](const rd_kafka_message_t& message) {
                --unacknowledged_;
                if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
                  notify(message);
                } else if (failure_ == 0) {
                  failure_ = message.err;
                }
              }) {}

void Producer::send(const std::string& topic, int32_t partition, Bytes key, Bytes value) {
  if (failure_ == 0) {
    failure_ = client_.produce(topic, partition, key, value);
    unacknowledged_ += failure_ == 0 ? 1 : 0;
  }
}

BestEffortProducer::BestEffortProducer(const ClientSettings& settings, Log& log)
    : log_(log),
      client_(best_effort_settings(settings), log, [this](const rd_kafka_message_t& message) {
        if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
          log_.warn_once("cannot write to the topic {}: {}. Check Kafka, and this user's ACLs",
                         rd_kafka_topic_name(message.rkt), rd_kafka_err2str(message.err));
        }
      }) {}

BestEffortProducer::~BestEffortProducer() {
  constexpr int kLastRecordsMillis = 1000;
  rd_kafka_flush(client_.handle(), kLastRecordsMillis);
}

void BestEffortProducer::send(const std::string& topic, std::optional<int32_t> partition, Bytes key,
                              Bytes value) {
  if (const int code = client_.produce(topic, partition, key, value)) {
    log_.warn_once("cannot write to the topic {}: {}", topic, error_text(code));
  }
  client_.poll(Millis(0));
}

std::optional<int64_t> BestEffortProducer::read_end(const std::string& topic,
                                                    Millis timeout) const {
  int64_t start = 0;
  int64_t end = 0;
  const rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(
      client_.handle(), topic.c_str(), 0, &start, &end, static_cast<int>(timeout.count()));
  return code == RD_KAFKA_RESP_ERR_NO_ERROR ? std::optional(end) : std::nullopt;
}

}  // namespace binwake::kafka
