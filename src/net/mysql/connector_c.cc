#include "net/mysql/connector_c.h"

#include <errmsg.h>
#include <mysql.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstddef>

#include "base/error.h"

namespace binwake::mysql {
namespace {

// Given no CA, Connector/C loads all of the system's for each login. That takes most of the login's
// time, and 1.6 MiB for the life of the connection. Release 3.3 verifies the server as soon as it
// is given any CA file or folder, so an empty one is no way out.
thread_local bool skips_system_trust = false;

// Connector/C 3.4 checks either nothing or all of a certificate, and no name for a loopback
// address. So there the check is ours, through a callback. One binary may meet either release, and
// 3.3's headers have none of these three names.
constexpr auto kVerificationCallbackOption =
    static_cast<mysql_option>(MARIADB_OPT_STATUS_CALLBACK + 3);
// NET::tls_verify_status.
constexpr size_t kVerifyStatusOffset = offsetof(NET, compress) - 1;
// The start of MARIADB_TLS.
struct TlsSession {
  void* data;
  void* socket;
  SSL* ssl;
};

// Why the certificate is unacceptable, or null.
const char* certificate_error(SSL* ssl, SslMode mode, const char* host) {
  if (mode < SslMode::kVerifyCa) {
    return nullptr;
  }
  X509* certificate = SSL_get0_peer_certificate(ssl);
  if (certificate == nullptr) {
    return "the server has shown no certificate";
  }
  if (const long result = SSL_get_verify_result(ssl); result != X509_V_OK) {
    return X509_verify_cert_error_string(result);
  }
  const bool has_name = X509_check_host(certificate, host, 0, 0, nullptr) == 1 ||
                        X509_check_ip_asc(certificate, host, 0) == 1;
  return has_name || mode == SslMode::kVerifyCa ? nullptr : "the certificate is for another host";
}

template <SslMode Mode>
int check_certificate(TlsSession* session, unsigned /*library_checks*/) {
  auto* handle = static_cast<MYSQL*>(SSL_get_app_data(session->ssl));
  const char* fault = certificate_error(session->ssl, Mode, handle->host);
  // The handshake has left the library's own verdict in these.
  NET& net = handle->net;
  reinterpret_cast<unsigned char*>(&net)[kVerifyStatusOffset] = fault == nullptr ? 0 : UINT8_MAX;
  net.last_errno = fault == nullptr ? 0 : CR_SSL_CONNECTION_ERROR;
  const std::string_view text = fault == nullptr ? "" : fault;
  net.last_error[text.copy(net.last_error, sizeof(net.last_error) - 1)] = '\0';
  return fault == nullptr ? 0 : 1;
}

int take_any_certificate(TlsSession* /*session*/, unsigned /*library_checks*/) {
  return 0;
}

bool uses_openssl() {
  const char* library = nullptr;
  mariadb_get_infov(nullptr, MARIADB_TLS_LIBRARY, static_cast<void*>(&library));
  return library != nullptr && std::string_view(library).starts_with("OpenSSL");
}

bool has_verification_callback() {
  MYSQL* probe = mysql_init(nullptr);
  const bool has_it = mysql_optionsv(probe, kVerificationCallbackOption, nullptr) == 0;
  mysql_close(probe);
  return has_it;
}

void set_flag(MYSQL* handle, mysql_option option, bool is_on) {
  const auto value = static_cast<my_bool>(is_on);
  mysql_optionsv(handle, option, &value);
}

void set_text(MYSQL* handle, mysql_option option, const std::string& text) {
  if (!text.empty()) {
    mysql_optionsv(handle, option, text.c_str());
  }
}

void require_tls(MYSQL* handle, const Endpoint& endpoint) {
  using enum SslMode;
  static const bool has_callback = has_verification_callback();
  const SslMode mode = endpoint.ssl_mode;
  skips_system_trust = mode < kVerifyCa;
  set_flag(handle, MYSQL_OPT_SSL_ENFORCE, true);
  set_text(handle, MYSQL_OPT_SSL_CERT, endpoint.ssl_certificate);
  set_text(handle, MYSQL_OPT_SSL_KEY, endpoint.ssl_key);
  set_text(handle, MARIADB_OPT_TLS_PASSPHRASE, endpoint.ssl_key_password);
  if (mode >= kVerifyCa) {
    set_text(handle, MYSQL_OPT_SSL_CA, endpoint.ssl_authorities);
    set_text(handle, MYSQL_OPT_SSL_CAPATH,
             endpoint.ssl_authorities.empty() ? "/etc/ssl/certs" : "");
  }
  // Either this flag or a fingerprint stops the login to a server with no TLS.
  set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, has_callback || mode == kVerifyIdentity);
  if (!has_callback) {
    // An empty one matches any certificate.
    mysql_optionsv(handle, MARIADB_OPT_TLS_PEER_FP, "");
  } else if (uses_openssl()) {
    const auto chain =
        mode == kVerifyCa ? check_certificate<kVerifyCa> : check_certificate<kRequired>;
    mysql_optionsv(handle, kVerificationCallbackOption,
                   mode == kVerifyIdentity ? check_certificate<kVerifyIdentity> : chain);
  } else if (mode < kVerifyCa) {
    // The other modes keep the library's whole check.
    mysql_optionsv(handle, kVerificationCallbackOption, take_any_certificate);
  }
}

}  // namespace

bool connect_handle(MYSQL* handle, const Endpoint& endpoint, bool with_tls) {
  if (with_tls) {
    require_tls(handle, endpoint);
  } else {
    set_flag(handle, MYSQL_OPT_SSL_ENFORCE, false);
    set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, false);
  }
  return mysql_real_connect(handle, endpoint.host.c_str(), endpoint.user.c_str(),
                            endpoint.password.c_str(), nullptr, endpoint.port, nullptr,
                            0) != nullptr;
}

bool send_raw_command(MYSQL* handle, uint8_t command, std::string_view arguments) {
  return handle->methods->db_command(handle, static_cast<enum_server_command>(command),
                                     arguments.data(), arguments.size(), 1, nullptr) == 0;
}

const char* last_packet(const MYSQL* handle) {
  return reinterpret_cast<const char*>(handle->net.read_pos);
}

uint32_t statement_id(const MYSQL_STMT* statement) {
  return static_cast<uint32_t>(statement->stmt_id);
}

}  // namespace binwake::mysql

// Interposes OpenSSL's function; see skips_system_trust. Other threads get OpenSSL's behaviour.
extern "C" int SSL_CTX_set_default_verify_paths(SSL_CTX* ctx) {
  return binwake::mysql::skips_system_trust
             ? 1
             : X509_STORE_set_default_paths(SSL_CTX_get_cert_store(ctx));
}
