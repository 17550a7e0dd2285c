#include "net/http/client.h"

#include <curl/curl.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <climits>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/noncopyable.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/url.h"

namespace binwake::http {
namespace {

// OAuth's and AWS's codes are single words. The rest of a reply may repeat what was sent.
std::string error_code_in(const std::string& reply) {
  static const Pattern code(R"re((?s).*?(?:"error"\s*:\s*"|<Code>)(\w{1,60})["<].*)re");
  const auto found = code.groups(reply);
  return found ? " (" + found->at(0) + ')' : "";
}

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    out += c == '~' ? "~" : percent_encoded({&c, 1});
  }
  return out;
}

HttpUrl url_of(const HttpOptions& options, const HttpRequest& request) {
  std::optional<HttpUrl> url = HttpUrl::parse(request.url);
  if (!url) {
    throw Error("the address of {} is no http or https URL. Correct it", options.service);
  }
  return std::move(*url);
}

void check_multi(CURLMcode code) {
  if (code != CURLM_OK) {
    throw Error("libcurl failed: {}. Check the limits on memory and open files",
                curl_multi_strerror(code));
  }
}

HttpFailure failure_of(CURLcode code) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return HttpFailure::kUntrustedCertificate;
    case CURLE_SSL_CONNECT_ERROR:
      return HttpFailure::kTlsHandshake;
    case CURLE_WRITE_ERROR:
      return HttpFailure::kReplyTooLarge;
    default:
      return HttpFailure::kNoAnswer;
  }
}

// One request and its reply, on a connection that `multi` owns. Destroying an unfinished transfer
// closes that connection.
class Transfer : NonCopyable {
 public:
  Transfer(CURLM* multi, const HttpOptions& options, const HttpRequest& request)
      : multi_(multi), read_timeout_(request.timeouts.read) {
    set_connection_options(request.timeouts);
    set_tls_options(options);
    set_request(options.service, request);
    set(CURLOPT_PREREQFUNCTION, &on_connected);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
    check_multi(curl_multi_add_handle(multi_, easy_.get()));
  }
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  CURLcode run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_); });
    while (!stop.stop_requested()) {
      int count = 0;
      check_multi(curl_multi_perform(multi_, &count));
      if (const CURLMsg* done = curl_multi_info_read(multi_, &count)) {
        return done->data.result;
      }
      if (!wait_for_server()) {
        return CURLE_OPERATION_TIMEDOUT;
      }
    }
    throw Stopped();
  }

  HttpReply take_reply() {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    return {static_cast<int>(status), std::move(body_)};
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK) {
      throw Error("libcurl refuses its option {}: {}. Use a libcurl that is built with OpenSSL",
                  curl_easy_option_by_id(option)->name, curl_easy_strerror(code));
    }
  }

  void set_connection_options(const HttpTimeouts& timeouts) {
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    // An empty proxy overrides http_proxy and its like.
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(timeouts.connect.count()));
    // A retry must find a server that has moved.
    set(CURLOPT_DNS_CACHE_TIMEOUT, 0L);
    // Otherwise a stop or a timeout would wait for a name lookup to end.
    set(CURLOPT_QUICK_EXIT, 1L);
  }

  void set_tls_options(const HttpOptions& options) {
    // libcurl's built-in paths would add to a trust store, and would ignore SSL_CERT_FILE.
    const char* const none = nullptr;
    set(CURLOPT_CAPATH, none);
    if (options.authorities.empty()) {
      set(CURLOPT_CAINFO, none);
      set(CURLOPT_SSL_CTX_FUNCTION, &trust_system_authorities);
    } else {
      set(CURLOPT_CAINFO, options.authorities.c_str());
    }
    // Each new connection reads the authorities again, so they can be replaced.
    set(CURLOPT_CA_CACHE_TIMEOUT, 0L);
    set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NO_PARTIALCHAIN});
    if (!options.identity.empty()) {
      set(CURLOPT_SSLCERT, options.identity.c_str());
    }
  }

  void set_request(const std::string& service, const HttpRequest& request) {
    set(CURLOPT_URL, request.url.c_str());
    // A subject or a connector may be named "..".
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_USERAGENT, "binwake");
    if (request.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    // Sends a large body without waiting for "100 Continue".
    add_header("Expect:");
    for (const auto& [name, value] : request.headers) {
      if (value.find_first_of("\r\n") != std::string::npos) {
        throw Error("the {} header for {} has a line break. Remove it", name, service);
      }
      add_header(name + ": " + value);
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void add_header(const std::string& line) {
    curl_slist* const list = curl_slist_append(headers_.get(), line.c_str());
    if (list == nullptr) {
      throw std::bad_alloc();
    }
    if (!headers_) {
      headers_.reset(list);
    }
  }

  // False once the read timeout has passed. libcurl's own limit on a slow transfer counts whole
  // seconds, over an average.
  bool wait_for_server() {
    const Millis left =
        read_deadline_ ? std::chrono::ceil<Millis>(*read_deadline_ - Clock().now()) : read_timeout_;
    int ready_sockets = 0;
    check_multi(curl_multi_poll(multi_, nullptr, 0,
                                static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX)),
                                &ready_sockets));
    if (read_deadline_ && ready_sockets > 0) {
      restart_read_timeout();
    }
    return ready_sockets > 0 || left.count() > 0;
  }

  void restart_read_timeout() { read_deadline_ = Clock().now() + read_timeout_; }

  static CURLcode trust_system_authorities(CURL* /*easy*/, void* context, void* /*data*/) {
    return SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(context)) == 1
               ? CURLE_OK
               : CURLE_SSL_CACERT_BADFILE;
  }

  static int on_connected(void* self, char* /*server_ip*/, char* /*local_ip*/, int /*server_port*/,
                          int /*local_port*/) {
    static_cast<Transfer*>(self)->restart_read_timeout();
    return CURL_PREREQFUNC_OK;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, void* self) noexcept {
    std::string& body = static_cast<Transfer*>(self)->body_;
    return body.append(data, size).size() <= kHttpReplyBytesMax ? size : CURL_WRITEFUNC_ERROR;
  }

  CURLM* multi_;
  Millis read_timeout_;
  // Absent until there is a connection.
  std::optional<Instant> read_deadline_;
  std::string body_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

