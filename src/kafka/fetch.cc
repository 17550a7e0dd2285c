#include "kafka/fetch.h"

#include <librdkafka/rdkafka.h>

namespace binwake::kafka {

Fetch::Fetch(Client& client)
    : queue_(rd_kafka_queue_new(client.handle()), rd_kafka_queue_destroy) {}

Fetch::~Fetch() {
  for (const auto& [topic, partition] : started_) {
    rd_kafka_consume_stop(topic, partition);
  }
}

void Fetch::start(rd_kafka_topic_t* topic, int32_t partition, int64_t offset) {
  rd_kafka_consume_start_queue(topic, partition, offset, queue_.get());
  started_.emplace(topic, partition);
}

void Fetch::stop(rd_kafka_topic_t* topic, int32_t partition) {
  if (started_.erase({topic, partition}) > 0) {
    rd_kafka_consume_stop(topic, partition);
  }
}

Fetch::Fetched Fetch::next(Millis wait) {
  return {rd_kafka_consume_queue(queue_.get(), static_cast<int>(wait.count())),
          rd_kafka_message_destroy};
}

void Fetch::interrupt() {
  rd_kafka_queue_yield(queue_.get());
}

}  // namespace binwake::kafka
