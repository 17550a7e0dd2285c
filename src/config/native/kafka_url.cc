#include "config/native/kafka_url.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"
#include "base/url.h"
#include "config/key_store.h"

namespace binwake::config::native {
namespace {

constexpr std::string_view kKafkaPort = "9092";

// Reader of one URL.
class KafkaUrlReader {
 public:
  KafkaUrlReader(const Value& url, const Environment& environment)
      : url_(url), environment_(environment) {}

  kafka::ClientSettings read() {
    std::string text = url_.text;
    const std::string login = take_login(text);
    const size_t start = text.find("://") + 3;
    const size_t query = std::min(text.find('?'), text.size());
    read_servers(text.substr(start, query - start));
    read_parameters(text.substr(std::min(query + 1, text.size())));
    const bool has_tls = read_tls(to_lower(text).starts_with("kafkas:"));
    if (read_sasl(login)) {
      client_["security.protocol"] = has_tls ? "sasl_ssl" : "sasl_plaintext";
    } else {
      client_["security.protocol"] = has_tls ? "ssl" : "plaintext";
    }
    client_.is_from_url = true;
    return client_;
  }

 private:
  void read_servers(std::string text) {
    static const Pattern address(R"((\[[0-9a-f:.%\w]+\]|[\w.-]+)(?::(\d{1,5}))?)");
    text.erase(text.find_last_not_of('/') + 1);
    if (text.find('/') != std::string::npos) {
      throw UsageError("has a path, which Kafka has no use for. The name starts each topic's name");
    }
    std::vector<std::string> servers = split(text, ',');
    for (std::string& server : servers) {
      std::vector<std::string> parts = address.groups(server).value_or(std::vector<std::string>());
      parts.resize(2);
      const std::string port = parts[1].empty() ? std::string(kKafkaPort) : parts[1];
      if (parts[0].empty() || parse_number<uint16_t>(port).value_or(0) == 0) {
        throw UsageError("has to be kafka://HOST:PORT, with commas between several brokers");
      }
      server = parts[0] + ':' + port;
    }
    if (servers.empty()) {
      throw UsageError("names no broker. Write kafka://HOST:PORT");
    }
    client_["bootstrap.servers"] = join(servers, ",");
  }

  void read_parameters(const std::string& query) {
    const std::vector<std::string> known = {"ssl-mode",       "ssl-ca",     "ssl-cert",  "ssl-key",
                                            "sasl-mechanism", "token-file", "aws-region"};
    for (const std::string& parameter : split(query, '&')) {
      const size_t equals = parameter.find('=');
      const std::string name = parameter.substr(0, equals);
      if (equals == std::string::npos || equals + 1 == parameter.size() ||
          std::ranges::count(known, name) == 0) {
        throw UsageError("can have these parameters, each with a value: {}", join(known, ", "));
      }
      parameters_[name] = percent_decoded(parameter.substr(equals + 1));
    }
  }

  std::string file_of(const std::string& parameter) {
    std::string path = url_.path_of(parameters_[parameter]);
    if (!path.empty()) {
      environment_.check_path(path);
    }
    return path;
  }

  void add_file(const std::string& parameter, const std::string& property) {
    const std::string path = file_of(parameter);
    try {
      if (!path.empty()) {
        client_[property] = open_key_store(path, {}, client_.files);
      }
    } catch (const UsageError& error) {
      throw UsageError("has a parameter that cannot be used: {} {}", parameter, error.what());
    }
  }

