#pragma once

#include <map>
#include <string>
#include <vector>

#include "net/kafka/client.h"

namespace binwake::kafka {

// Whether ACLs let the client's login read each topic. Leaves out a topic that does not exist, and
// all of them if the broker does not say, as before Kafka 2.3.
std::map<std::string, bool> read_permissions(Client& client,
                                             const std::vector<std::string>& topics);

}  // namespace binwake::kafka
