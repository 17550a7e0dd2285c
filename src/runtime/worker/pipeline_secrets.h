#pragma once

#include "config/connect/worker_config.h"
#include "config/native/pipeline.h"

// Keeps a caller of the REST API from reading a secret, or sending one to a server of its choice.
// For pipelines, it does what config/connect/secret_policy.h does for connectors.
namespace binwake::worker {

// An option's text as written, with the mask for a salt or a URL's password. A reference is shown.
std::string masked_text(const std::string& option, const std::string& text);
// Replaces each mask in `given` with its secret from `stored`. It is an error if there is none, or
// if the secret would reach another address.
void restore_masked_secrets(config::native::Values& given, const config::native::Values& stored,
                            config::Diagnostics& diagnostics);

// Has only the variables and the folders that the worker's file allows, and lends no login.
config::native::Environment restricted_environment(const config::WorkerConfig& worker);
// A reference may stand only for a URL's password or for the salt. Anywhere else, its value could
// come back in a message, a topic's name or a record.
void check_reference_places(const config::native::Values& written,
                            config::Diagnostics& diagnostics);
// The worker's secrets are references' values, private keys, token files and option files. They go
// only to the servers of rest.allowed.servers.
void check_secret_servers(const config::native::Pipeline& pipeline,
                          const config::WorkerConfig& worker, config::Diagnostics& diagnostics);

}  // namespace binwake::worker
