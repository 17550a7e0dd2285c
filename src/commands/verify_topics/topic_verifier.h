#pragma once

#include "commands/verify/listener.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::verify {

struct TopicOptions {
  // Its source is the server whose tables are read, and its replica id is not the connector's.
  PipelineSpec connector;
  kafka::ClientSettings consumer;
  // Which of the captured tables to compare.
  Selection tables;
  // For messages: the user's text for each include pattern of `tables`.
  std::vector<std::string> table_names;
  // How long the connector may take to catch up, each time.
  Millis wait{60'000};
};

// Compares the captured tables with the connector's topics, replayed by key. Writes nothing.
Summary compare_topics(const TopicOptions& options, const operations::StoredConnector& connector,
                       Listener& listener, Log& log, const std::stop_token& stop);

}  // namespace binwake::verify
