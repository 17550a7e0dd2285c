#pragma once

#include <map>
#include <string>
#include <string_view>

#include "config/connect/reader.h"
#include "model/kafka_options.h"

namespace binwake::config {

// The name=value options of a sasl.jaas.config entry. Empty if a quote is not closed.
std::map<std::string, std::string> parse_jaas_options(std::string_view entry);

// Translates a Java client's SASL login. `client` must already have its servers. Adds the mechanism
// and the credentials to `connection`.
void add_sasl(Reader& reader, const std::vector<std::string>& prefixes, bool is_used,
              kafka::ClientSettings& client, Connection& connection);

}  // namespace binwake::config
