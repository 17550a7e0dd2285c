#pragma once

#include "config/native/pipeline.h"

namespace binwake::config::native {

// The config of a pipeline that writes records, to Kafka or to stdout, without its servers and its
// selection. `pipeline` has its name, its source and its capture.
ConnectorConfig read_stream_settings(OptionReader& reader, const Pipeline& pipeline,
                                     const Environment& environment);

}  // namespace binwake::config::native
