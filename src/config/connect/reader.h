#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/pattern.h"
#include "config/key_store.h"
#include "config/settings.h"
#include "model/endpoint.h"
#include "model/kafka_options.h"

namespace binwake::config {

// The prefixes under which a client's setting may stand. The last prefix wins.
using Prefixes = std::vector<std::string>;

// Limits on the files and config providers that a config from the REST API may use.
struct Sandbox {
  // Keys from the worker's file, to which no limit applies.
  std::set<std::string> trusted_keys;
  // The folders of the files that keys may name. Config providers have separate allowlists.
  std::vector<std::string> folders;
  // The aliases of the config providers whose values are not secret.
  std::vector<std::string> public_providers;
};

// Compares paths lexically, so a symlink inside a folder counts as inside.
bool is_within(const std::filesystem::path& path, const std::vector<std::string>& folders);
// False for a path that could defeat `is_within`: ".." after a symlink leaves the folder, and a NUL
// byte ends the path early.
bool is_plain_path(const std::filesystem::path& path);

// A connection that a config describes: to MySQL, Kafka, a schema registry or a token endpoint. The
// code that reads a client's settings adds its Connection to the Reader, so that SecretPolicy can
// tell which credentials go to which servers.
struct Connection {
  // The keys that name the servers. Errors are reported on the first.
  std::vector<std::string> address_keys;
  // Each is `host:port` in lower case, followed by the path if it is a URL.
  std::vector<std::string> servers;
  // MySQL's modes, from weakest to strongest, also describe the other clients' TLS.
  SslMode tls = SslMode::kDisabled;
  // The trust store's path or inline certificates, as written. Empty for the system's store.
  std::string authorities;
  // Kafka's SASL mechanism.
  std::string mechanism;
  // The settings that make up the login, with placeholders unresolved.
  std::map<std::string, std::string> credentials;
  // The credentials that refer to something on the worker's machine: a key store, a token file or
  // the AWS identity.
  std::set<std::string> local_credentials;
};

// The path in a `file:` URL, or else the text itself.
std::string path_of_location(std::string_view location);
// `url` in the form of Connection::servers. The URL must hold no login.
std::string server_of_url(const std::string& url);
// A certificate is always verified for https, with its host name.
SslMode tls_of_url(const std::string& url);

// Typed accessor for settings. A bad value is recorded in the Diagnostics and reads as the default,
// so that one pass finds every problem. The reader remembers which keys were read, so that
// `check_unread_keys` can report the others.
class Reader {
 public:
  Reader(const Settings& settings, Diagnostics& diagnostics)
      : settings_(settings), diagnostics_(diagnostics) {}

  void set_sandbox(Sandbox sandbox) { sandbox_ = std::move(sandbox); }
  // Call before opening a file that `key` names. Reports an error if the sandbox forbids the path.
  bool may_open(const std::string& key, const std::string& path);

  // Passed to every Kafka client that these settings describe.
  void set_worker_hooks(kafka::WorkerHooks hooks) { worker_hooks_ = std::move(hooks); }
  [[nodiscard]] const kafka::WorkerHooks& worker_hooks() const { return worker_hooks_; }

  // Trimmed. An empty value counts as unset.
  std::optional<std::string> text(const std::string& key);
  std::string text(const std::string& key, std::string_view fallback);
  // The items between commas.
  std::vector<std::string> list(const std::string& key);
  // Not trimmed, and may be empty.
  std::optional<std::string> raw(const std::string& key);
  // As written, with its placeholders. Empty for a key that is not set.
  [[nodiscard]] std::string unresolved(const std::string& key) const;
  std::string required(const std::string& key, std::string_view meaning);
  bool flag(const std::string& key, bool fallback);
  int64_t number(const std::string& key, int64_t fallback, int64_t min, int64_t max = INT32_MAX);
  Millis millis(const std::string& key, Millis fallback, int64_t min = 0);
  std::vector<Pattern> patterns(const std::string& key, bool ignore_case = true);

  // Both open the store that `key` names, as `open_key_store` does. Empty if `key` is not set. An
  // identity has a private key and its chain, and the key's password defaults to the store's.
  std::string trust_store(const std::string& key, const std::string& password_key,
                          OpenFiles& files);
  std::string identity_store(const std::string& key, const std::string& password_key,
                             const std::string& key_password_key, OpenFiles& files);

  // The first choice is the default. The `java_only` values need a user's Java class, and get an
  // error that says so.
  template <typename T>
  T choice(const std::string& key, std::initializer_list<std::pair<std::string_view, T>> choices,
           std::initializer_list<std::string_view> java_only = {}) {
    std::vector<std::string> names;
    for (const auto& each : choices) {
      names.emplace_back(each.first);
    }
    return choices.begin()[choose(key, names, java_only)].second;
  }

  // `name` with the last of `prefixes` under which it is set. If it is unset, with the last prefix.
  std::string effective_key(const Prefixes& prefixes, const std::string& name);
  // The rest of each key that starts with `prefix`.
  [[nodiscard]] std::vector<std::string> keys_under(const std::string& prefix) const;

  // The key as the config spells it, for a message.
  [[nodiscard]] std::string written_as(const std::string& key) const;

  // How many values have been read through config providers so far.
  [[nodiscard]] size_t provided_values() const { return provided_values_; }
  // Runs a function on a new reader of the same settings, which queries the providers again. A
  // Rereader may outlive this reader. It throws TransientError if the new read finds an error.
  using Rereader = std::function<void(const std::function<void(Reader&)>&)>;
  [[nodiscard]] Rereader rereader() const;

  // Adds `key` to the connection's credentials, if it is set.
  void add_credential(Connection& connection, const std::string& key) const;
  // The same for a key that refers to a credential on this machine, such as a key store's path.
  void add_local_credential(Connection& connection, const std::string& key) const;
  void add_connection(Connection connection) { connections_.push_back(std::move(connection)); }
  [[nodiscard]] const std::vector<Connection>& connections() const { return connections_; }

  // The message is the key's location and name, then `problem`.
  void error(const std::string& key, std::string_view problem);
  void warn(const std::string& key, std::string_view problem);

  // For a key that the reader's caller knows, whether or not it is set.
  void mark_read(const std::string& key) { read_keys_.insert(key); }
  [[nodiscard]] const std::set<std::string>& read_keys() const { return read_keys_; }

 private:
  [[nodiscard]] bool is_sandboxed(const std::string& key) const {
    return sandbox_ && !sandbox_->trusted_keys.contains(key);
  }
  std::string open_store(const std::string& key, const StorePasswords& passwords, OpenFiles& files);
  size_t choose(const std::string& key, const std::vector<std::string>& names,
                std::initializer_list<std::string_view> java_only);
  [[nodiscard]] std::string describe(const std::string& key, std::string_view problem) const;

  const Settings& settings_;
  Diagnostics& diagnostics_;
  std::optional<Sandbox> sandbox_;
  kafka::WorkerHooks worker_hooks_;
  std::set<std::string> read_keys_;
  std::set<std::string> failed_keys_;
  size_t provided_values_ = 0;
  // Each key's values from config providers, which no message may quote.
  std::map<std::string, std::vector<std::string>> provided_;
  std::vector<Connection> connections_;
};

}  // namespace binwake::config
