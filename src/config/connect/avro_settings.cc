#include "config/connect/avro_settings.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"
#include "base/url.h"
#include "config/connect/kafka_client_settings.h"
#include "config/connect/key_stores.h"
#include "encode/avro/registry.h"

namespace binwake::config {
namespace {

// Reads how to reach a schema registry, and reports that connection to the Reader.
class RegistryClientReader {
 public:
  // The client's settings may have any of `prefixes`. The last prefix wins.
  RegistryClientReader(Reader& reader, const std::string& url_key,
                       std::vector<std::string> prefixes)
      : reader_(reader), prefixes_(std::move(prefixes)), connection_{.address_keys = {url_key}} {
    read_urls(url_key);
    read_stores();
  }

  void read_confluent_login() {
    const bool has_user_info = reader_.choice<bool>(key("basic.auth.credentials.source"),
                                                    {{"URL", false}, {"USER_INFO", true}});
    if (const auto login = credential(key("basic.auth.user.info"))) {
      address_.headers["Authorization"] = login->empty() ? "" : http::basic_authorization(*login);
    } else if (has_user_info) {
      reader_.required(key("basic.auth.user.info"), "USER:PASSWORD");
    }
    reader_.choice<bool>(key("bearer.auth.credentials.source"), {{"STATIC_TOKEN", true}});
    reader_.add_credential(connection_, key("bearer.auth.token"));
    read_header("bearer.auth.token", "Authorization", "Bearer ");
    read_header("bearer.auth.logical.cluster", "target-sr-cluster");
    read_header("bearer.auth.identity.pool.id", "Confluent-Identity-Pool-Id");
  }

  void read_confluent_timeouts() {
    // In Java, 0 means no limit.
    constexpr Millis kNoLimit = std::chrono::hours(24);
    const auto read = [&](const std::string& name, Millis& timeout) {
      const int64_t millis = reader_.number(key(name), timeout.count(), 0, INT32_MAX);
      timeout = millis == 0 ? kNoLimit : Millis(millis);
    };
    read("http.connect.timeout.ms", address_.timeouts.connect);
    read("http.read.timeout.ms", address_.timeouts.read);
  }

  // Apicurio 3 moved these keys under `apicurio.registry.`.
  void read_apicurio_login(const std::string& converter) {
    const std::vector<std::string> prefixes = {converter + ".apicurio.auth.",
                                               converter + ".apicurio.registry.auth."};
    const std::string password =
        credential(effective_key(reader_, prefixes, "password")).value_or("");
    if (const auto user = credential(effective_key(reader_, prefixes, "username"))) {
      address_.headers["Authorization"] = http::basic_authorization(*user + ':' + password);
    }
  }

  avro::RegistryAddress finish() {
    reader_.add_connection(std::move(connection_));
    return std::move(address_);
  }

 private:
  std::string key(const std::string& name) { return effective_key(reader_, prefixes_, name); }

  std::optional<std::string> credential(const std::string& whole_key) {
    reader_.add_credential(connection_, whole_key);
    return reader_.text(whole_key);
  }

  // Removes the login from each URL, so that no message shows it.
  void read_urls(const std::string& url_key) {
    connection_.tls = SslMode::kVerifyIdentity;
    for (std::string url : split(reader_.required(url_key, "the schema registry's URL"), ',')) {
      const std::string login = take_login(url);
      // API paths are appended to the URL. With a "/" before an "@", the host is ambiguous.
      if (!HttpUrl::parse(url) || url.find_first_of("?#@") != std::string::npos ||
          login.find('/') != std::string::npos) {
        reader_.error(url_key,
                      "has to be http://HOST:PORT or https://HOST:PORT, with commas between");
        continue;
      }
      url.erase(url.find_last_not_of('/') + 1);
      address_.urls.push_back(url);
      connection_.servers.push_back(server_of_url(url));
      connection_.tls = std::min(connection_.tls, tls_of_url(url));
      if (!login.empty()) {
        address_.headers["Authorization"] = http::basic_authorization(percent_decoded(login));
        reader_.add_credential(connection_, url_key);
      }
    }
    if (address_.urls.empty()) {
      reader_.error(url_key, "names no URL");
    }
  }

  void read_stores() {
    const auto ssl = [&](const std::string& name) { return key("ssl." + name); };
    const auto pem = [&](const std::string& name) {
      return pem_lines(reader_.text(ssl(name)).value_or(""));
    };
    address_.authorities = read_trust_store(reader_, ssl("truststore.location"),
                                            ssl("truststore.password"), address_.files);
    address_.identity =
        read_identity_store(reader_, ssl("keystore.location"), ssl("keystore.password"),
                            ssl("key.password"), address_.files);
    if (const std::string certificates = pem("truststore.certificates"); !certificates.empty()) {
      address_.authorities = pem_file(certificates, address_.files);
    }
    const std::string private_key = pem("keystore.key");
    const std::string chain = pem("keystore.certificate.chain");
    if (private_key.empty() != chain.empty()) {
      reader_.error(ssl("keystore.key"),
                    "and ssl.keystore.certificate.chain go together. Set both");
    } else if (private_key.find("ENCRYPTED") != std::string::npos) {
      reader_.error(ssl("keystore.key"),
                    "is encrypted. Give it in the clear through a config provider, or put it in a "
                    "PKCS12 store");
    } else if (!private_key.empty()) {
      address_.identity = pem_file(private_key + chain, address_.files);
    }
    add_stores_to_connection(reader_, ssl, connection_);
  }

