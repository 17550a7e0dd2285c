#include <array>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

// Java accepts any value for such a setting, so it is clamped to librdkafka's range.
struct NumericSetting {
  const char* java;
  const char* library;
  int64_t min;
  int64_t max;
};

constexpr auto kConnectionSettings = std::to_array<NumericSetting>({
    {"reconnect.backoff.ms", "reconnect.backoff.ms", 0, 3'600'000},
    {"reconnect.backoff.max.ms", "reconnect.backoff.max.ms", 0, 3'600'000},
    {"metadata.max.age.ms", "topic.metadata.refresh.interval.ms", 1, 3'600'000},
});

constexpr auto kProducerSettings = std::to_array<NumericSetting>({
    {"linger.ms", "linger.ms", 0, 900'000},
    {"request.timeout.ms", "request.timeout.ms", 1, 900'000},
    {"retry.backoff.ms", "retry.backoff.ms", 1, 300'000},
    {"delivery.timeout.ms", "message.timeout.ms", 0, INT32_MAX},
    {"batch.size", "batch.size", 1, INT32_MAX},
    {"max.request.size", "message.max.bytes", 1000, 1'000'000'000},
    {"max.in.flight.requests.per.connection", "max.in.flight", 1, 5},
});

void copy_numbers(Reader& reader, const Prefixes& prefixes, std::span<const NumericSetting> names,
                  kafka::ClientSettings& client) {
  for (const NumericSetting& name : names) {
    const int64_t value =
        reader.number(reader.effective_key(prefixes, name.java), -1, 0, INT64_MAX);
    if (value >= 0) {
      client[name.library] = std::to_string(std::clamp(value, name.min, name.max));
    }
  }
}

void read_compression(Reader& reader, const std::string& key, kafka::ClientSettings& client) {
  static const Pattern codec("none|gzip|snappy|lz4|zstd");
  if (const auto name = reader.text(key); name && codec.matches(*name)) {
    client["compression.type"] = *name;
  } else if (name) {
    reader.error(
        key,
        fmt::format(
            R"(cannot be used: Invalid value "{}" for configuration property "compression.codec")",
            *name));
  }
}

std::string read_servers(Reader& reader, const std::string& key) {
  static const Pattern address(R"((\[[0-9a-f:.%\w]+\]|[\w.-]+):\d{1,5})");
  std::vector<std::string> servers = reader.list(key);
  for (std::string& server : servers) {
    // Java ignores a listener name, such as PLAINTEXT://, before the address.
    const size_t scheme = server.find("://");
    server.erase(0, scheme == std::string::npos ? 0 : scheme + 3);
    if (!address.matches(server)) {
      reader.error(key, "has to list host:port pairs, with commas between them");
    }
  }
  return join(servers, ",");
}

void add_tls(Reader& reader, const Prefixes& prefixes, kafka::ClientSettings& client,
             Connection& connection) {
  const TlsStores stores = read_tls_stores(reader, prefixes, client.files, connection);
  const std::string name_check = "ssl.endpoint.identification.algorithm";
  const bool checks_name =
      !trim(reader.raw(reader.effective_key(prefixes, name_check)).value_or("https")).empty();
  std::map<std::string, std::string> tls = {
      {"ssl.ca.location", stores.authorities},
      {"ssl.ca.pem", stores.inline_authorities},
      {"ssl.certificate.location", stores.identity},
      {"ssl.key.location", stores.identity},
      {"ssl.certificate.pem", stores.inline_chain},
      {"ssl.key.pem", stores.inline_key},
      {"ssl.key.password", reader.text(reader.effective_key(prefixes, "ssl.key.password"), "")},
      {name_check, checks_name ? "https" : "none"},
  };
  std::erase_if(tls, [&](const auto& each) { return each.second.empty(); });
  client.merge(tls);
  connection.tls = checks_name ? SslMode::kVerifyIdentity : SslMode::kVerifyCa;
}

kafka::ClientSettings read_connection(Reader& reader, const Prefixes& prefixes) {
  kafka::ClientSettings client;
  client.worker_hooks = reader.worker_hooks();
  const std::string servers_key = reader.effective_key(prefixes, "bootstrap.servers");
  client["bootstrap.servers"] = read_servers(reader, servers_key);
  Connection connection{{servers_key}, split(to_lower(client["bootstrap.servers"]), ',')};
  const std::string_view protocol = reader.choice<std::string_view>(
      reader.effective_key(prefixes, "security.protocol"), {{"PLAINTEXT", "plaintext"},
                                                            {"SSL", "ssl"},
                                                            {"SASL_PLAINTEXT", "sasl_plaintext"},
                                                            {"SASL_SSL", "sasl_ssl"}});
  client["security.protocol"] = protocol;
  if (protocol.ends_with("ssl")) {
    add_tls(reader, prefixes, client, connection);
  }
  const std::string jaas_key = reader.effective_key(prefixes, "sasl.jaas.config");
  if (protocol.starts_with("sasl")) {
    add_sasl(reader, prefixes, client, connection);
  } else if (reader.text(jaas_key)) {
    reader.warn(jaas_key,
                "has no effect, since security.protocol is not SASL_SSL or SASL_PLAINTEXT");
  }
  reader.add_connection(std::move(connection));
  if (const auto id = reader.text(reader.effective_key(prefixes, "client.id"))) {
    client["client.id"] = *id;
  }
  copy_numbers(reader, prefixes, kConnectionSettings, client);
  return client;
}

}  // namespace

kafka::ClientSettings read_connection_settings(Reader& reader, const Prefixes& prefixes) {
  const size_t provided = reader.provided_values();
  kafka::ClientSettings client = read_connection(reader, prefixes);
  if (reader.provided_values() == provided) {
    return client;
  }
  client.read_login_again = [reread = reader.rereader(), prefixes] {
    kafka::ClientSettings fresh;
    reread([&](Reader& again) { fresh = read_connection(again, prefixes); });
    return fresh;
  };
  return client;
}

kafka::ClientSettings read_inheriting_client(Reader& reader, const std::string& servers_key,
                                             Prefixes prefixes) {
  const std::optional<std::string> servers = reader.text(servers_key);
  if (!servers || servers == reader.text("bootstrap.servers")) {
    prefixes.insert(prefixes.begin(), "");
  }
  return read_connection_settings(reader, prefixes);
}

void add_producer_settings(Reader& reader, const Prefixes& prefixes,
                           kafka::ClientSettings& client) {
  read_compression(reader, reader.effective_key(prefixes, "compression.type"), client);
  copy_numbers(reader, prefixes, kProducerSettings, client);
  const std::string acks_key = reader.effective_key(prefixes, "acks");
  if (const std::string acks = reader.text(acks_key, "all"); acks != "all" && acks != "-1") {
    reader.warn(acks_key, "is raised to all, since anything less can lose records");
  }
}

TlsStores read_tls_stores(Reader& reader, const Prefixes& prefixes, OpenFiles& files,
                          Connection& connection) {
  const auto key = [&](const std::string& name) {
    return reader.effective_key(prefixes, "ssl." + name);
  };
  const auto written = [&](const std::string& name) { return reader.unresolved(key(name)); };
  const auto pem = [&](const std::string& name) { return pem_lines(reader.text(key(name), "")); };
  connection.authorities =
      written("truststore.location") + '\n' + written("truststore.certificates");
  if (!written("keystore.location").empty() || !written("keystore.key").empty()) {
    reader.add_local_credential(connection, key("keystore.location"));
    for (const char* name : {"keystore.password", "keystore.key", "key.password"}) {
      reader.add_credential(connection, key(name));
    }
  }
  return {reader.trust_store(key("truststore.location"), key("truststore.password"), files),
          reader.identity_store(key("keystore.location"), key("keystore.password"),
                                key("key.password"), files),
          pem("truststore.certificates"), pem("keystore.certificate.chain"), pem("keystore.key")};
}

}  // namespace binwake::config
