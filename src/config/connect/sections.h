#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/connect/reader.h"
#include "config/connector_config.h"

// The readers of the sections of a Kafka Connect config, by the file that has them. Each reports
// its problems to the Reader, and goes on.
namespace binwake::config {

// connector_settings.cc

// Whether a transform takes its settings is left to runtime/setup, which has the catalog.
ConnectorConfig read_connector_config(Reader& reader, bool to_stdout);
// Reads only what names the connector and its source.
StateConfig read_connector_identity(Reader& reader);
StateConfig read_state_config(Reader& reader, bool to_stdout);
// Leaves `selection` empty.
TopicSourceConfig read_topic_source_config(Reader& reader);

// source_settings.cc

SourceOptions read_server_and_filters(Reader& reader);
// Also reads the snapshot and stream settings.
SourceOptions read_source_settings(Reader& reader);

// format_settings.cc

// Reads topic names, type mappings, column rules, and which kinds of record are published.
FormatOptions read_format_settings(Reader& reader);
bool has_readable_values(Reader& reader);
DescriptionStyle read_description_style(Reader& reader);
// Reports an error for `key` unless `name` is a legal topic name.
void check_topic_name(Reader& reader, const std::string& key, const std::string& name);

// encoding_settings.cc and avro_settings.cc. `key` names a converter's class, as `value.converter`
// does.

EncodingSpec read_encoding_settings(Reader& reader);
ConverterSpec read_converter(Reader& reader, const std::string& key);
AvroOptions read_confluent_avro(Reader& reader, const std::string& key);
AvroOptions read_apicurio_avro(Reader& reader, const std::string& key);
AvroOptions read_apicurio_json(Reader& reader, const std::string& key);
// The full class names of the converters that the REST API lists.
std::vector<std::string> converter_classes();

// kafka_settings.cc

enum class HistoryKind : uint8_t { kKafka, kFile, kMemory };
HistoryKind read_history_kind(Reader& reader);
// Both return nothing if records go to stdout.
std::optional<KafkaSettings> read_kafka_settings(Reader& reader, bool to_stdout);
std::optional<StateTopics> read_state_topics(Reader& reader, bool to_stdout);
// As in Connect.
constexpr int kOffsetPartitions = 25;
// The topic `name`, with the settings that stand under `prefix`, such as `offset.storage.`. Its
// clients are left empty.
kafka::StateTopicOptions read_compacted_topic(Reader& reader, std::string name,
                                              const std::string& prefix, int partitions);
std::optional<kafka::StateTopicOptions> read_history_topic(Reader& reader);
// For a command that consumes the connector's topics.
kafka::ClientSettings read_consumer(Reader& reader);
kafka::ClientSettings read_admin(Reader& reader);
kafka::WorkerOptions read_worker_options(Reader& reader);

// client_settings.cc and sasl_settings.cc, which translate a Java client's settings.

// Reads a Kafka client's servers, TLS and SASL.
kafka::ClientSettings read_connection_settings(Reader& reader, const Prefixes& prefixes);
// The same for a client whose servers `servers_key` may name. On the worker's cluster, it inherits
// the worker's security settings.
kafka::ClientSettings read_inheriting_client(Reader& reader, const std::string& servers_key,
                                             Prefixes prefixes);
// Adds batching, compression and size limits.
void add_producer_settings(Reader& reader, const Prefixes& prefixes, kafka::ClientSettings& client);
// `client` must already have its servers. Adds the mechanism and the credentials to `connection`.
void add_sasl(Reader& reader, const Prefixes& prefixes, kafka::ClientSettings& client,
              Connection& connection);
// The name=value options of a sasl.jaas.config entry. Empty if a quote is not closed.
std::map<std::string, std::string> parse_jaas_options(std::string_view entry);

// A client's `ssl.` settings. Each member is empty if its setting is not set.
struct TlsStores {
  // The paths of PEM files.
  std::string authorities;
  std::string identity;
  // PEM text that stands in the config.
  std::string inline_authorities;
  std::string inline_chain;
  std::string inline_key;
};
// Also describes the stores in `connection`.
TlsStores read_tls_stores(Reader& reader, const Prefixes& prefixes, OpenFiles& files,
                          Connection& connection);

// listener_settings.cc

// Reads Connect's `listeners` and the related keys, including TLS and authentication.
http::Options read_listener_settings(Reader& reader);
// For --listen, which gives the only listener: PORT, HOST:PORT or a URL.
http::Options read_listener_settings(Reader& reader, std::string_view address);
// The worker's id in Connect's form, HOST:PORT.
std::string read_worker_id(Reader& reader, const http::Listener& first);

}  // namespace binwake::config
