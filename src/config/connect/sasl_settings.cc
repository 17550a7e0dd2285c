#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

std::optional<std::string> take_value(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    const std::string_view word = text.substr(0, text.find_first_of("; \t\n"));
    text.remove_prefix(word.size());
    return std::string(word);
  }
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text.remove_prefix(i + 1);
      return value;
    }
    i += text[i] == '\\' && i + 1 < text.size() ? 1 : 0;
    value += text[i];
  }
  return std::nullopt;
}

// The callback handler classes that binwake emulates.
constexpr auto kHandlers = std::to_array<std::string_view>({
    "OAuthBearerLoginCallbackHandler",
    "OAuthBearerUnsecuredLoginCallbackHandler",
    "JaasClientOauthLoginCallbackHandler",
    "IAMClientCallbackHandler",
    "IAMOAuthBearerLoginCallbackHandler",
});

using Fields = std::map<std::string, std::string>;

class SaslReader {
 public:
  SaslReader(Reader& reader, const Prefixes& prefixes, kafka::ClientSettings& client,
             Connection& connection)
      : reader_(reader),
        prefixes_(prefixes),
        client_(client),
        connection_(connection),
        jaas_key_(key("sasl.jaas.config")),
        options_(parse_jaas_options(reader.text(jaas_key_, ""))) {}

  void read() {
    const std::string mechanism_key = key("sasl.mechanism");
    reader_.required(mechanism_key,
                     "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM");
    const auto mechanism = reader_.choice<std::string>(mechanism_key,
                                                       {{"PLAIN", "PLAIN"},
                                                        {"SCRAM-SHA-256", "SCRAM-SHA-256"},
                                                        {"SCRAM-SHA-512", "SCRAM-SHA-512"},
                                                        {"OAUTHBEARER", "OAUTHBEARER"},
                                                        {"AWS_MSK_IAM", "AWS_MSK_IAM"}},
                                                       {"GSSAPI"});
    const bool has_iam_handler = read_handlers();
    if (mechanism == "AWS_MSK_IAM" || (mechanism == "OAUTHBEARER" && has_iam_handler)) {
      read_iam();
    } else if (mechanism == "OAUTHBEARER") {
      client_.token_source = {read_issuer(), options_under("extension_")};
    } else {
      read_password();
    }
    client_["sasl.mechanism"] = client_.token_source ? "OAUTHBEARER" : mechanism;
    connection_.mechanism = mechanism;
    reader_.add_credential(connection_, jaas_key_);
  }

 private:
  std::string key(const std::string& name) { return reader_.effective_key(prefixes_, name); }

