#pragma once

#include <span>
#include <string_view>

namespace binwake::config {

// A key of Debezium or Connect that no reader here asks for. `*` stands for any text.
struct OtherKey {
  std::string_view name;
  // Why it is refused. Empty for a key that has no meaning here, and is accepted.
  std::string_view refusal;
  // The values with which it is accepted all the same, with spaces between them.
  std::string_view harmless_values;
};

std::span<const OtherKey> other_keys();
// The same for a Kafka client, by the name after any of its prefixes.
std::span<const OtherKey> other_client_keys();

}  // namespace binwake::config
