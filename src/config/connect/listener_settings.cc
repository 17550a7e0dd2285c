#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr uint16_t kConnectPort = 8083;

std::optional<http::Listener> parse_listener(std::string_view text) {
  static const Pattern layout(R"((https?)://(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})/?)");
  const auto parts = layout.groups(text);
  const uint16_t port = parts ? parse_number<uint16_t>(parts->at(3)).value_or(0) : 0;
  if (port == 0) {
    return std::nullopt;
  }
  return http::Listener{parts->at(1) + parts->at(2), port, to_lower(parts->at(0)) == "https"};
}

std::vector<http::Listener> read_listeners(Reader& reader, const std::string& key) {
  std::vector<http::Listener> listeners;
  for (const std::string& each : reader.list(key)) {
    if (const auto listener = parse_listener(each)) {
      listeners.push_back(*listener);
    } else {
      reader.error(key, "has to list addresses such as http://127.0.0.1:8083, with commas");
    }
  }
  return listeners;
}

std::string own_host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

http::Tls read_tls(Reader& reader) {
  // As in Connect, any key under `listeners.https.` disables all top-level `ssl.` keys.
  const std::string prefix =
      reader.keys_under("listeners.https.").empty() ? "ssl." : "listeners.https.ssl.";
  OpenFiles files;
  const auto pem_at = [](const std::string& path) {
    return path.empty() ? "" : read_text_file(path);
  };
  http::Tls tls;
  reader.required(prefix + "keystore.location", "the https listener's key and certificate");
  tls.identity = pem_at(reader.identity_store(
      prefix + "keystore.location", prefix + "keystore.password", prefix + "key.password", files));
  tls.key_password = reader.text(prefix + "key.password", "");
  if (reader.choice<bool>(prefix + "client.auth",
                          {{"none", false}, {"requested", false}, {"required", true}})) {
    reader.required(prefix + "truststore.location", "the authorities of the clients' certificates");
    tls.client_authorities = pem_at(
        reader.trust_store(prefix + "truststore.location", prefix + "truststore.password", files));
  }
  return tls;
}

http::Access read_access(Reader& reader) {
  const std::string users = "rest.auth.password.";
  http::Access access;
  for (const std::string& user : reader.keys_under(users)) {
    access.passwords[user] = reader.required(users + user, "that user's password");
  }
  if (reader.raw("rest.auth.token")) {
    access.token = reader.required("rest.auth.token", "a long random text, or remove it");
  }
  access.is_open = !reader.flag("rest.auth.required", true);
  access.origins = reader.list("access.control.allow.origin");
  if (std::ranges::count(access.origins, "*") > 0 && !access.has_login()) {
    reader.error("access.control.allow.origin",
                 "is *, so any page in a browser could manage the connectors. List the origins, or "
                 "set a login");
  }
  if (reader.text("rest.extension.classes") && !access.has_login() && !access.is_open) {
    reader.error(
        "rest.extension.classes",
        "names Java classes, which may be what guards the API. Set rest.auth.password.USER "
        "or rest.auth.token in their place, or remove it");
  }
  access.host_names = {own_host_name(), reader.text("rest.advertised.host.name", "")};
  // A typo in one of these keys could leave the API unprotected.
  for (const std::string& name : reader.keys_under("rest.auth.")) {
    if (!reader.read_keys().contains("rest.auth." + name)) {
      reader.error("rest.auth." + name,
                   "is unknown. There are rest.auth.password.USER, rest.auth.token and "
                   "rest.auth.required");
    }
  }
  return access;
}

http::Options options_for(Reader& reader, std::vector<http::Listener> listeners) {
  http::Options options{.listeners = std::move(listeners), .access = read_access(reader)};
  if (std::ranges::any_of(options.listeners, &http::Listener::is_tls)) {
    options.tls = read_tls(reader);
  }
  for (const http::Listener& listener : options.listeners) {
    options.access.host_names.push_back(listener.host);
  }
  return options;
}

}  // namespace

http::Options read_listener_settings(Reader& reader) {
  std::vector<http::Listener> listeners = read_listeners(reader, "listeners");
  const http::Listener of_old_keys{
      reader.text("rest.host.name", kLoopback),
      static_cast<uint16_t>(reader.number("rest.port", kConnectPort, 1, UINT16_MAX))};
  if (listeners.empty()) {
    listeners = {of_old_keys};
  }
  if (reader.raw("admin.listeners")) {
    for (http::Listener& listener : listeners) {
      listener.serves_admin = false;
    }
    for (http::Listener& listener : read_listeners(reader, "admin.listeners")) {
      listener.serves_rest = false;
      listeners.push_back(listener);
    }
  }
  return options_for(reader, std::move(listeners));
}

http::Options read_listener_settings(Reader& reader, std::string_view address) {
  std::string url(address);
  if (url.find("://") == std::string::npos) {
    url =
        parse_number<uint32_t>(url) ? fmt::format("http://{}:{}", kLoopback, url) : "http://" + url;
  }
  const std::optional<http::Listener> listener = parse_listener(url);
  if (!listener) {
    throw UsageError("--listen takes a port, HOST:PORT, or a URL such as https://0.0.0.0:9404");
  }
  return options_for(reader, {*listener});
}

std::string read_worker_id(Reader& reader, const http::Listener& first) {
  http::Listener shown = first;
  const bool is_named = (reader.text("listeners") || reader.text("rest.host.name")) &&
                        !first.host.empty() && first.host != "0.0.0.0" && first.host != "::";
  shown.host = reader.text("rest.advertised.host.name", is_named ? first.host : own_host_name());
  shown.port =
      static_cast<uint16_t>(reader.number("rest.advertised.port", first.port, 1, UINT16_MAX));
  return shown.authority();
}

}  // namespace binwake::config
