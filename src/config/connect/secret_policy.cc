#include "config/connect/secret_policy.h"

#include <algorithm>

#include "base/pattern.h"
#include "base/text.h"
#include "config/connect/providers.h"
#include "config/connect/sections.h"
#include "config/redaction.h"

namespace binwake::config {
namespace {

// Replaces a secret placeholder, whose own text may contain quotes, slashes and commas.
constexpr std::string_view kMarker = "\x01";

std::string with_markers(const std::string& value,
                         const std::vector<std::string>& public_providers) {
  return replace_placeholders(value, [&](const std::string& alias) {
    return std::string(std::ranges::count(public_providers, alias) > 0 ? "public" : kMarker);
  });
}

bool has_marker(const std::string& text) {
  return text.find(kMarker) != std::string::npos;
}

// The name of a client's setting without its prefix. Empty for any other key.
std::string client_setting(const std::string& key) {
  static const Pattern prefixed(
      R"((?:database|driver|(?:producer|consumer|admin)\.override|signal\.(?:kafka|consumer)|)"
      R"(schema\.history\.internal\.(?:kafka|producer|consumer)|(?:key|value)\.converter)\.(.+))",
      false);
  const auto parts = prefixed.groups(key);
  return parts ? parts->at(0) : "";
}

bool has_markers_only_in_credentials(const std::string& jaas_entry) {
  static const Pattern credential(
      R"(username|password|client(Id|Secret)|(oauth\.)?ssl\.truststore\.password|)"
      R"(oauth\.(client\.(id|secret)|access\.token))",
      false);
  const auto options = parse_jaas_options(jaas_entry);
  const auto in_credentials = std::ranges::count_if(options, [](const auto& option) {
    return option.second == kMarker && credential.matches(option.first);
  });
  return in_credentials == std::ranges::count(jaas_entry, kMarker[0]);
}

constexpr std::string_view kTlsOnly = "tls://";

std::string host_and_port(const std::string& server) {
  return server.substr(0, server.find('/'));
}

bool connects_to(const Connection& connection, const std::string& server) {
  return std::ranges::count(connection.servers, server) > 0;
}

bool sends(const Connection& connection, const std::string& key, const std::string& value) {
  const auto found = connection.credentials.find(key);
  return found != connection.credentials.end() && found->second == value;
}

// Different authorities would let another server impersonate this one.
bool has_tls_of(const Connection& connection, const Connection& reference) {
  return connection.tls >= reference.tls &&
         (reference.tls < SslMode::kVerifyCa || connection.authorities == reference.authorities);
}

// Whether `connection` exposes a secret to no more parties than `reference` does.
bool stays_within(const Connection& connection, const Connection& reference) {
  return has_tls_of(connection, reference) && connection.mechanism == reference.mechanism &&
         std::ranges::all_of(connection.servers,
                             [&](const std::string& each) { return connects_to(reference, each); });
}

bool entry_allows(std::string_view entry, const std::string& server, const Connection& connection) {
  if (entry.starts_with(kTlsOnly)) {
    entry.remove_prefix(kTlsOnly.size());
    // Inline certificates come from the API's caller, who could have issued them.
    if (connection.tls != SslMode::kVerifyIdentity ||
        connection.authorities.find("-----") != std::string::npos) {
      return false;
    }
  }
  const std::string address = host_and_port(server);
  const std::string host = address.substr(0, address.rfind(':'));
  const auto matches = [&](const std::string& name) {
    return entry.starts_with('*') ? name.ends_with(entry.substr(1)) : name == entry;
  };
  // The resolver would end a name at a zero byte.
  return printable(address) == address && (matches(address) || matches(host));
}

// Checks one connection of the new config.
class ConnectionCheck {
 public:
  ConnectionCheck(const SecretPolicy& policy, const Connection& connection, Reader& reader)
      : policy_(policy), connection_(connection), reader_(reader) {}

  void run() {
    for (const auto& [key, value] : connection_.credentials) {
      if (is_sent_already(key, value)) {
        continue;
      }
      if (policy_.kept_keys.contains(key)) {
        reader_.error(key,
                      "is a stored secret, and this config sends it to another server, with weaker "
                      "TLS or by another login mechanism. Give the secret itself");
      } else if (is_workers_secret(key, value)) {
        require_trusted_servers(key);
        require_workers_protection(key, value);
      }
    }
    // The connector's status shows the address, so a provider's value must be a trusted server.
    for (const std::string& key : connection_.address_keys) {
      if (policy_.connector_keys.contains(key) && is_from_secret_provider(key) &&
          std::ranges::none_of(policy_.stored_connections, [&](const Connection& stored) {
            return stored.servers == connection_.servers;
          })) {
        require_trusted_servers(key);
      }
    }
  }

 private:
  [[nodiscard]] bool is_from_secret_provider(const std::string& key) const {
    return has_marker(with_markers(reader_.unresolved(key), policy_.public_providers));
  }

