#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/yaml.h"

namespace binwake::config {
namespace {

using Path = std::initializer_list<const char*>;

// Returns a null node if the path does not exist.
YAML::Node find(const YAML::Node& root, Path path) {
  YAML::Node node = root;
  for (const char* name : path) {
    if (!node.IsMap() || !std::as_const(node)[name]) {
      return {};
    }
    node.reset(std::as_const(node)[name]);
  }
  return node;
}

std::string text_at(const YAML::Node& root, Path path) {
  const YAML::Node node = find(root, path);
  return node.IsScalar() ? node.Scalar() : "";
}

// Reader of one Kubernetes resource's settings.
class ResourceReader {
 public:
  ResourceReader(const YAML::Node& root, const std::string& path, Diagnostics& diagnostics)
      : root_(root), path_(path), diagnostics_(diagnostics) {}

  Settings read_connector() {
    add_config();
    add("name", {"metadata", "name"});
    add("connector.class", {"spec", "class"});
    add("tasks.max", {"spec", "tasksMax"});
    return settings_;
  }

  Settings read_worker() {
    set("group.id", "connect-cluster");
    set("offset.storage.topic", "connect-cluster-offsets");
    set("status.storage.topic", "connect-cluster-status");
    set("key.converter", "org.apache.kafka.connect.json.JsonConverter");
    set("value.converter", "org.apache.kafka.connect.json.JsonConverter");
    add_config();
    add("bootstrap.servers", {"spec", "bootstrapServers"});
    add("group.id", {"spec", "groupId"});
    add("offset.storage.topic", {"spec", "offsetStorageTopic"});
    add("status.storage.topic", {"spec", "statusStorageTopic"});
    add_provider("strimzienv", "EnvVarConfigProvider");
    add_provider("strimzifile", "FileConfigProvider");
    add_provider("strimzidir", "DirectoryConfigProvider");
    add_provider("strimzisecrets", "KubernetesSecretConfigProvider");
    const bool has_tls = add_trust();
    if (add_login(find(root_, {"spec", "authentication"}))) {
      set("security.protocol", has_tls ? "SASL_SSL" : "SASL_PLAINTEXT");
    } else if (has_tls) {
      set("security.protocol", "SSL");
    }
    return settings_;
  }

 private:
  [[nodiscard]] std::string location_of(const YAML::Node& node) const {
    return fmt::format("{}:{}", path_, node.Mark().line + 1);
  }

  void set(const std::string& key, std::string value) {
    settings_[key] = {std::move(value), location_of(root_)};
  }

  void add(const std::string& key, Path path) { add(key, find(root_, path)); }

  void add(const std::string& key, const YAML::Node& value) {
    if (value.IsScalar()) {
      settings_[key] = {value.Scalar(), location_of(value)};
    } else if (!value.IsNull()) {
      diagnostics_.errors.push_back(fmt::format(
          "{}: {} has to be a string, number or boolean. Write a list as one string with commas",
          location_of(value), without_salt(key)));
    }
  }

  void add_config(Path path = {"spec", "config"}) {
    const YAML::Node config = find(root_, path);
    if (!config.IsMap() && !config.IsNull()) {
      throw UsageError("{}: config has to hold lines of the form key: value", location_of(config));
    }
    for (const auto& entry : config) {
      add(entry.first.Scalar(), entry.second);
    }
  }

  void add_provider(const std::string& alias, const std::string& kind) {
    const std::string& others = settings_["config.providers"].value;
    set("config.providers", others + (others.empty() ? "" : ",") + alias);
    set("config.providers." + alias + ".class", kind);
  }

  static std::string secret(const YAML::Node& reference, const char* field) {
    return fmt::format("${{strimzisecrets:{}:{}}}", text_at(reference, {"secretName"}),
                       text_at(reference, {field}));
  }

  bool add_trust() {
    std::string certificates;
    for (const YAML::Node& each : find(root_, {"spec", "tls", "trustedCertificates"})) {
      certificates += secret(each, text_at(each, {"pattern"}).empty() ? "certificate" : "pattern");
    }
    if (!certificates.empty()) {
      set("ssl.truststore.certificates", certificates);
    }
    return find(root_, {"spec", "tls"}).IsMap();
  }

