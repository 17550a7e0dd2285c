#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

// Debezium passes these on to the JDBC driver.
std::string jdbc_key(Reader& reader, const std::string& name) {
  return reader.effective_key({"database.", "driver."}, name);
}

std::string own_or_jdbc_key(Reader& reader, const std::string& own, const std::string& name) {
  const std::string jdbc = jdbc_key(reader, name);
  return reader.text(own) || !reader.text(jdbc) ? own : jdbc;
}

std::string trust_store_key(Reader& reader) {
  return own_or_jdbc_key(reader, "database.ssl.truststore", "trustCertificateKeyStoreUrl");
}

std::string key_store_key(Reader& reader) {
  return own_or_jdbc_key(reader, "database.ssl.keystore", "clientCertificateKeyStoreUrl");
}

std::string key_store_password_key(Reader& reader) {
  return own_or_jdbc_key(reader, "database.ssl.keystore.password",
                         "clientCertificateKeyStorePassword");
}

SslMode read_ssl_mode(Reader& reader) {
  const std::string key = own_or_jdbc_key(reader, "database.ssl.mode", "sslMode");
  const bool verifies = reader.flag(jdbc_key(reader, "verifyServerCertificate"), false);
  const bool is_required = reader.flag(jdbc_key(reader, "requireSSL"), false);
  const bool is_used = reader.flag(jdbc_key(reader, "useSSL"), true);
  if (!reader.text(key) && is_used && (verifies || is_required)) {
    return verifies ? SslMode::kVerifyCa : SslMode::kRequired;
  }
  return reader.choice<SslMode>(key, {{"preferred", SslMode::kPreferred},
                                      {"disabled", SslMode::kDisabled},
                                      {"required", SslMode::kRequired},
                                      {"verify_ca", SslMode::kVerifyCa},
                                      {"verify_identity", SslMode::kVerifyIdentity},
                                      // MariaDbConnector's names.
                                      {"disable", SslMode::kDisabled},
                                      {"trust", SslMode::kRequired},
                                      {"verify-ca", SslMode::kVerifyCa},
                                      {"verify-full", SslMode::kVerifyIdentity}});
}

void read_credentials(Reader& reader, Endpoint& endpoint) {
  endpoint.user = reader.required("database.user", "the MySQL user to log in as");
  endpoint.password = reader.raw("database.password").value_or("");
  if (trim(endpoint.password) != endpoint.password) {
    reader.warn("database.password",
                "has spaces or a line end around it, which count as part of it");
  }
  endpoint.files.clear();
  endpoint.ssl_authorities =
      reader.trust_store(trust_store_key(reader),
                         own_or_jdbc_key(reader, "database.ssl.truststore.password",
                                         "trustCertificateKeyStorePassword"),
                         endpoint.files);
  const std::string password_key = key_store_password_key(reader);
  endpoint.ssl_certificate = endpoint.ssl_key =
      reader.identity_store(key_store_key(reader), password_key, password_key, endpoint.files);
  endpoint.ssl_key_password = reader.raw(password_key).value_or("");
}

void add_mysql_connection(Reader& reader, const std::vector<Address>& addresses, SslMode tls) {
  Connection connection{
      .address_keys = {"database.hostname", "database.port"},
      .tls = tls,
      .authorities = reader.unresolved(trust_store_key(reader)),
  };
  for (const auto& [host, port] : addresses) {
    connection.servers.push_back(to_lower(Endpoint{host, port}.address()));
  }
  reader.add_credential(connection, "database.user");
  reader.add_credential(connection, "database.password");
  if (const std::string store = key_store_key(reader); reader.text(store)) {
    reader.add_local_credential(connection, store);
    reader.add_credential(connection, key_store_password_key(reader));
  }
  reader.add_connection(std::move(connection));
}

