#pragma once

#include <functional>
#include <stop_token>

#include "base/log.h"
#include "destination/sink.h"
#include "model/pipeline_spec.h"
#include "runtime/pipeline/encoding.h"

namespace binwake::pipeline {

// Streams a server's changes into a destination, from the stored checkpoint on, until the work is
// done or a stop is requested. The destination is opened only after the source has passed its
// checks, and then `on_open` is called.
void run_pipeline(const PipelineSpec& spec, engine::Destination& destination,
                  const std::function<void()>& on_open, Clock& clock, Log& log,
                  const std::stop_token& stop);

// The same for Debezium's records, with the config's column rules. A caller that needs the schema
// registries' clients passes its own `encoding` of the spec.
void run_connector(const PipelineSpec& given,
                   const std::function<destination::Outputs()>& open_outputs, Clock& clock,
                   Log& log, const std::stop_token& stop, const Encoding* encoding = nullptr);

}  // namespace binwake::pipeline