  void read_header(const std::string& name, const char* header, const std::string& lead = "") {
    if (const auto value = reader_.text(key(name))) {
      address_.headers[header] = lead + *value;
      if (printable(*value) != *value) {
        reader_.error(key(name), "has a line break or a control character");
      }
    }
  }

  Reader& reader_;
  std::vector<std::string> prefixes_;
  Connection connection_;
  avro::RegistryAddress address_;
};

using converters::AvroSettings;
using enum AvroSettings::Subject;

AvroSettings::Subject read_subject(
    Reader& reader, const std::string& key,
    const std::vector<std::pair<std::string, AvroSettings::Subject>>& strategies) {
  const std::string name = reader.text(key).value_or(strategies[0].first);
  std::vector<std::string> names;
  for (const auto& [each, subject] : strategies) {
    if (simple_class_name(name) == each) {
      return subject;
    }
    names.push_back(each);
  }
  reader.error(key, fmt::format("is {}, and binwake has only {}", name, join(names, ", ")));
  return kTopicAndPart;
}

// Apicurio 3 uses Confluent's framing by default.
void require_confluent_framing(Reader& reader, const std::string& prefix, bool is_third) {
  const std::string handler = reader.text(prefix + "id-handler").value_or("");
  const bool has_short_ids = reader.flag(prefix + "as-confluent", false) ||
                             handler.ends_with("4ByteIdHandler") || (is_third && handler.empty());
  const bool uses_headers = reader.flag(prefix + "headers.enabled", !is_third);
  const std::string id = reader.text(prefix + "use-id").value_or(is_third ? "contentId" : "");
  if (!has_short_ids || uses_headers || id != "contentId") {
    reader.error(prefix + "as-confluent",
                 fmt::format("has to be true, with {0}headers.enabled=false and "
                             "{0}use-id=contentId: binwake writes Confluent's framing, and not "
                             "Apicurio's own. Consumers have to be set alike",
                             prefix));
  }
}

void read_data_settings(Reader& reader, const std::string& key, AvroSettings& settings) {
  settings.is_key = key.starts_with("key.");
  if (const std::string name = key + ".ignore.default.for.nullables"; reader.text(name)) {
    settings.nulls = reader.flag(name, false) ? NullPolicy::kKeep : NullPolicy::kDefault;
  }
  settings.with_connect_attributes = reader.flag(key + ".connect.meta.data", true);
}

}  // namespace

avro::RegistryAddress read_confluent_registry(Reader& reader, const std::string& converter) {
  const std::string prefix = converter + ".schema.registry.";
  RegistryClientReader client(reader, prefix + "url", {prefix, converter + '.'});
  client.read_confluent_login();
  client.read_confluent_timeouts();
  return client.finish();
}

avro::RegistryAddress read_apicurio_registry(Reader& reader, const std::string& converter) {
  const std::string prefix = converter + ".apicurio.registry.";
  RegistryClientReader client(reader, prefix + "url", {prefix + "request."});
  client.read_apicurio_login(converter);
  return client.finish();
}

AvroSettings read_confluent_avro(Reader& reader, const std::string& key) {
  const std::string prefix = key + '.';
  AvroSettings settings;
  read_data_settings(reader, key, settings);
  settings.subject =
      read_subject(reader, prefix + (settings.is_key ? "key" : "value") + ".subject.name.strategy",
                   {{"TopicNameStrategy", kTopicAndPart},
                    {"RecordNameStrategy", kRecord},
                    {"TopicRecordNameStrategy", kTopicAndRecord}});
  avro::RegistryAddress address = read_confluent_registry(reader, key);
  const avro::Registry::Policy policy{reader.flag(prefix + "auto.register.schemas", true),
                                      reader.flag(prefix + "use.latest.version", false),
                                      reader.flag(prefix + "normalize.schemas", false)};
  if (policy.registers && policy.uses_latest) {
    reader.warn(prefix + "use.latest.version", "counts only with auto.register.schemas=false");
  }
  settings.registry = std::make_shared<avro::Registry>(std::move(address), policy);
  return settings;
}

AvroSettings read_apicurio_avro(Reader& reader, const std::string& key) {
  const std::string prefix = key + ".apicurio.registry.";
  AvroSettings settings{.keeps_root_optional = false, .writes_bare_bytes = false};
  read_data_settings(reader, key, settings);
  settings.subject = read_subject(reader, prefix + "artifact-resolver-strategy",
                                  {{"TopicIdStrategy", kTopicAndPart},
                                   {"SimpleTopicIdStrategy", kTopic},
                                   {"QualifiedRecordIdStrategy", kRecord}});
  avro::RegistryAddress address = read_apicurio_registry(reader, key);
  const bool is_third = !address.urls.empty() && address.urls[0].ends_with("/v3");
  for (std::string& url : address.urls) {
    // Apicurio also serves Confluent's API, under this path.
    url = url.substr(0, url.rfind("/apis/")) + "/apis/ccompat/v7";
  }
  require_confluent_framing(reader, prefix, is_third);
  const avro::Registry::Policy policy{reader.flag(prefix + "auto-register", false),
                                      reader.flag(prefix + "find-latest", false)};
  settings.registry = std::make_shared<avro::Registry>(std::move(address), policy);
  return settings;
}

}  // namespace binwake::config