  // The first of `names` that the JAAS entry sets, or an empty string.
  [[nodiscard]] std::string option(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (options_.contains(name) && !options_.at(name).empty()) {
        return options_.at(name);
      }
    }
    return "";
  }

  // A setting overrides the JAAS entry's options.
  std::string value(const char* setting, std::initializer_list<const char*> options) {
    return reader_.text(key(setting), option(options));
  }

  // The JAAS options that start with `prefix`, keyed by the rest of their names.
  [[nodiscard]] Fields options_under(std::string_view prefix) const {
    Fields found;
    for (const auto& [name, text] : options_) {
      if (name.starts_with(prefix)) {
        found[name.substr(prefix.size())] = text;
      }
    }
    return found;
  }

  // Returns whether a callback handler is AWS's IAM handler.
  bool read_handlers() {
    bool is_iam = false;
    for (const char* name :
         {"sasl.login.callback.handler.class", "sasl.client.callback.handler.class"}) {
      const std::string handler = reader_.text(key(name), "");
      const std::string kind = simple_class_name(handler);
      if (!kind.empty() && std::ranges::count(kHandlers, kind) == 0) {
        reader_.error(key(name),
                      "names a Java class, which binwake cannot load. Those of Kafka, Strimzi and "
                      "AWS work; or have a program keep a token in a file, and set "
                      "sasl.oauthbearer.token.endpoint.url=file:PATH");
      }
      is_iam = is_iam || kind.starts_with("IAM");
    }
    return is_iam;
  }

  void read_password() {
    for (const std::string name : {"username", "password"}) {
      const std::string own = reader_.text(key("sasl." + name), "");
      client_["sasl." + name] = options_.contains(name) ? options_.at(name) : own;
      if (!options_.contains(name)) {
        reader_.add_credential(connection_, key("sasl." + name));
      }
    }
    if (client_["sasl.username"].empty() || client_["sasl.password"].empty()) {
      reader_.error(
          jaas_key_,
          R"(has to be of the form <login module> required username="..." password="...";)");
    }
  }

  void read_iam() {
    static const Pattern broker(R"(.*?\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com.*)");
    for (const char* name : {"awsRoleArn", "awsProfileName", "awsRoleAccessKeyId"}) {
      if (options_.contains(name)) {
        reader_.error(jaas_key_,
                      fmt::format("has {}, which is not read. Remove it, and give binwake that "
                                  "identity by AWS's variables or its container's role",
                                  name));
      }
    }
    const auto named = broker.groups(client_["bootstrap.servers"]);
    std::string region = named ? named->at(0) : "";
    for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
      region = region.empty() ? environment_variable(name) : region;
    }
    if (region.empty()) {
      reader_.error(key("sasl.mechanism"),
                    "needs AWS's region, which the brokers' names do not show. Set AWS_REGION");
    }
    reader_.add_local_credential(connection_, key("sasl.mechanism"));
    client_.token_source = {auth::MskIam{region}};
  }

  decltype(auth::TokenSource::issuer) read_issuer() {
    constexpr int64_t kUnsecuredLifetimeSeconds = 3600;
    const std::string url_key = key("sasl.oauthbearer.token.endpoint.url");
    const std::string url = reader_.text(url_key, option({"oauth.token.endpoint.uri"}));
    const std::string& address_key = reader_.text(url_key) ? url_key : jaas_key_;
    const bool is_file_url = url.starts_with("file:");
    const std::string file =
        is_file_url ? path_of_location(url) : option({"oauth.access.token.location"});
    if (!file.empty()) {
      const std::string& file_key = is_file_url ? address_key : jaas_key_;
      reader_.may_open(file_key, file);
      reader_.add_local_credential(connection_, file_key);
      return auth::TokenFile{file};
    }
    if (const std::string token = option({"oauth.access.token"}); !token.empty()) {
      return auth::StaticToken{token};
    }
    if (const Fields claims = options_under("unsecuredLoginStringClaim_"); !claims.empty()) {
      const int64_t seconds = parse_number<int32_t>(option({"unsecuredLoginLifetimeSeconds"}))
                                  .value_or(kUnsecuredLifetimeSeconds);
      return auth::UnsecuredToken{claims, seconds};
    }
    auth::OAuthClient client{
        url,
        value("sasl.oauthbearer.client.credentials.client.id", {"clientId", "oauth.client.id"}),
        value("sasl.oauthbearer.client.credentials.client.secret",
              {"clientSecret", "oauth.client.secret"}),
        {{"scope", value("sasl.oauthbearer.scope", {"scope", "oauth.scope"})},
         {"audience", option({"oauth.audience"})}}};
    std::erase_if(client.form, [](const auto& each) { return each.second.empty(); });
    if (url.empty() || client.id.empty() || client.secret.empty()) {
      reader_.error(jaas_key_,
                    R"(needs clientId="..." and clientSecret="..." for OAUTHBEARER, beside )"
                    "sasl.oauthbearer.token.endpoint.url");
    }
    client.escapes_login = reader_.flag(key("sasl.oauthbearer.header.urlencode"), false);
    const std::string store = option({"ssl.truststore.location", "oauth.ssl.truststore.location"});
    client.authorities = read_endpoints_authorities(store);
    add_token_endpoint({{address_key}, {server_of_url(url)}, tls_of_url(url), store});
    return client;
  }

  // The client secret goes to the token endpoint, and the resulting token goes to the brokers.
  void add_token_endpoint(Connection endpoint) {
    for (Connection* each : {&endpoint, &connection_}) {
      reader_.add_credential(*each, jaas_key_);
      reader_.add_credential(*each, key("sasl.oauthbearer.client.credentials.client.id"));
      reader_.add_credential(*each, key("sasl.oauthbearer.client.credentials.client.secret"));
    }
    reader_.add_connection(std::move(endpoint));
  }

  std::string read_endpoints_authorities(const std::string& location) {
    const std::string path = path_of_location(trim(location));
    if (path.empty() || !reader_.may_open(jaas_key_, path)) {
      return "";
    }
    const std::string password(
        trim(option({"ssl.truststore.password", "oauth.ssl.truststore.password"})));
    try {
      return open_key_store(path, {password.empty() ? std::nullopt : std::optional(password)},
                            client_.files);
    } catch (const UsageError& failure) {
      reader_.error(jaas_key_, fmt::format("has a fault in its option: ssl.truststore.location {}",
                                           failure.what()));
      return "";
    }
  }

  Reader& reader_;
  const Prefixes& prefixes_;
  kafka::ClientSettings& client_;
  Connection& connection_;
  std::string jaas_key_;
  Fields options_;
};

}  // namespace

std::map<std::string, std::string> parse_jaas_options(std::string_view entry) {
  std::map<std::string, std::string> options;
  for (size_t equals = entry.find('='); equals != std::string_view::npos;
       equals = entry.find('=')) {
    const std::string_view before = trim(entry.substr(0, equals));
    const std::string name(before.substr(before.find_last_of(" \t\n") + 1));
    entry = trim(entry.substr(equals + 1));
    const std::optional<std::string> value = take_value(entry);
    if (!value) {
      return {};
    }
    options[name] = *value;
  }
  return options;
}

void add_sasl(Reader& reader, const Prefixes& prefixes, kafka::ClientSettings& client,
              Connection& connection) {
  SaslReader(reader, prefixes, client, connection).read();
}

}  // namespace binwake::config
