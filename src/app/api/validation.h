#pragma once

#include "app/api/service.h"
#include "runtime/setup/served_config.h"

namespace binwake::api {

// Returns the errors of a config from a request, by key. Like Debezium, it also tries the login.
std::map<std::string, std::string> validate_config(const Service& service,
                                                   const config::Properties& config,
                                                   const setup::ConfigOrigin& origin);

// These throw Refusal.
void require_valid_config(const Service& service, const config::Properties& config,
                          const setup::ConfigOrigin& origin);
// Checks the name, and tries the source's login.
void require_usable_pipeline(const Service& service, const config::Properties& config,
                             const config::native::Pipeline& pipeline);
// Checks that a connector about to start shares no server id or history with a running connector.
void require_no_conflict(const worker::ClusterState& cluster_state, const std::string& name,
                         const config::Properties& config);

}  // namespace binwake::api