StartPoint read_mode_flags(Reader& reader) {
  const std::string prefix = "snapshot.mode.configuration.based.";
  const bool with_rows = reader.flag(prefix + "snapshot.data", false);
  const bool with_schema = reader.flag(prefix + "snapshot.schema", false);
  const FromSnapshot plan{
      .with_rows = with_rows,
      .then_stream = reader.flag(prefix + "start.stream", false),
      .at_every_start = with_rows,
      .when_log_is_gone = reader.flag(prefix + "snapshot.on.data.error", false),
      .rebuilds_history = reader.flag(prefix + "snapshot.on.schema.error", false),
  };
  const bool only_streams = plan.then_stream && !with_rows && !with_schema &&
                            !plan.when_log_is_gone && !plan.rebuilds_history;
  if (!with_rows && !with_schema && !plan.then_stream &&
      equal_ignoring_case(reader.text("snapshot.mode", ""), "configuration_based")) {
    reader.error(
        "snapshot.mode",
        fmt::format("asks for nothing. Set {0}snapshot.data, {0}snapshot.schema or {0}start.stream",
                    prefix));
  }
  return only_streams ? StartPoint(FromEarliest()) : plan;
}

StartPoint read_mode(Reader& reader) {
  const FromSnapshot no_data{.with_rows = false};
  const FromSnapshot recovery{.with_rows = false, .rebuilds_history = true, .needs_offset = true};
  return reader.choice<StartPoint>("snapshot.mode",
                                   {
                                       {"initial", FromSnapshot()},
                                       {"initial_only", FromSnapshot{.then_stream = false}},
                                       {"always", FromSnapshot{.at_every_start = true}},
                                       {"when_needed", FromSnapshot{.when_log_is_gone = true}},
                                       {"no_data", no_data},
                                       {"schema_only", no_data},
                                       {"recovery", recovery},
                                       {"schema_only_recovery", recovery},
                                       {"never", FromEarliest()},
                                       {"configuration_based", read_mode_flags(reader)},
                                   },
                                   {"custom"});
}

// The last three modes exist to avoid blocking writers, and `none` is consistent without locks.
Locking read_locking(Reader& reader) {
  return reader.choice<Locking>("snapshot.locking.mode",
                                {
                                    {"minimal", Locking::kMinimal},
                                    {"extended", Locking::kExtended},
                                    {"none", Locking::kNone},
                                    {"minimal_percona", Locking::kNone},
                                    {"minimal_percona_no_table_locks", Locking::kNone},
                                    {"minimal_at_least_once", Locking::kNone},
                                },
                                {"custom"});
}

std::map<std::string, std::string> read_overrides(Reader& reader) {
  const std::string key = "snapshot.select.statement.overrides";
  const std::string prefix = key + '.';
  std::map<std::string, std::string> overrides;
  for (const std::string& table : reader.list(key)) {
    overrides[table] = reader.required(prefix + table, "the SELECT for that table");
  }
  // Ignoring such an override would publish rows that it was meant to exclude.
  for (const std::string& table : reader.keys_under(prefix)) {
    if (!overrides.contains(table) && reader.text(prefix + table)) {
      reader.error(prefix + table,
                   fmt::format("is for a table that {} does not list. Add it there", key));
    }
  }
  return overrides;
}

// In Debezium, 0 or a negative size means the driver's default.
uint64_t read_chunk_rows(Reader& reader, const std::string& key, uint64_t fallback) {
  const int64_t rows = reader.number(key, 0, INT32_MIN);
  return rows > 0 ? static_cast<uint64_t>(rows) : fallback;
}

// Statements are separated by `;`. A literal semicolon is written `;;`.
std::vector<std::string> split_statements(std::string_view text) {
  std::vector<std::string> statements(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != ';') {
      statements.back() += text[i];
    } else if (text.substr(i).starts_with(";;")) {
      statements.back() += text[i++];
    } else {
      statements.emplace_back();
    }
  }
  std::erase_if(statements, [](const std::string& each) { return trim(each).empty(); });
  return statements;
}

