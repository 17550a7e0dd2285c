#include "operations/fence.h"

#include "kafka/kafka_sink.h"
#include "pipeline/ownership.h"

namespace binwake::operations {

void fence(const config::KafkaSettings& kafka, Log& log, const std::stop_token& stop) {
  kafka::KafkaSink(kafka.sink, log, stop).start_transactions(stop);
}

rewind::Connector fence_to_move(const config::KafkaSettings& kafka, rewind::Connector state,
                                Log& log, const std::stop_token& stop) {
  pipeline::Ownership ownership(state.topic_prefix);
  ownership.prove(*state.history);
  fence(kafka, log, stop);
  ownership.prove(*state.history);
  state.history = ownership.in_turn(state.history);
  return state;
}

}  // namespace binwake::operations
