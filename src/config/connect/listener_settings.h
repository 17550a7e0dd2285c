#pragma once

#include "config/connect/reader.h"
#include "model/http_options.h"

namespace binwake::config {

// Reads Connect's `listeners` and the related keys, including TLS and authentication.
http::Options read_listener_settings(Reader& reader);
// For `run`, whose --listen option gives the only listener: PORT, HOST:PORT or a URL.
http::Options read_listener_settings(Reader& reader, std::string_view address);

// The worker's id in Connect's form, HOST:PORT.
std::string read_worker_id(Reader& reader, const http::Listener& first);

}  // namespace binwake::config