void HttpClient::CloseConnections::operator()(void* multi) const {
  curl_multi_cleanup(multi);
}

HttpReply HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::string origin = url_of(options_, request).origin;
  if (!multi_) {
    multi_.reset(curl_multi_init());
  }
  Transfer transfer(multi_.get(), options_, request);
  const CURLcode code = transfer.run(stop);
  if (code == CURLE_OK) {
    return transfer.take_reply();
  }
  const HttpFailure failure = failure_of(code);
  if (failure == HttpFailure::kUntrustedCertificate) {
    throw HttpError(failure, fmt::format("the certificate of {} at {} is not trusted. Name its "
                                         "authority in a trust store, or in SSL_CERT_FILE",
                                         options_.service, origin));
  }
  throw HttpError(failure, fmt::format("{} at {} gave no usable answer. Check that it is up",
                                       options_.service, origin));
}

std::string fetch(const HttpOptions& options, const HttpRequest& request,
                  const std::stop_token& stop) {
  HttpReply reply;
  try {
    reply = HttpClient(options).send(request, stop);
  } catch (const HttpError& error) {
    if (error.failure() == HttpFailure::kUntrustedCertificate) {
      throw;
    }
    throw TransientError("{}", error.message());
  }
  const std::string origin = url_of(options, request).origin;
  if (reply.status >= 500 || reply.status == 429) {
    throw TransientError("{} at {} gave no usable answer. Check that it is up", options.service,
                         origin);
  }
  if (reply.status / 100 != 2) {
    throw Error("{} at {} refused with status {}{}. Check the credentials", options.service, origin,
                reply.status, error_code_in(reply.body));
  }
  return std::move(reply.body);
}

HttpRequest form_post(std::string url, const Fields& form) {
  return {.method = "POST",
          .url = std::move(url),
          .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
          .body = query_string(form)};
}

std::string basic_authorization(std::string_view login) {
  Buffer text;
  append_base64(text, login);
  return "Basic " + text.str();
}

std::string query_string(const Fields& fields) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) {
    pairs.push_back(escaped(name) + '=' + escaped(value));
  }
  return join(pairs, "&");
}

std::string base64_url(std::string_view bytes) {
  Buffer text;
  append_base64_url(text, bytes);
  return std::string(text.view().substr(0, text.view().find('=')));
}

std::string_view http_library_version() {
  return curl_version_info(CURLVERSION_NOW)->version;
}

}  // namespace binwake::http
