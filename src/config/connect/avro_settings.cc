#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"
#include "base/url.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

// Reads how to reach a schema registry, and reports that connection to the Reader.
class RegistryClientReader {
 public:
  RegistryClientReader(Reader& reader, const std::string& url_key, Prefixes prefixes)
      : reader_(reader), prefixes_(std::move(prefixes)), connection_{.address_keys = {url_key}} {
    read_urls(url_key);
    read_stores();
  }

  void read_confluent_login() {
    const bool has_user_info = reader_.choice<bool>(key("basic.auth.credentials.source"),
                                                    {{"URL", false}, {"USER_INFO", true}});
    if (const auto login = credential(key("basic.auth.user.info"))) {
      options_.login = *login;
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
    read("http.connect.timeout.ms", options_.connect_timeout);
    read("http.read.timeout.ms", options_.read_timeout);
  }

  // Apicurio 3 moved these keys under `apicurio.registry.`.
  void read_apicurio_login(const std::string& converter) {
    const Prefixes prefixes = {converter + ".apicurio.auth.",
                               converter + ".apicurio.registry.auth."};
    const std::string password =
        credential(reader_.effective_key(prefixes, "password")).value_or("");
    if (const auto user = credential(reader_.effective_key(prefixes, "username"))) {
      options_.login = *user + ':' + password;
    }
  }

  RegistryOptions finish() {
    reader_.add_connection(std::move(connection_));
    return std::move(options_);
  }

 private:
  std::string key(const std::string& name) { return reader_.effective_key(prefixes_, name); }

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
      options_.urls.push_back(url);
      connection_.servers.push_back(server_of_url(url));
      connection_.tls = std::min(connection_.tls, tls_of_url(url));
      if (!login.empty()) {
        options_.login = percent_decoded(login);
        reader_.add_credential(connection_, url_key);
      }
    }
    if (options_.urls.empty()) {
      reader_.error(url_key, "names no URL");
    }
  }

  void read_stores() {
    const TlsStores stores = read_tls_stores(reader_, prefixes_, options_.files, connection_);
    options_.authorities = stores.inline_authorities.empty()
                               ? stores.authorities
                               : pem_file(stores.inline_authorities, options_.files);
    options_.identity = stores.identity;
    if (stores.inline_key.empty() != stores.inline_chain.empty()) {
      reader_.error(key("ssl.keystore.key"),
                    "and ssl.keystore.certificate.chain go together. Set both");
    } else if (stores.inline_key.find("ENCRYPTED") != std::string::npos) {
      reader_.error(key("ssl.keystore.key"),
                    "is encrypted. Give it in the clear through a config provider, or put it in a "
                    "PKCS12 store");
    } else if (!stores.inline_key.empty()) {
      options_.identity = pem_file(stores.inline_key + stores.inline_chain, options_.files);
    }
  }

  void read_header(const std::string& name, const char* header, const std::string& lead = "") {
    if (const auto value = reader_.text(key(name))) {
      options_.headers[header] = lead + *value;
      if (printable(*value) != *value) {
        reader_.error(key(name), "has a line break or a control character");
      }
    }
  }

  Reader& reader_;
  Prefixes prefixes_;
  Connection connection_;
  RegistryOptions options_;
};

using enum AvroOptions::Subject;

