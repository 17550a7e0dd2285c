#pragma once

#include <string>
#include <vector>

#include "config/connect/reader.h"

namespace binwake::config {

// A secret placeholder is one whose provider the worker's `rest.public.providers` does not list.
//
// Whether a config from the REST API may have `value` under `key`. A secret placeholder is allowed
// only in a login, a key store or a server address, and only as a whole value or credential.
// Anywhere else, the secret could leak through a record, a topic name or an error message.
bool may_hold_placeholders(const std::string& key, const std::string& value,
                           const std::vector<std::string>& public_providers);

// Decides where a config from the REST API may send the secrets that its caller has not typed in.
//
// - A stored secret, kept by its mask, goes only where the stored config sends it.
// - The worker's secrets (its logins, its config providers' values and its credential files) also
//   go to the worker's own servers, and to those in `rest.allowed.servers`.
struct SecretPolicy {
  // The keys that the API's caller has set. All others are the worker's.
  std::set<std::string> connector_keys;
  // The connector keys whose stored secret the request keeps.
  std::set<std::string> kept_keys;
  // The connections of the connector's stored config, and of the worker's file on its own.
  std::vector<Connection> stored_connections;
  std::vector<Connection> worker_connections;
  std::vector<std::string> allowed_servers;
  std::vector<std::string> public_providers;

  // Reports an error to `reader` for each of its connections that breaks these rules.
  void check(Reader& reader) const;
};

// Reads `rest.allowed.servers`. Each entry is `[tls://]HOST[:PORT]`, where HOST may be `*` or start
// with `*.`.
std::vector<std::string> read_allowed_servers(Reader& reader);
// Whether one of those `entries` allows `server`, which is one of the connection's.
bool is_allowed_server(const std::vector<std::string>& entries, const std::string& server,
                       const Connection& connection);

}  // namespace binwake::config
