#pragma once

#include "capture/options.h"
#include "config/reader.h"

namespace binwake::config {

// The server, the filters and the snapshot.
capture::Options read_source_settings(Reader& reader);

}  // namespace binwake::config
