#pragma once

#include "config/native/environment.h"
#include "config/native/options.h"
#include "model/kafka_options.h"

namespace binwake::config::native {

// Whether the scheme is kafka:// or, for TLS, kafkas://.
bool is_kafka_url(std::string_view text);

// Reads kafka://[user[:password]@]host[:port][,host[:port]...][?parameter=value&...]. Throws
// UsageError with a clause that follows the option's name, and never quotes the URL.
kafka::ClientSettings read_kafka_url(const Value& url, const Environment& environment);

}  // namespace binwake::config::native