  // Returns whether the connection has TLS.
  bool read_tls(bool has_tls_scheme) {
    const std::string mode = to_lower(parameters_["ssl-mode"]);
    if (!mode.empty() && mode != "verify_identity" && mode != "verify_ca") {
      throw UsageError(
          "can have ssl-mode=verify_identity or ssl-mode=verify_ca. Without TLS, leave it out");
    }
    if (parameters_["ssl-cert"].empty() != parameters_["ssl-key"].empty()) {
      throw UsageError("needs both ssl-cert and ssl-key, or neither");
    }
    if (!has_tls_scheme && mode.empty() && parameters_["ssl-ca"].empty() &&
        parameters_["ssl-cert"].empty()) {
      return false;
    }
    add_file("ssl-ca", "ssl.ca.location");
    add_file("ssl-cert", "ssl.certificate.location");
    add_file("ssl-key", "ssl.key.location");
    if (const std::string password = environment_.implied_secret("KAFKA_SSL_KEY_PASSWORD");
        !password.empty()) {
      client_["ssl.key.password"] = password;
    }
    client_["ssl.endpoint.identification.algorithm"] = mode == "verify_ca" ? "none" : "https";
    return true;
  }

  // Returns whether the connection has SASL.
  bool read_sasl(const std::string& login) {
    const std::string mechanism = to_upper(parameters_["sasl-mechanism"]);
    const std::string token_file = file_of("token-file");
    const std::string region = parameters_["aws-region"];
    const int logins =
        (login.empty() ? 0 : 1) + (token_file.empty() ? 0 : 1) + (region.empty() ? 0 : 1);
    if (logins > 1) {
      throw UsageError("has more than one login. Keep one of a user, token-file and aws-region");
    }
    if (!login.empty()) {
      read_password(login, mechanism.empty() ? "SCRAM-SHA-512" : mechanism);
    } else if (!mechanism.empty() && (logins == 0 || mechanism != "OAUTHBEARER")) {
      throw UsageError(
          "has a sasl-mechanism without its login. Write kafka://USER@HOST:PORT for a password, "
          "token-file=FILE for OAuth, or aws-region=REGION for Amazon MSK's IAM");
    } else if (!token_file.empty()) {
      client_.token_source = {auth::TokenFile{token_file}};
    } else if (!region.empty()) {
      if (!environment_.lends_logins) {
        throw UsageError("has aws-region, but may not use this machine's AWS identity");
      }
      client_.token_source = {auth::MskIam{region}};
    }
    if (client_.token_source) {
      client_["sasl.mechanism"] = "OAUTHBEARER";
    }
    return logins > 0;
  }

  void read_password(const std::string& login, const std::string& mechanism) {
    if (mechanism != "PLAIN" && mechanism != "SCRAM-SHA-256" && mechanism != "SCRAM-SHA-512") {
      throw UsageError("has a user, so sasl-mechanism is scram-sha-512, scram-sha-256 or plain");
    }
    const size_t colon = login.find(':');
    client_["sasl.mechanism"] = mechanism;
    client_["sasl.username"] = percent_decoded(login.substr(0, colon));
    client_["sasl.password"] = colon == std::string::npos
                                   ? environment_.implied_secret("KAFKA_PASSWORD")
                                   : percent_decoded(login.substr(colon + 1));
    if (client_["sasl.password"].empty()) {
      throw UsageError("has a user but no password. Put it in {}",
                       environment_.place_for("KAFKA_PASSWORD"));
    }
  }

  const Value& url_;
  const Environment& environment_;
  std::map<std::string, std::string> parameters_;
  kafka::ClientSettings client_;
};

}  // namespace

bool is_kafka_url(std::string_view text) {
  const std::string lower = to_lower(text);
  return lower.starts_with("kafka://") || lower.starts_with("kafkas://");
}

kafka::ClientSettings read_kafka_url(const Value& url, const Environment& environment) {
  kafka::ClientSettings client = KafkaUrlReader(url, environment).read();
  if (url.read_again) {
    client.read_login_again = [url, environment] {
      try {
        return KafkaUrlReader({.text = url.read_again(), .folder = url.folder}, environment).read();
      } catch (const UsageError& error) {
        throw TransientError("{}: {}", url.location, error.what());
      }
    };
  }
  return client;
}

}  // namespace binwake::config::native