// Each entry is a host, with an optional port that overrides `database.port`.
std::vector<Address> read_addresses(Reader& reader) {
  static const Pattern with_port(R"(\[(.+)\](?::(\d{1,5}))?|([^:]+):(\d{1,5}))");
  const std::string key = "database.hostname";
  const std::string list = reader.required(key, "the MySQL server's name or address");
  const auto usual_port =
      static_cast<uint16_t>(reader.number("database.port", Endpoint().port, 1, UINT16_MAX));
  std::vector<Address> addresses;
  for (const std::string& each : split(list, ',')) {
    Address address{each, usual_port};
    if (auto parts = with_port.groups(each)) {
      parts->resize(4);
      const std::string port = parts->at(1) + parts->at(3);
      address = {parts->at(0) + parts->at(2),
                 port.empty() ? usual_port : parse_number<uint16_t>(port).value_or(0)};
    }
    if (address.port == 0 || address.host.find_first_of("/@ \"") != std::string::npos ||
        std::ranges::count(address.host, ':') == 1) {
      reader.error(key,
                   "has to be host or host:port, or several with commas, with no quotes or scheme");
    }
    addresses.push_back(std::move(address));
  }
  if (addresses.empty() && !list.empty()) {
    reader.error(key, "names no server");
  }
  return addresses;
}

// The login and the TLS settings apply to all `addresses`.
Endpoint read_endpoint(Reader& reader, const std::vector<Address>& addresses) {
  const Address first = addresses.empty() ? Address() : addresses[0];
  Endpoint endpoint{first.host, first.port};
  endpoint.ssl_mode = read_ssl_mode(reader);
  const size_t provided = reader.provided_values();
  read_credentials(reader, endpoint);
  if (reader.provided_values() != provided) {
    endpoint.read_login_again = [reread = reader.rereader()](Endpoint& stale) {
      reread([&](Reader& again) { read_credentials(again, stale); });
    };
  }
  add_mysql_connection(reader, addresses, endpoint.ssl_mode);
  endpoint.connect_timeout = reader.millis("connect.timeout.ms", endpoint.connect_timeout, 1);
  endpoint.initial_statements = split_statements(reader.text("database.initial.statements", ""));
  return endpoint;
}

NameFilter read_filter(Reader& reader, const std::string& include, const std::string& exclude) {
  NameFilter filter{reader.patterns(include), reader.patterns(exclude)};
  if (!filter.include.empty() && !filter.exclude.empty()) {
    reader.error(exclude, fmt::format("cannot be set together with {}. Keep one", include));
  }
  return filter;
}

// `table:column,column;table:column`, where each name is a pattern.
std::vector<Pattern> read_key_columns(Reader& reader) {
  const std::string key = "message.key.columns";
  std::vector<Pattern> patterns;
  for (const std::string& entry : split(reader.text(key, ""), ';')) {
    const std::vector<std::string> halves = split(entry, ':');
    if (halves.size() != 2) {
      reader.error(key,
                   fmt::format("has \"{}\": write db.table:column,column;db.other:column", entry));
      continue;
    }
    try {
      for (const std::string& column : split(halves[1], ',')) {
        patterns.emplace_back(fmt::format("(?:{})\\.(?:{})", halves[0], column));
      }
    } catch (const UsageError& failure) {
      reader.error(key, fmt::format("cannot be used: {}", failure.what()));
    }
  }
  return patterns;
}

std::vector<std::string> read_signal_tables(Reader& reader) {
  const std::string key = "signal.data.collection";
  std::vector<std::string> names = reader.list(key);
  for (const std::string& name : names) {
    if (name.find('.') == std::string::npos) {
      reader.error(key, fmt::format("has \"{}\": write database.table", name));
    }
  }
  return names;
}

