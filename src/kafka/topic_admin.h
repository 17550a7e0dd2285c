#pragma once

#include <set>
#include <string>

#include "kafka/client.h"

namespace binwake::kafka {

// These wait for a broker for as long as it takes, warning meanwhile.

std::set<std::string> list_topics(Client& client);

// Returns false for a topic that already exists. `advice` ends the message of a refusal.
bool create_topic(Client& client, const std::string& name, const TopicSpec& spec,
                  std::string_view advice);

// Returns its number of partitions once it exists. Asking lets the broker create it.
int await_topic(Client& client, rd_kafka_topic_s* topic);

}  // namespace binwake::kafka
