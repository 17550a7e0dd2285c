#pragma once

#include "config/connect/reader.h"
#include "model/endpoint.h"
#include "model/source_options.h"

namespace binwake::config {

// Reads the MySQL user, password and TLS settings, which apply to all `addresses`.
void read_login(Reader& reader, const std::vector<Address>& addresses, Endpoint& endpoint);

void read_snapshot_settings(Reader& reader, SourceOptions& options);

SourceOptions read_server_and_filters(Reader& reader);
// Reads the server, the filters, and the snapshot and stream settings.
SourceOptions read_source_settings(Reader& reader);

}  // namespace binwake::config
