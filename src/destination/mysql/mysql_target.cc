#include "destination/mysql/mysql_target.h"

#include "destination/mysql/mysql_destination.h"
#include "net/mysql/login.h"

namespace binwake::replica {
namespace {

MySqlUrl read_target_url(const TargetRequest& request) {
  MySqlUrl url = MySqlUrl::parse(request.url);
  if (url.addresses.size() > 1) {
    throw UsageError("a replica's URL takes one server. Only the source's may list several");
  }
  Endpoint& endpoint = url.endpoint;
  for (std::string* path :
       {&endpoint.ssl_authorities, &endpoint.ssl_certificate, &endpoint.ssl_key}) {
    *path = path->empty() ? "" : (request.folder / *path).string();
  }
  mysql::complete_login(url, request.option_file, request.read_text_file, request.lends_logins);
  return url;
}

}  // namespace

MysqlTarget::MysqlTarget(const TargetRequest& request)
    : url_(read_target_url(request)), options_{request.spec, url_.endpoint} {
  options_.naming.default_database = url_.database;
}

void MysqlTarget::log_in(const PasswordPrompt& ask, const std::stop_token& stop) {
  options_.target = mysql::with_password(url_, ask, stop);
}

std::unique_ptr<ReplicaDestination> MysqlTarget::open_destination(const SourceOptions& source,
                                                                  const Clock& clock, Log& log,
                                                                  const std::stop_token& stop) {
  return std::make_unique<MysqlDestination>(options_, source, clock, log, stop);
}

std::shared_ptr<StateClient> MysqlTarget::open_state(const std::stop_token& stop) {
  return std::make_shared<TargetStateClient>(options_, stop);
}

DestinationType mysql_destination_type() {
  return {.schemes = {"mysql"},
          .url_form = "mysql://user:password@host:port/database",
          .parse = [](const TargetRequest& each) { return std::make_unique<MysqlTarget>(each); }};
}

}  // namespace binwake::replica
