#pragma once

#include <string>
#include <vector>

#include "config/connect/reader.h"
#include "model/kafka_options.h"

namespace binwake::config {

// Translation of a Java Kafka client's settings to librdkafka's. If a setting appears under several
// `prefixes`, the last prefix wins.

// Reads the servers, TLS and SASL.
kafka::ClientSettings read_connection_settings(Reader& reader,
                                               const std::vector<std::string>& prefixes);
// Adds batching, compression and size limits.
void add_producer_settings(Reader& reader, const std::vector<std::string>& prefixes,
                           kafka::ClientSettings& client);

// `name` with the last of `prefixes` under which it is set. If it is unset, with the last prefix.
std::string effective_key(Reader& reader, const std::vector<std::string>& prefixes,
                          const std::string& name);

}  // namespace binwake::config
