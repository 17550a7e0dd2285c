#include "runtime/worker/pipeline_secrets.h"

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "config/connect/secret_policy.h"
#include "runtime/setup/load_pipeline.h"

namespace binwake::worker {
namespace {

namespace native = config::native;

constexpr const char* kSaltKey = "mask-salt";

bool is_url_option(const std::string& option) {
  const native::Option* found = native::find_option(setup::pipeline_options(), option);
  return found != nullptr && found->value_name == "URL";
}

// `$${` is plain text.
bool has_reference(std::string_view text) {
  for (size_t at = text.find("${"); at != std::string_view::npos; at = text.find("${", at + 1)) {
    if (at == 0 || text[at - 1] != '$') {
      return true;
    }
  }
  return false;
}

bool is_one_reference(std::string_view text) {
  return text.starts_with("${") && text.find('}') == text.size() - 1;
}

// An option's text, cut around the place of its secret.
struct SecretParts {
  std::string before;
  std::string secret;
  std::string after;
};

// A URL's login ends at its last @.
SecretParts split_at_secret(const std::string& option, const std::string& text) {
  if (option == kSaltKey) {
    return {"", text, ""};
  }
  const size_t at = text.rfind('@');
  const size_t scheme = text.find("://");
  const size_t colon = text.find(':', scheme < at && scheme == text.find(':') ? scheme + 3 : 0);
  if (!is_url_option(option) || at == std::string::npos || colon > at) {
    return {text, "", ""};
  }
  return {text.substr(0, colon + 1), text.substr(colon + 1, at - colon - 1), text.substr(at)};
}

std::string written_text(const native::Values& values, const std::string& option) {
  const auto found = values.find(option);
  return found == values.end() || found->second.empty() ? "" : found->second[0].text;
}

// All that decides who gets a URL's password: the URL without its login and its database.
std::string address_in(const native::Values& values, const std::string& option) {
  std::string url = written_text(values, option);
  take_login(url);
  if (option == "avro") {
    return url + ' ' + written_text(values, "avro-ssl-ca");
  }
  // In mysql://a/b:password@c, the host is c, and the rest is no database.
  if (url.find('@') != std::string::npos) {
    return url;
  }
  static const Pattern with_database(R"((?s)(\w+://[^/?]*)/[^?]*(.*))");
  const auto parts = with_database.groups(url);
  return parts ? join(*parts, "") : url;
}

// Whoever chooses the rows and reads their hashes can test guesses, so a salt has two addresses.
bool keeps_address(const std::string& option, const native::Values& given,
                   const native::Values& stored) {
  const auto is_same = [&](const std::string& each) {
    return address_in(given, each) == address_in(stored, each);
  };
  return option == kSaltKey ? is_same("source") && is_same("to") : is_same(option);
}

// Checks the connections of one pipeline.
class SecretServerCheck {
 public:
  SecretServerCheck(const native::Pipeline& pipeline, const config::WorkerConfig& worker,
                    config::Diagnostics& diagnostics)
      : pipeline_(pipeline),
        worker_(worker),
        reader_(pipeline.values, setup::pipeline_options(), diagnostics) {}

  void run() {
    reader_.each("source", [&](const native::Value& url) { check_mysql(url); });
    reader_.each("to", [&](const native::Value& url) {
      if (pipeline_.stream) {
        check_kafka(url);
      } else {
        check_mysql(url);
      }
    });
    reader_.each("avro", [&](const native::Value& url) { check_registry(url); });
  }

 private:
  [[nodiscard]] bool has_workers_salt() const {
    const native::Value* salt = reader_.find(kSaltKey);
    return salt != nullptr && has_reference(salt->written);
  }

  void check_mysql(const native::Value& value) const {
    const MySqlUrl url = MySqlUrl::parse(value.text);
    const Endpoint& endpoint = url.endpoint;
    const native::Environment environment = restricted_environment(worker_);
    for (const std::string& path :
         {endpoint.ssl_authorities, endpoint.ssl_certificate, endpoint.ssl_key}) {
      if (!path.empty()) {
        environment.check_path(path);
      }
    }
    config::Connection connection{.tls = endpoint.ssl_mode};
    for (const auto& [host, port] : url.addresses) {
      connection.servers.push_back(to_lower(Endpoint{host, port}.address()));
    }
    if (has_reference(value.written) || has_workers_salt() || !endpoint.ssl_key.empty() ||
        !endpoint.ssl_certificate.empty() || reader_.find("defaults-file") != nullptr) {
      require_allowed(connection);
    }
  }

