#include "net/http/server.h"

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include <algorithm>
#include <cstring>

#include "base/binary_text.h"
#include "base/text.h"
#include "net/http/sockets.h"

namespace binwake::http {
namespace {

// A request that is still being received.
struct PendingRequest {
  Request request;
  // The rest of an oversized body is read and dropped, so that the client gets to read the error.
  size_t excess_bytes = 0;
};

Response too_large() {
  return Response::of_error(
      413, fmt::format("the body is over the limit of {} KiB", kBodyBytesMax >> 10));
}

MHD_Result collect_value(void* context, MHD_ValueKind kind, const char* name, const char* value) {
  Request& request = *static_cast<Request*>(context);
  const std::string text = value == nullptr ? "" : value;
  if (kind == MHD_HEADER_KIND) {
    request.headers[to_lower(name)] = text;
  } else {
    request.query.emplace(percent_decoded(name), percent_decoded(text));
  }
  return MHD_YES;
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool has_trusted_certificate(MHD_Connection* connection) {
  const MHD_ConnectionInfo* info =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
  unsigned faults = 0;
  return info != nullptr &&
         gnutls_certificate_verify_peers2(static_cast<gnutls_session_t>(info->tls_session),
                                          &faults) == 0 &&
         faults == 0;
}

}  // namespace

class Server::Port {
 public:
  Port(Server& server, const Listener& listener, const ListeningAddress& address)
      : server_(server), listener_(listener), is_loopback_(address.is_loopback()) {
    const Tls& tls = server.options_.tls;
    const auto text = [](const std::string& each) { return const_cast<char*>(each.c_str()); };
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(kIdleTimeout).count();
    std::vector<MHD_OptionItem> items = {
        {MHD_OPTION_LISTEN_SOCKET, address.open(), nullptr},
        // Connections that were shut down count until their threads have ended.
        {MHD_OPTION_CONNECTION_LIMIT, intptr_t{2} * kConnectionsMax, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kHeadBytesMax, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, seconds, nullptr},
    };
    const std::string versions = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
    if (listener.is_tls) {
      items.insert(items.end(), {{MHD_OPTION_HTTPS_MEM_KEY, 0, text(tls.identity)},
                                 {MHD_OPTION_HTTPS_MEM_CERT, 0, text(tls.identity)},
                                 {MHD_OPTION_HTTPS_KEY_PASSWORD, 0, text(tls.key_password)},
                                 {MHD_OPTION_HTTPS_PRIORITIES, 0, text(versions)}});
    }
    if (needs_certificate()) {
      items.push_back({MHD_OPTION_HTTPS_MEM_TRUST, 0, text(tls.client_authorities)});
    }
    items.push_back({MHD_OPTION_END, 0, nullptr});
    const unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                           MHD_USE_ITC | (listener.is_tls ? MHD_USE_TLS : 0);
    daemon_.reset(MHD_start_daemon(flags, 0, nullptr, nullptr, &Port::on_call, this,            //
                                   MHD_OPTION_UNESCAPE_CALLBACK, &Port::keep_escapes, nullptr,  //
                                   MHD_OPTION_NOTIFY_COMPLETED, &Port::on_end, this,            //
                                   MHD_OPTION_NOTIFY_CONNECTION, &Port::on_connection, this,    //
                                   MHD_OPTION_ARRAY, items.data(), MHD_OPTION_END));
    if (!daemon_) {
      throw UsageError(
          "cannot serve {}. Check that its keystore has a key and that key's certificate, and the "
          "key's password",
          listener.url());
    }
  }

 private:
  // A connector's name may hold a slash.
  static size_t keep_escapes(void* /*context*/, MHD_Connection* /*connection*/, char* text) {
    return std::strlen(text);
  }

  static void on_connection(void* self, MHD_Connection* connection, void** /*state*/,
                            MHD_ConnectionNotificationCode code) {
    ConnectionReaper& reaper = static_cast<Port*>(self)->reaper_;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      reaper.admit(socket_of(connection));
    } else {
      reaper.release(socket_of(connection));
    }
  }

  static void on_end(void* self, MHD_Connection* connection, void** state,
                     MHD_RequestTerminationCode /*code*/) {
    static_cast<Port*>(self)->reaper_.await_request(socket_of(connection));
    const std::unique_ptr<PendingRequest> ended(
        static_cast<PendingRequest*>(std::exchange(*state, nullptr)));
  }

