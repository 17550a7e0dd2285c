#pragma once

#include <string>
#include <string_view>

namespace binwake {

// `name` with `_` for each character that Kafka forbids, cut to Kafka's longest name.
std::string legal_topic_name(std::string_view name);
bool is_legal_topic_name(std::string_view name);

}  // namespace binwake