  void check_kafka(const native::Value& value) const {
    const kafka::ClientSettings& client = pipeline_.stream->kafka->reader;
    const auto name_check = client.find("ssl.endpoint.identification.algorithm");
    const bool checks_name = name_check != client.end() && name_check->second == "https";
    if (has_reference(value.written) || has_workers_salt() || client.token_source ||
        client.contains("ssl.key.location")) {
      require_allowed({.servers = split(to_lower(client.at("bootstrap.servers")), ','),
                       .tls = checks_name ? SslMode::kVerifyIdentity : SslMode::kDisabled});
    }
  }

  void check_registry(const native::Value& value) const {
    std::string url = value.text;
    take_login(url);
    if (has_reference(value.written)) {
      require_allowed({.servers = {config::server_of_url(url)}, .tls = config::tls_of_url(url)});
    }
  }

  void require_allowed(const config::Connection& connection) const {
    for (const std::string& server : connection.servers) {
      if (!config::is_allowed_server(worker_.allowed_servers, server, connection)) {
        throw UsageError(
            "would use one of the worker's secrets with {}, which the worker's "
            "rest.allowed.servers does not allow. Add the server there (a tls:// entry needs TLS "
            "that verifies the host name), or write the secret itself in the pipeline",
            server.substr(0, server.find('/')));
      }
    }
  }

  const native::Pipeline& pipeline_;
  const config::WorkerConfig& worker_;
  native::OptionReader reader_;
};

}  // namespace

std::string masked_text(const std::string& option, const std::string& text) {
  const SecretParts parts = split_at_secret(option, text);
  return parts.secret.empty() || is_one_reference(parts.secret)
             ? text
             : parts.before + std::string(config::kSecretMask) + parts.after;
}

void restore_masked_secrets(native::Values& given, const native::Values& stored,
                            config::Diagnostics& diagnostics) {
  native::OptionReader reader(given, setup::pipeline_options(), diagnostics);
  for (auto& [name, values] : given) {
    for (native::Value& value : values) {
      const SecretParts parts = split_at_secret(name, value.text);
      if (parts.secret != config::kSecretMask) {
        continue;
      }
      const std::string secret = split_at_secret(name, written_text(stored, name)).secret;
      if (secret.empty()) {
        reader.error(name, value,
                     "has a mask that stands for no stored secret. Give the secret itself");
      } else if (!keeps_address(name, given, stored)) {
        reader.error(name, value,
                     "keeps a stored secret, and the pipeline now has another address or other "
                     "URL parameters. Give the secret itself");
      } else {
        value.text = parts.before + secret + parts.after;
      }
    }
  }
}

native::Environment restricted_environment(const config::WorkerConfig& worker) {
  const auto variable = [allowed = worker.allowed_variables](const std::string& name) {
    if (std::ranges::count(allowed, name) == 0) {
      throw UsageError("the worker's rest.allowed.variables does not list {}. Add it there", name);
    }
    return native::Environment::unrestricted().variable(name);
  };
  const auto check_path = [folders = worker.allowed_paths](const std::string& path) {
    if (!config::is_plain_path(path) || !config::is_within(path, folders)) {
      throw UsageError(
          "names a file outside the worker's rest.allowed.paths. Give its whole path, and add its "
          "folder there");
    }
  };
  return {.variable = variable, .check_path = check_path, .lends_logins = false};
}

void check_reference_places(const native::Values& written, config::Diagnostics& diagnostics) {
  // Without a scheme, a password's value is not escaped. After a slash, it may be read as a path.
  static const Pattern scheme_and_user(R"(\w+://[^/:]*:)");
  native::OptionReader reader(written, setup::pipeline_options(), diagnostics);
  for (const auto& [name, values] : written) {
    for (const native::Value& value : values) {
      const SecretParts parts = split_at_secret(name, value.text);
      const bool is_in_place = is_one_reference(parts.secret) &&
                               !has_reference(parts.before + parts.after) &&
                               (name == kSaltKey || scheme_and_user.matches(parts.before));
      if (has_reference(value.text) && !is_in_place) {
        reader.error(name, value,
                     "has a reference where its value could be shown. Through the API, one may "
                     "stand only for a URL's whole password, or for mask-salt. Write the value "
                     "itself");
      }
    }
  }
}

void check_secret_servers(const native::Pipeline& pipeline, const config::WorkerConfig& worker,
                          config::Diagnostics& diagnostics) {
  SecretServerCheck(pipeline, worker, diagnostics).run();
}

}  // namespace binwake::worker
