#pragma once

#include "app/api/service.h"

namespace binwake::api {

// A connector in Kafka Connect's JSON formats, with secrets masked.
Json info_of(const std::string& name, const worker::ConnectorState& connector_state);
Json status_of(const Service& service, const std::string& name,
               const worker::ConnectorState& connector_state);

[[nodiscard]] bool has_task(const worker::ConnectorState& connector_state);

// A pipeline's destination, its file and what is wrong with that file. Null where there is none.
Json origin_of(const worker::DesiredState& desired);

// The console's view: the connector's latest metrics, and up to `points` earlier samples.
Json summary_of(const Service& service, const std::string& name,
                const worker::ConnectorState& connector_state, size_t points);

}  // namespace binwake::api
