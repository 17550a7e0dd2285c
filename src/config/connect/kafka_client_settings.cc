#include "config/connect/kafka_client_settings.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/key_stores.h"
#include "config/connect/sasl_settings.h"

namespace binwake::config {
namespace {

using Prefixes = std::vector<std::string>;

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
        reader.number(effective_key(reader, prefixes, name.java), -1, 0, INT64_MAX);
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
  std::vector<std::string> servers = split(reader.text(key).value_or(""), ',');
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
  const auto key = [&](const std::string& name) { return effective_key(reader, prefixes, name); };
  const auto pem = [&](const char* name) { return pem_lines(reader.text(key(name)).value_or("")); };
  const std::string keystore =
      read_identity_store(reader, key("ssl.keystore.location"), key("ssl.keystore.password"),
                          key("ssl.key.password"), client.files);
  const bool checks_name =
      !trim(reader.raw(key("ssl.endpoint.identification.algorithm")).value_or("https")).empty();
  std::map<std::string, std::string> tls = {
      {"ssl.ca.location", read_trust_store(reader, key("ssl.truststore.location"),
                                           key("ssl.truststore.password"), client.files)},
      {"ssl.ca.pem", pem("ssl.truststore.certificates")},
      {"ssl.certificate.location", keystore},
      {"ssl.key.location", keystore},
      {"ssl.certificate.pem", pem("ssl.keystore.certificate.chain")},
      {"ssl.key.pem", pem("ssl.keystore.key")},
      {"ssl.key.password", reader.text(key("ssl.key.password")).value_or("")},
      {"ssl.endpoint.identification.algorithm", checks_name ? "https" : "none"},
  };
  std::erase_if(tls, [&](const auto& each) { return each.second.empty(); });
  client.merge(tls);
  connection.tls = checks_name ? SslMode::kVerifyIdentity : SslMode::kVerifyCa;
  add_stores_to_connection(
      reader, [&](const std::string& name) { return key("ssl." + name); }, connection);
}

kafka::ClientSettings read_connection(Reader& reader, const Prefixes& prefixes) {
  kafka::ClientSettings client;
  client.worker_hooks = reader.worker_hooks();
  const std::string servers_key = effective_key(reader, prefixes, "bootstrap.servers");
  client["bootstrap.servers"] = read_servers(reader, servers_key);
  Connection connection{{servers_key}, split(to_lower(client["bootstrap.servers"]), ',')};
  const std::string_view protocol = reader.choice<std::string_view>(
      effective_key(reader, prefixes, "security.protocol"), {{"PLAINTEXT", "plaintext"},
                                                             {"SSL", "ssl"},
                                                             {"SASL_PLAINTEXT", "sasl_plaintext"},
                                                             {"SASL_SSL", "sasl_ssl"}});
  client["security.protocol"] = protocol;
  if (protocol.ends_with("ssl")) {
    add_tls(reader, prefixes, client, connection);
  }
  add_sasl(reader, prefixes, protocol.starts_with("sasl"), client, connection);
  reader.add_connection(std::move(connection));
  if (const auto id = reader.text(effective_key(reader, prefixes, "client.id"))) {
    client["client.id"] = *id;
  }
  copy_numbers(reader, prefixes, kConnectionSettings, client);
  return client;
}

}  // namespace

std::string effective_key(Reader& reader, const Prefixes& prefixes, const std::string& name) {
  std::string winner = prefixes.back() + name;
  for (const std::string& prefix : prefixes) {
    if (reader.raw(prefix + name)) {
      winner = prefix + name;
    }
  }
  return winner;
}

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

void add_producer_settings(Reader& reader, const Prefixes& prefixes,
                           kafka::ClientSettings& client) {
  read_compression(reader, effective_key(reader, prefixes, "compression.type"), client);
  copy_numbers(reader, prefixes, kProducerSettings, client);
  const std::string acks_key = effective_key(reader, prefixes, "acks");
  if (const std::string acks = reader.text(acks_key).value_or("all");
      acks != "all" && acks != "-1") {
    reader.warn(acks_key, "is raised to all, since anything less can lose records");
  }
}

}  // namespace binwake::config