  [[nodiscard]] bool is_sent_already(const std::string& key, const std::string& value) const {
    const auto does_the_same = [&](const Connection& reference) {
      return sends(reference, key, value) && stays_within(connection_, reference);
    };
    return std::ranges::any_of(policy_.stored_connections, does_the_same) ||
           std::ranges::any_of(policy_.worker_connections, does_the_same);
  }

  [[nodiscard]] bool is_workers_secret(const std::string& key, const std::string& value) const {
    return connection_.local_credentials.contains(key) || is_from_secret_provider(key) ||
           (!policy_.connector_keys.contains(key) && holds_secret(key, value));
  }

  [[nodiscard]] bool is_trusted(const std::string& server) const {
    return std::ranges::any_of(policy_.worker_connections,
                               [&](const Connection& own) { return connects_to(own, server); }) ||
           is_allowed_server(policy_.allowed_servers, server, connection_);
  }

  void require_trusted_servers(const std::string& key) {
    const auto untrusted = std::ranges::find_if_not(
        connection_.servers, [&](const std::string& server) { return is_trusted(server); });
    if (untrusted == connection_.servers.end()) {
      return;
    }
    // A name from a config provider may be a secret that was put in the wrong key.
    const bool is_name_hidden =
        std::ranges::any_of(connection_.address_keys,
                            [&](const std::string& each) { return is_from_secret_provider(each); });
    reader_.error(
        connection_.address_keys.at(0),
        fmt::format("would send the worker's secret in {} to {}, which the worker's "
                    "rest.allowed.servers does not allow. Add the server there (a tls:// entry "
                    "needs TLS that verifies the host name), or give the connector its own login",
                    reader_.written_as(key),
                    is_name_hidden ? "its server" : host_and_port(*untrusted)));
  }

  // If the worker itself uses this secret or server, require TLS at least as strong as the
  // worker's, and the same mechanism for the same secret.
  void require_workers_protection(const std::string& key, const std::string& value) {
    bool has_reference = false;
    for (const Connection& own : policy_.worker_connections) {
      const bool shares_secret = sends(own, key, value);
      const bool shares_server = std::ranges::any_of(
          connection_.servers, [&](const std::string& server) { return connects_to(own, server); });
      if (!shares_secret && !shares_server) {
        continue;
      }
      if ((shares_server ? has_tls_of(connection_, own) : connection_.tls >= own.tls) &&
          (!shares_secret || connection_.mechanism == own.mechanism)) {
        return;
      }
      has_reference = true;
    }
    if (has_reference) {
      reader_.error(connection_.address_keys.at(0),
                    fmt::format("would get the worker's secret in {} with weaker TLS than the "
                                "worker's, other authorities or another login mechanism. Remove "
                                "those overrides, or give the connector its own login",
                                reader_.written_as(key)));
    }
  }

  const SecretPolicy& policy_;
  const Connection& connection_;
  Reader& reader_;
};

}  // namespace

bool may_hold_placeholders(const std::string& key, const std::string& value,
                           const std::vector<std::string>& public_providers) {
  // No message quotes these keys, so their values may mix placeholders and text.
  static const Pattern password(R"((?i:.*password)|.*\.secret|.*auth\.(user\.info|token))", false);
  static const Pattern login_or_address(
      R"(user|hostname|port|ssl\.(trust|key)store|\w+KeyStoreUrl|bootstrap\.servers|)"
      R"(sasl\.jaas\.config|.*\.(username|client\.id|url)|)"
      R"((.*\.)?ssl\.(trust|key)store\.(location|certificates|key|certificate\.chain))",
      false);
  static const Pattern urls_with_login(R"((https?://([^/@,]*@)?[^@,\x01]*(,\s*|$))+)");
  const std::string marked(trim(with_markers(value, public_providers)));
  const std::string name = client_setting(key);
  if (!has_marker(marked) || password.matches(name)) {
    return true;
  }
  if (marked == kMarker) {
    return login_or_address.matches(name);
  }
  if (name == "sasl.jaas.config") {
    return has_markers_only_in_credentials(marked);
  }
  return name.ends_with("registry.url") && urls_with_login.matches(marked);
}

void SecretPolicy::check(Reader& reader) const {
  for (const Connection& connection : reader.connections()) {
    ConnectionCheck(*this, connection, reader).run();
  }
}

std::vector<std::string> read_allowed_servers(Reader& reader) {
  static const Pattern entry(R"((tls://)?(\*|(\*\.)?[\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?)");
  const std::string key = "rest.allowed.servers";
  std::vector<std::string> entries = split(to_lower(reader.text(key, "")), ',');
  if (!std::ranges::all_of(entries, [](const std::string& each) { return entry.matches(each); })) {
    reader.error(key,
                 "has to list servers such as db1, db1:3306, *.db.example or tls://db1, with "
                 "commas between them");
  }
  return entries;
}

bool is_allowed_server(const std::vector<std::string>& entries, const std::string& server,
                       const Connection& connection) {
  return std::ranges::any_of(
      entries, [&](const std::string& entry) { return entry_allows(entry, server, connection); });
}

}  // namespace binwake::config
