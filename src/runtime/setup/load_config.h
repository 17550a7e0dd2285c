#pragma once

#include <map>
#include <string>

#include "base/log.h"
#include "config/connect/worker_config.h"
#include "config/connector_config.h"

// From a command's files to a checked config. Each `load_` function logs its warnings, and throws
// one UsageError that lists every error. A request that has a pipeline needs no files.
namespace binwake::setup {

config::ConnectorConfig load_connector_config(const config::ConfigRequest& request, Log& log);
config::StateConfig load_state_config(const config::ConfigRequest& request, Log& log);
config::TopicSourceConfig load_topic_source_config(const config::ConfigRequest& request, Log& log);
config::WorkerConfig load_worker_config(const config::ConfigRequest& request, Log& log);
// Throws only as `load_state_config` does. Other errors must not prevent the checks, so they become
// `refusals`.
config::DoctorConfig load_doctor_config(const config::ConfigRequest& request, Log& log);

// For a connector on a Connect cluster. The request's files and overrides are merged over the
// `cluster` settings. `topics` has only the history topic, and only if its settings are usable.
config::StateConfig load_cluster_config(const config::ConfigRequest& request,
                                        const std::string& name,
                                        const std::map<std::string, std::string>& cluster,
                                        Log& log);
// Empty if the config has no `name`.
std::string load_connector_name(const config::ConfigRequest& request, Log& log);

// For --listen where there are no files with a login or a certificate.
http::Options read_listen_address(const std::string& address,
                                  const config::native::Pipeline& pipeline, Log& log);

// Reads a connector's config, and checks its transforms against the catalog. Problems stay in
// `reader`.
config::ConnectorConfig read_checked_config(config::Reader& reader, bool to_stdout);
config::DoctorConfig doctor_config_of(config::StateConfig stored,
                                      const config::ConnectorConfig& whole);

}  // namespace binwake::setup