AvroOptions::Subject read_subject(
    Reader& reader, const std::string& key,
    const std::vector<std::pair<std::string, AvroOptions::Subject>>& strategies) {
  const std::string name = reader.text(key, strategies[0].first);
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

// Returns whether the converter is Apicurio 3's, whose defaults differ from those of 2.
bool read_apicurio_registry(Reader& reader, const std::string& key, RegistryOptions& registry) {
  using enum RegistryOptions::Api;
  const std::string prefix = key + ".apicurio.registry.";
  RegistryClientReader client(reader, prefix + "url", {prefix + "request."});
  client.read_apicurio_login(key);
  registry = client.finish();
  // Only Apicurio 3 has this key, and it can use either API.
  const std::string version_key = prefix + "url.version";
  const bool has_version = reader.text(version_key).has_value();
  const auto named = reader.choice<RegistryOptions::Api>(
      version_key, {{"2", kApicurio2}, {"v2", kApicurio2}, {"3", kApicurio3}, {"v3", kApicurio3}});
  const bool has_third_url = !registry.urls.empty() && registry.urls[0].ends_with("/v3");
  registry.api = !has_version && has_third_url ? kApicurio3 : named;
  for (std::string& url : registry.urls) {
    url = fmt::format("{}/apis/registry/v{}", url.substr(0, url.rfind("/apis/")),
                      registry.api == kApicurio3 ? 3 : 2);
  }
  registry.group = reader.text(prefix + "artifact.group-id", registry.group);
  registry.registers = reader.flag(prefix + "auto-register", false);
  registry.uses_latest = reader.flag(prefix + "find-latest", false);
  return has_version || has_third_url;
}

size_t read_id_bytes(Reader& reader, const std::string& prefix, bool is_third) {
  const std::string key = prefix + "id-handler";
  const std::string handler =
      reader.text(key, is_third ? "Default4ByteIdHandler" : "DefaultIdHandler");
  const std::string name = simple_class_name(handler);
  const bool is_short = name == "Legacy4ByteIdHandler" || name == "Default4ByteIdHandler";
  if (!is_short && name != "DefaultIdHandler" && name != "Legacy8ByteIdHandler") {
    reader.error(key,
                 fmt::format("is {}, and binwake has only DefaultIdHandler, "
                             "Legacy8ByteIdHandler, Default4ByteIdHandler, Legacy4ByteIdHandler",
                             handler));
  }
  return reader.flag(prefix + "as-confluent", false) || is_short ? sizeof(int32_t)
                                                                 : sizeof(int64_t);
}

AvroOptions read_common_options(Reader& reader, const std::string& key) {
  return {.is_key = key.starts_with("key."),
          .with_connect_attributes = reader.flag(key + ".connect.meta.data", true)};
}

}  // namespace

AvroOptions read_confluent_avro(Reader& reader, const std::string& key) {
  const std::string prefix = key + '.';
  AvroOptions avro = read_common_options(reader, key);
  avro.subject =
      read_subject(reader, prefix + (avro.is_key ? "key" : "value") + ".subject.name.strategy",
                   {{"TopicNameStrategy", kTopicAndPart},
                    {"RecordNameStrategy", kRecord},
                    {"TopicRecordNameStrategy", kTopicAndRecord}});
  RegistryClientReader client(reader, prefix + "schema.registry.url",
                              {prefix + "schema.registry.", prefix});
  client.read_confluent_login();
  client.read_confluent_timeouts();
  RegistryOptions& registry = avro.registry = client.finish();
  registry.registers = reader.flag(prefix + "auto.register.schemas", true);
  registry.uses_latest = reader.flag(prefix + "use.latest.version", false);
  registry.normalizes = reader.flag(prefix + "normalize.schemas", false);
  if (registry.registers && registry.uses_latest) {
    reader.warn(prefix + "use.latest.version", "counts only with auto.register.schemas=false");
  }
  return avro;
}

AvroOptions read_apicurio_avro(Reader& reader, const std::string& key) {
  const std::string prefix = key + ".apicurio.registry.";
  AvroOptions avro = read_common_options(reader, key);
  avro.keeps_root_optional = avro.writes_bare_bytes = false;
  avro.subject = read_subject(reader, prefix + "artifact-resolver-strategy",
                              {{"TopicIdStrategy", kTopicAndPart},
                               {"SimpleTopicIdStrategy", kTopic},
                               {"QualifiedRecordIdStrategy", kRecord}});
  const bool is_third = read_apicurio_registry(reader, key, avro.registry);
  avro.has_id_in_header = reader.flag(prefix + "headers.enabled", !is_third);
  avro.id_bytes = read_id_bytes(reader, prefix, is_third);
  const bool names_content_ids =
      reader.choice<bool>(prefix + "use-id", {{"globalId", false}, {"contentId", true}});
  avro.registry.uses_content_ids = reader.text(prefix + "use-id") ? names_content_ids : is_third;
  // Debezium's own example has this misspelling.
  if (reader.text(key + ".apicurio.use-id") == "contentId" && !avro.registry.uses_content_ids) {
    reader.warn(key + ".apicurio.use-id",
                fmt::format("is ignored, as Apicurio ignores it, so records have the globalId. A "
                            "consumer that uses Confluent's API needs {}use-id=contentId",
                            prefix));
  }
  return avro;
}

AvroOptions read_apicurio_json(Reader& reader, const std::string& key) {
  AvroOptions options{.is_key = key.starts_with("key."),
                      .subject = read_subject(
                          reader, key + ".apicurio.registry.artifact-resolver-strategy",
                          {{"TopicIdStrategy", kTopicAndPart}, {"SimpleTopicIdStrategy", kTopic}})};
  // This converter has no setting for the kind of id.
  const bool is_third = read_apicurio_registry(reader, key, options.registry);
  options.registry.uses_content_ids = is_third;
  return options;
}

}  // namespace binwake::config
