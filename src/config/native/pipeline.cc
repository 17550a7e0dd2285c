#include "config/native/pipeline.h"

#include <algorithm>
#include <random>

#include "base/cursor.h"
#include "base/digest.h"
#include "base/text.h"
#include "config/native/kafka_url.h"
#include "config/native/stream_settings.h"
#include "config/redaction.h"
#include "model/topic_name.h"

namespace binwake::config::native {
namespace {

Destination read_destination(OptionReader& reader) {
  const Value* to = reader.find("to");
  if (to == nullptr) {
    return Destination::kStdout;
  }
  if (to->text.find("://") == std::string::npos) {
    reader.error("to", *to,
                 "has to be a URL: kafka://HOST:PORT, or mysql://USER@HOST for a replica");
    return Destination::kKafka;
  }
  return is_kafka_url(to->text) ? Destination::kKafka : Destination::kReplica;
}

void refuse_foreign_options(OptionReader& reader, Options options, Destination destination) {
  using enum Option::Scope;
  for (const Option& option : options) {
    const Value* value = reader.find(option.name);
    if (value == nullptr || option.applies_to(destination)) {
      continue;
    }
    const char* to = value->location.empty() ? "--to" : "to:";
    reader.error(option.name, *value,
                 option.scope == kReplica
                     ? fmt::format("is for a replica. Remove it, or give {} mysql://USER@HOST", to)
                     : fmt::format("is for {}. Remove it, or give {} kafka://HOST:PORT",
                                   option.scope == kKafka ? "Kafka" : "a stream of records", to));
  }
}

MySqlUrl read_source_url(OptionReader& reader, const Environment& environment) {
  MySqlUrl url;
  reader.each("source", [&](const Value& value) {
    try {
      url = MySqlUrl::parse(value.text);
    } catch (const UsageError& error) {
      throw UsageError("cannot be used: {}", error.what());
    }
    Endpoint& endpoint = url.endpoint;
    for (std::string* path :
         {&endpoint.ssl_authorities, &endpoint.ssl_certificate, &endpoint.ssl_key}) {
      if (!path->empty()) {
        environment.check_path(*path = value.path_of(*path));
      }
    }
    if (value.read_again && url.has_password) {
      endpoint.read_login_again = [value](Endpoint& login) {
        try {
          const Endpoint fresh = MySqlUrl::parse(value.read_again()).endpoint;
          login.user = fresh.user;
          login.password = fresh.password;
        } catch (const UsageError& error) {
          throw TransientError("{}: {}", value.location, error.what());
        }
      };
    }
  });
  return url;
}

// It has to leave room for a database and a table in a topic's name.
std::string read_stream_name(OptionReader& reader, const MySqlUrl& source) {
  constexpr size_t kNameBytesMax = 100;
  const Value* given = reader.find("name");
  std::string name = given != nullptr ? given->text : source.database;
  if (!name.empty() && name.size() <= kNameBytesMax && is_legal_topic_name(name)) {
    return name;
  }
  const std::string rule =
      fmt::format("up to {} of the ASCII letters, digits, '.', '_' and '-'", kNameBytesMax);
  if (given != nullptr) {
    reader.error("name", *given,
                 fmt::format("has to be {}, since it starts each topic's name", rule));
  } else if (const Value* url = reader.find("source"); !source.endpoint.host.empty()) {
    reader.error(
        "source", *url,
        fmt::format("has {}, so the pipeline needs a name. Give {} NAME, with {}",
                    name.empty() ? "no database" : "a database that no topic can be named for",
                    url->location.empty() ? "--name" : "name:", rule));
  }
  return name;
}

constexpr uint32_t kFirstOwnReplicaId = 1U << 30;

// Two runs of one pipeline get the same id, so MySQL ends the earlier one's stream. Otherwise both
// would publish each change.
uint32_t replica_id_of(const std::string& name, const kafka::ClientSettings& client) {
  const auto servers = client.find("bootstrap.servers");
  std::vector<std::string> brokers = split(servers == client.end() ? "" : servers->second, ',');
  std::ranges::sort(brokers);
  const std::string digest = sha256(name + ' ' + to_lower(join(brokers, ",")));
  return kFirstOwnReplicaId + (Cursor(digest).u32() % kFirstOwnReplicaId);
}

}  // namespace

SourceOptions Pipeline::source_options(SourceOptions rest) const {
  rest.endpoint = source.endpoint;
  rest.addresses = source.addresses;
  rest.replica_id = replica_id != 0 ? replica_id : random_replica_id();
  rest.selection = capture.selection;
  rest.until_caught_up = until_caught_up;
  rest.metrics = std::make_shared<ConnectorMetrics>();
  return rest;
}

ConnectorConfig Pipeline::stream_config() const {
  if (!stream) {
    throw UsageError(
        "this command is for a pipeline that writes to Kafka, and this one keeps a replica. To "
        "repair a replica, use binwake verify and binwake snapshot");
  }
  ConnectorConfig config = *stream;
  config.pipeline.source = source_options(config.pipeline.source);
  return config;
}

Pipeline read_pipeline(Values values, Options options, const Environment& environment,
                       Diagnostics& diagnostics, bool needs_name) {
  Pipeline pipeline{.values = std::move(values)};
  OptionReader reader(pipeline.values, options, diagnostics);
  pipeline.destination = read_destination(reader);
  refuse_foreign_options(reader, options, pipeline.destination);
  pipeline.source = read_source_url(reader, environment);
  pipeline.capture = read_capture(reader, pipeline.source.database, environment);
  // A pipeline that was saved from the API would otherwise give wrong hashes without a word.
  if (reader.text("mask-salt") == kSecretMask) {
    reader.error("mask-salt", *reader.find("mask-salt"), "is the API's mask. Put the salt there");
  }
  pipeline.replica_id = static_cast<uint32_t>(reader.number("replica-id").value_or(0));
  for (const Option& option : options) {
    if (option.kind == Option::Kind::kPath) {
      reader.each(option.name,
                  [&](const Value& value) { environment.check_path(value.path_of(value.text)); });
    }
  }
  pipeline.state_folder = reader.path("state-dir");
  if (reader.find("listen") != nullptr) {
    pipeline.listen = reader.text("listen");
  }
  pipeline.listens_without_login = reader.flag("listen-without-login");
  pipeline.logs_json = reader.choice("log-format") == "json";
  pipeline.until_caught_up = reader.flag("until-caught-up");

  if (pipeline.destination == Destination::kReplica) {
    pipeline.name = reader.text("name");
    return pipeline;
  }
  pipeline.name = needs_name ? read_stream_name(reader, pipeline.source) : "binwake";
  pipeline.stream = read_stream_settings(reader, pipeline, environment);
  if (pipeline.replica_id == 0 && pipeline.stream->kafka) {
    pipeline.replica_id = replica_id_of(pipeline.name, pipeline.stream->kafka->reader);
  }
  return pipeline;
}

uint32_t random_replica_id() {
  std::random_device random;
  return std::uniform_int_distribution<uint32_t>(kFirstOwnReplicaId, INT32_MAX)(random);
}

}  // namespace binwake::config::native
