#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <gnutls/gnutls.h>
#include <openssl/crypto.h>
#include <pcre2.h>
#include <zstd.h>

#include "app/cli/command_line.h"
#include "base/version.h"
#include "net/http/client.h"
#include "net/http/server.h"
#include "net/kafka/client.h"
#include "net/mysql/connection.h"
#include "state/sqlite.h"

namespace binwake::cli {
namespace {

std::string loaded_pcre2_version() {
  std::string with_date(static_cast<size_t>(pcre2_config(PCRE2_CONFIG_VERSION, nullptr)), '\0');
  pcre2_config(PCRE2_CONFIG_VERSION, with_date.data());
  return with_date.substr(0, with_date.find(' '));
}

}  // namespace

std::string write_version_report() {
  std::string report;
  const auto add = [&](std::string_view name, std::string_view value) {
    report += fmt::format("{} {}\n", name, value);
  };
  add("binwake", version());
  add("commit", source_commit());
  add("librdkafka", kafka::library_version());
  add("libmariadb", mysql::library_version());
  add("SQLite", state::library_version());
  add("OpenSSL", OpenSSL_version(OPENSSL_VERSION_STRING));
  add("GnuTLS", gnutls_check_version(nullptr));
  add("libcurl", http::http_library_version());
  add("libmicrohttpd", http::library_version());
  add("PCRE2", loaded_pcre2_version());
  add("zstd", ZSTD_versionString());
  add("built with", BINWAKE_BUILT_WITH);
  return report;
}

}  // namespace binwake::cli
