#include "net/kafka/producer.h"

#include <librdkafka/rdkafka.h>

#include "net/kafka/handles.h"

namespace binwake::kafka {
namespace {

ClientSettings best_effort_settings(ClientSettings settings) {
  // A late record is out of date, and records must not pile up in an outage.
  settings["message.timeout.ms"] = "10000";
  settings["enable.idempotence"] = settings["enable.gapless.guarantee"] = "false";
  settings["max.in.flight"] = "1";
  settings["allow.auto.create.topics"] = "false";
  return settings;
}

}  // namespace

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

void BestEffortProducer::send(const std::string& topic, std::optional<int32_t> partition,
                              std::string_view key, std::optional<std::string_view> value) {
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