  // Returns whether the login uses SASL.
  bool add_login(const YAML::Node& login) {
    const std::string type = text_at(login, {"type"});
    if (type == "tls") {
      set("ssl.keystore.certificate.chain",
          secret(find(login, {"certificateAndKey"}), "certificate"));
      set("ssl.keystore.key", secret(find(login, {"certificateAndKey"}), "key"));
    } else if (type == "plain" || type.starts_with("scram-sha-")) {
      set("sasl.mechanism", to_upper(type));
      add("sasl.username", find(login, {"username"}));
      set("sasl.password", secret(find(login, {"passwordSecret"}), "password"));
      return true;
    } else if (type == "oauth" && find(login, {"clientSecret"}).IsMap()) {
      set("sasl.mechanism", "OAUTHBEARER");
      add("sasl.oauthbearer.token.endpoint.url", find(login, {"tokenEndpointUri"}));
      add("sasl.oauthbearer.client.credentials.client.id", find(login, {"clientId"}));
      add("sasl.oauthbearer.scope", find(login, {"scope"}));
      set("sasl.oauthbearer.client.credentials.client.secret",
          secret(find(login, {"clientSecret"}), "key"));
      return true;
    } else if (type == "custom") {
      add_config({"spec", "authentication", "config"});
      return text_at(login, {"sasl"}) == "true";
    } else if (!login.IsNull()) {
      diagnostics_.errors.push_back(fmt::format(
          "{}: this authentication is not read. Use the type tls, plain, scram-sha-256, "
          "scram-sha-512, custom, or oauth with a clientSecret",
          location_of(login)));
    }
    return false;
  }

  YAML::Node root_;
  const std::string& path_;
  Diagnostics& diagnostics_;
  Settings settings_;
};

std::vector<YAML::Node> of_kind(const std::vector<YAML::Node>& documents, std::string_view kind) {
  std::vector<YAML::Node> found;
  for (const YAML::Node& document : documents) {
    if (text_at(document, {"kind"}) == kind) {
      found.push_back(document);
    }
    // kubectl prints several resources as one list.
    for (const YAML::Node& item : find(document, {"items"})) {
      if (text_at(item, {"kind"}) == kind) {
        found.push_back(item);
      }
    }
  }
  return found;
}

std::optional<YAML::Node> pick(const std::vector<YAML::Node>& resources, const std::string& name,
                               const std::string& path, std::string_view advice) {
  std::vector<std::string> names;
  for (const YAML::Node& each : resources) {
    if (names.emplace_back(text_at(each, {"metadata", "name"})) == name || resources.size() == 1) {
      return each;
    }
  }
  if (!names.empty()) {
    throw UsageError("{} has {}: {}", path, join(names, ", "), advice);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Settings> read_strimzi(const std::string& text, const std::string& path,
                                   const std::string& name, Diagnostics& diagnostics) {
  std::vector<Settings> parts;
  try {
    const std::vector<YAML::Node> documents = parse_yaml(text);
    const auto connector =
        pick(of_kind(documents, "KafkaConnector"), name, path, "choose one with --set name=NAME");
    const std::string cluster =
        connector ? text_at(*connector, {"metadata", "labels", "strimzi.io/cluster"}) : "";
    if (const auto worker = pick(of_kind(documents, "KafkaConnect"), cluster, path,
                                 "give a file with the one that runs the connector")) {
      parts.push_back(ResourceReader(*worker, path, diagnostics).read_worker());
    }
    if (connector) {
      parts.push_back(ResourceReader(*connector, path, diagnostics).read_connector());
    }
  } catch (const YAML::Exception& error) {
    // The library's own message may quote the text.
    throw UsageError(
        "{}:{}: this is not valid YAML, or not Strimzi's layout. Check the indents, the quotes and "
        "the commas",
        path, line_of(error));
  }
  if (parts.empty()) {
    throw UsageError(
        "{} has no KafkaConnector or KafkaConnect of Strimzi's, and no other YAML is read. Give "
        "properties, JSON, or a worker's variables as NAME=value lines",
        path);
  }
  return parts;
}

}  // namespace binwake::config
