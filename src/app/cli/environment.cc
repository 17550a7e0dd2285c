#include "app/cli/environment.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "app/cli/terminal.h"
#include "config/config_files.h"
#include "destination/registry/registry.h"
#include "net/mysql/login.h"
#include "runtime/operations/options.h"

namespace binwake::cli {

uint32_t random_replica_id() {
  std::random_device random;
  return std::uniform_int_distribution<uint32_t>(1U << 30, INT32_MAX)(random);
}

bool is_url(const std::string& text) {
  std::error_code error;
  return text.find("://") != std::string::npos ||
         (text.find('@') != std::string::npos && !std::filesystem::exists(text, error));
}

MySqlUrl resolve_url(const std::string& text, const std::string& option_file) {
  return mysql::resolve_url(text, option_file, config::read_text_file);
}

Endpoint with_password(const MySqlUrl& url, const std::stop_token& stop) {
  return mysql::with_password(url, ask_for_password, stop);
}

std::string TargetArguments::name_for(const MySqlUrl& source) const {
  if (!name.empty()) {
    return name;
  }
  return source.database.empty() ? "direct" : "direct:" + source.database;
}

std::unique_ptr<replica::Target> TargetArguments::parse(const replica::Spec& spec) const {
  return replica::parse_target(replica::registry(),
                               {url, spec, options, option_file, config::read_text_file});
}

std::unique_ptr<replica::Target> open_target(const TargetArguments& arguments,
                                             const replica::Spec& spec,
                                             const std::stop_token& stop) {
  std::unique_ptr<replica::Target> target = arguments.parse(spec);
  target->log_in(ask_for_password, stop);
  return target;
}

operations::StoredConnector open_state(const operations::StateArguments& arguments,
                                       const TargetArguments& to, Log& log,
                                       const std::stop_token& stop) {
  const std::vector<std::string>& paths = arguments.config.paths;
  const bool has_url = std::ranges::any_of(paths, is_url);
  if (!has_url && to.url.empty()) {
    return {arguments, log, stop};
  }
  if (!has_url || paths.size() > 1 || to.url.empty()) {
    throw UsageError(
        "for an apply from a server, give the source's URL and --to with the target's. For an "
        "apply from Kafka, give its connector's config files and no --to");
  }
  const MySqlUrl url = resolve_url(paths[0], to.option_file);
  const auto target =
      open_target(to, {.name = to.name_for(url), .state_database = to.state_database}, stop);
  const std::shared_ptr<replica::StateClient> client = target->open_state(stop);
  if (!client->load_offset("")) {
    throw Error(
        "{} is not there. Give the same source, --to, --name and --state-database as to apply",
        client->place());
  }
  return {{.name = target->spec().name,
           .topic_prefix = std::string(replica::kHistoryName),
           .offsets = client,
           .history = client},
          {.endpoint = with_password(url, stop),
           .selection = operations::select_tables({}, url.database)},
          [client] { return client->is_apply_running(); },
          log,
          stop};
}

}  // namespace binwake::cli