uint32_t read_replica_id(Reader& reader) {
  const std::string key = "database.server.id";
  // Debezium 1.x picks a random id in this range.
  constexpr uint32_t kLeast = 5400;
  constexpr uint32_t kCount = 1000;
  if (!has_legacy_keys(reader)) {
    reader.required(key, "a number that no other replica of this server uses");
  }
  const uint32_t fallback = kLeast + (std::random_device()() % kCount);
  return static_cast<uint32_t>(reader.number(key, fallback, 1, UINT32_MAX));
}

// By default, a new table's rows are published if those of the first tables were.
bool read_backfills(Reader& reader, const StartPoint& start) {
  const std::string key = "snapshot.new.tables";
  if (reader.text(key)) {
    return reader.choice<bool>(key, {{"off", false}, {"parallel", true}});
  }
  const auto* snapshot = std::get_if<FromSnapshot>(&start);
  return snapshot != nullptr && snapshot->with_rows;
}

void read_snapshot_settings(Reader& reader, SourceOptions& options) {
  constexpr int64_t kThreadsMax = 64;
  options.start = read_mode(reader);
  options.snapshot_delay = reader.millis("snapshot.delay.ms", options.snapshot_delay);
  options.streaming_delay = reader.millis("streaming.delay.ms", options.streaming_delay);

  SnapshotOptions& snapshot = options.snapshot;
  snapshot.locking = read_locking(reader);
  snapshot.lock_timeout = reader.millis("snapshot.lock.timeout.ms", snapshot.lock_timeout, 1);
  snapshot.threads = static_cast<size_t>(reader.number("snapshot.max.threads", 1, 1, kThreadsMax));
  snapshot.chunk_rows = read_chunk_rows(reader, "snapshot.fetch.size", snapshot.chunk_rows);
  snapshot.incremental_chunk_rows =
      read_chunk_rows(reader, "incremental.snapshot.chunk.size", snapshot.incremental_chunk_rows);
  snapshot.rows_per_second =
      static_cast<uint64_t>(reader.number("snapshot.max.rows.per.second", 0, 0));
  snapshot.tables = reader.patterns("snapshot.include.collection.list");
  snapshot.overrides = read_overrides(reader);
  snapshot.order_by_rows =
      reader.choice<int>("snapshot.tables.order.by.row.count",
                         {{"disabled", 0}, {"ascending", 1}, {"descending", -1}});
  snapshot.backfills_new_tables = read_backfills(reader, options.start);
}

}  // namespace

SourceOptions read_server_and_filters(Reader& reader) {
  const std::string history = "schema.history.internal.";
  SourceOptions options;
  options.addresses = read_addresses(reader);
  options.endpoint = read_endpoint(reader, options.addresses);
  options.gtid_sources = read_filter(reader, "gtid.source.includes", "gtid.source.excludes");
  options.drops_other_sources_rows = reader.flag("gtid.source.filter.dml.events", true);

  options.selection = {
      .databases = read_filter(reader, "database.include.list", "database.exclude.list"),
      .tables = read_filter(reader, "table.include.list", "table.exclude.list"),
      .columns = read_filter(reader, "column.include.list", "column.exclude.list"),
      .key_columns = read_key_columns(reader),
      .system_databases = !reader.flag("table.ignore.builtin", true),
      .signal_tables = read_signal_tables(reader),
  };
  options.only_captured_table_ddl = reader.flag(history + "store.only.captured.tables.ddl", false);
  options.only_captured_database_ddl =
      reader.flag(history + "store.only.captured.databases.ddl", false);
  return options;
}

SourceOptions read_source_settings(Reader& reader) {
  SourceOptions options = read_server_and_filters(reader);
  options.replica_id = read_replica_id(reader);
  read_snapshot_settings(reader, options);
  options.query_timeout = reader.millis("database.query.timeout.ms", options.query_timeout);
  options.reconnects_max = reader.number("errors.max.retries", -1, -1);
  options.include_query = reader.flag("include.query", false);
  options.skips_unread_ddl = reader.flag("schema.history.internal.skip.unparseable.ddl", false);
  return options;
}

}  // namespace binwake::config
