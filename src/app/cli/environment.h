#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "destination/replica/target.h"
#include "model/mysql_url.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::cli {

// What the commands take from the user's environment.

// A random server id, in a high range that people do not use for their replicas.
uint32_t random_replica_id();

// Also true for a URL without a scheme, so that its password is never quoted as a file name.
bool is_url(const std::string& text);
// Completes the URL from `option_file` (or else ~/.my.cnf) and MYSQL_PWD.
MySqlUrl resolve_url(const std::string& text, const std::string& option_file);
// Asks on the terminal if the URL has no password and the server wants one.
Endpoint with_password(const MySqlUrl& url, const std::stop_token& stop);

// The options that say which replica is meant.
struct TargetArguments {
  std::string url;
  std::string name;
  std::string state_database = "binwake";
  std::string option_file;
  replica::OptionValues options;

  // The name of an apply that reads from this server.
  [[nodiscard]] std::string name_for(const MySqlUrl& source) const;
  [[nodiscard]] std::unique_ptr<replica::Target> parse(const replica::Spec& spec) const;
};

// Parses the target, and logs in.
std::unique_ptr<replica::Target> open_target(const TargetArguments& arguments,
                                             const replica::Spec& spec,
                                             const std::stop_token& stop);
// The state of the apply that `to` names, or else of the connector that `arguments` names.
operations::StoredConnector open_state(const operations::StateArguments& arguments,
                                       const TargetArguments& to, Log& log,
                                       const std::stop_token& stop);

}  // namespace binwake::cli