  // Called for the headers, for each piece of the body, and once more at the end.
  static MHD_Result on_call(void* self, MHD_Connection* connection, const char* path,
                            const char* method, const char* /*version*/, const char* piece,
                            size_t* piece_size, void** state) {
    Port& port = *static_cast<Port*>(self);
    try {
      if (*state == nullptr) {
        *state = new PendingRequest{{.method = method, .path = path}};
        return port.take_head(connection, static_cast<PendingRequest*>(*state)->request);
      }
      PendingRequest& exchange = *static_cast<PendingRequest*>(*state);
      if (*piece_size > 0) {
        return take_piece(exchange, {piece, std::exchange(*piece_size, 0)});
      }
      Request& request = exchange.request;
      port.reaper_.begin_work(socket_of(connection));
      Response response = exchange.excess_bytes > 0
                              ? too_large()
                              : port.server_.router_.answer(request, port.listener_);
      port.reaper_.end_work(socket_of(connection));
      return port.send(connection, request, std::move(response));
    } catch (const std::exception&) {
      return MHD_NO;
    }
  }

  static MHD_Result take_piece(PendingRequest& exchange, std::string_view piece) {
    if (exchange.excess_bytes == 0 &&
        exchange.request.body.size() + piece.size() <= kBodyBytesMax) {
      exchange.request.body += piece;
    } else {
      exchange.excess_bytes += piece.size();
    }
    return exchange.excess_bytes <= kBodyBytesMax ? MHD_YES : MHD_NO;
  }

  [[nodiscard]] bool needs_certificate() const {
    return listener_.is_tls && !server_.options_.tls.client_authorities.empty();
  }

  MHD_Result take_head(MHD_Connection* connection, Request& request) const {
    MHD_get_connection_values(connection, MHD_HEADER_KIND, collect_value, &request);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, collect_value, &request);
    request.is_tls = listener_.is_tls;
    if (needs_certificate() && !has_trusted_certificate(connection)) {
      return send(
          connection, request,
          Response::of_error(403, "show a client certificate that the truststore vouches for"));
    }
    const RequestFilter& filter = server_.filter_;
    request.is_authenticated = filter.has_login(request);
    if (std::optional<Response> refusal =
            filter.intercept(request, server_.router_.is_public(request), is_loopback_)) {
      return send(connection, request, std::move(*refusal));
    }
    if (parse_number<uint64_t>(request.header("content-length")) > kBodyBytesMax) {
      return send(connection, request, too_large());
    }
    return MHD_YES;
  }

  MHD_Result send(MHD_Connection* connection, const Request& request, Response response) const {
    server_.log_.debug("{} {} {}", request.method, request.path, response.status);
    server_.filter_.add_headers(request, response);
    const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> made(
        MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                        MHD_RESPMEM_MUST_COPY),
        MHD_destroy_response);
    if (!made) {
      return MHD_NO;
    }
    for (const auto& [name, value] : response.headers) {
      // libmicrohttpd refuses a value that has a line break.
      MHD_add_response_header(made.get(), name.c_str(), value.c_str());
    }
    return MHD_queue_response(connection, response.status, made.get());
  }

  Server& server_;
  const Listener& listener_;
  bool is_loopback_;
  ConnectionReaper reaper_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_{nullptr, MHD_stop_daemon};
};

Server::Server(Options options, const Router& router, Log& log)
    : options_(std::move(options)), filter_(options_.access), router_(router), log_(log) {
  const Access& access = options_.access;
  const std::vector<ListeningAddress> addresses(options_.listeners.begin(),
                                                options_.listeners.end());
  for (size_t i = 0; i < addresses.size(); ++i) {
    const Listener& listener = options_.listeners[i];
    const bool has_certificates = listener.is_tls && !options_.tls.client_authorities.empty();
    if (addresses[i].is_loopback() || has_certificates) {
      continue;
    }
    if (!access.has_login() && !access.is_open) {
      throw UsageError(
          "{} can be reached from other machines, and has no login. {}", listener.url(),
          UserMessage("Set rest.auth.password.USER or rest.auth.token, or listen at 127.0.0.1. If "
                      "the network itself keeps others out, set rest.auth.required=false")
              .for_pipeline("Listen at 127.0.0.1. If the network itself keeps others out, add "
                            "--listen-without-login"));
    }
    if (access.has_login() && !listener.is_tls) {
      log_.warn("logins reach {} in the clear. An https listener prevents that", listener.url());
    }
  }
  for (size_t i = 0; i < addresses.size(); ++i) {
    ports_.emplace_back(*this, options_.listeners[i], addresses[i]);
    log_.info("listening at {}", options_.listeners[i].url());
  }
}

Server::~Server() = default;

std::string_view library_version() {
  return MHD_get_version();
}

}  // namespace binwake::http
