#pragma once

#include "model/kafka_options.h"

namespace binwake::reconcile {

// How to read back what a Kafka sink has written.
struct TopicAccess {
  kafka::ClientSettings reader;
  kafka::TopicCreation creation;
  // If set, the sink drops the records of all other topics.
  std::optional<std::set<std::string>> only_topics;
};

}  // namespace binwake::reconcile
