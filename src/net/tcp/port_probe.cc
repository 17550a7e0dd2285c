#include "net/tcp/port_probe.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <thread>

#include "base/clock.h"

namespace binwake::tcp {
namespace {

using namespace std::string_view_literals;

constexpr Millis kGreetingTime{300};
constexpr Millis kAnswerTime{10'000};

// Kafka's ApiVersions request, with the correlation id "wake". Its client id is a blank line, which
// ends an HTTP request. PostgreSQL takes it for the start of an unknown protocol, and TLS for a bad
// record. Each of them answers in its own way.
constexpr std::string_view kRequest = "\0\0\0\x0E\0\x12\0\0wake\0\x04\r\n\r\n"sv;
constexpr size_t kTellingBytes = 8;

Service classify(std::string_view answer) {
  constexpr size_t kHeaderBytes = 4;
  if (answer.size() <= kHeaderBytes) {
    return Service::kUnknown;
  }
  // MySQL's first packet is short and has the number 0. It is a greeting or an error.
  const bool is_packet = answer.substr(2, 2) == "\0\0"sv;
  const std::string_view body = answer.substr(kHeaderBytes);
  if (is_packet && (body[0] == '\x0A' || body[0] == '\xFF')) {
    return Service::kMySql;
  }
  if (is_packet && body[0] == '\x0B') {
    return Service::kMySqlX;
  }
  if (body.starts_with("wake")) {
    return Service::kKafka;
  }
  if (answer.starts_with("E\0\0"sv)) {
    return Service::kPostgres;
  }
  if (answer.starts_with("HTTP/") || answer.starts_with('<')) {
    return Service::kHttp;
  }
  return answer.starts_with("\x15\x03") ? Service::kTls : Service::kOther;
}

// One connection of a probe.
class ProbeSocket : NonCopyable {
 public:
  ProbeSocket(const addrinfo& address, std::stop_token cancel)
      : descriptor_(socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
        cancel_(std::move(cancel)) {}
  ~ProbeSocket() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  // Returns 0 or an errno value.
  [[nodiscard]] int open(const addrinfo& address) const {
    if (descriptor_ < 0) {
      return EAFNOSUPPORT;
    }
    if (connect(descriptor_, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
      return errno;
    }
    int error = ETIMEDOUT;
    if (socklen_t size = sizeof(error); wait_for(POLLOUT, kAnswerTime)) {
      getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    }
    return error;
  }

  [[nodiscard]] std::string ask() const {
    if (!wait_for(POLLIN, kGreetingTime)) {
      send(descriptor_, kRequest.data(), kRequest.size(), MSG_NOSIGNAL);
    }
    std::string answer;
    std::array<char, 512> bytes{};
    while (answer.size() < kTellingBytes && wait_for(POLLIN, kAnswerTime)) {
      const ssize_t size = recv(descriptor_, bytes.data(), bytes.size(), 0);
      if (size <= 0) {
        break;
      }
      answer.append(bytes.data(), static_cast<size_t>(size));
    }
    return answer;
  }

 private:
  [[nodiscard]] bool wait_for(int16_t events, Millis limit) const {
    constexpr Millis kSlice{50};
    pollfd request{.fd = descriptor_, .events = events};
    for (Millis waited{0}; waited < limit && !cancel_.stop_requested(); waited += kSlice) {
      if (poll(&request, 1, static_cast<int>(kSlice.count())) > 0) {
        return true;
      }
    }
    return false;
  }

  int descriptor_;
  std::stop_token cancel_;
};

Service identify(const std::string& host, uint16_t port, const std::stop_token& cancel) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
      code != 0) {
    return code == EAI_NONAME ? Service::kNoHost : Service::kUnknown;
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  bool was_refused = false;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const ProbeSocket connection(*address, cancel);
    const int error = connection.open(*address);
    if (error == 0) {
      return classify(connection.ask());
    }
    was_refused = was_refused || error == ECONNREFUSED;
  }
  return was_refused ? Service::kNoListener : Service::kUnknown;
}

}  // namespace

std::string_view describe(Service service) {
  switch (service) {
    case Service::kNoHost:
      return "there is no host of that name";
    case Service::kNoListener:
      return "nothing listens at that port";
    case Service::kMySql:
      return "that port answers as MySQL";
    case Service::kMySqlX:
      return "that port answers in MySQL's X Protocol";
    case Service::kKafka:
      return "that port answers as Kafka";
    case Service::kPostgres:
      return "that port answers as PostgreSQL";
    case Service::kHttp:
      return "that port answers as an HTTP server";
    case Service::kTls:
      return "that port expects TLS from the first byte";
    case Service::kOther:
      return "that port answers in another protocol";
    case Service::kUnknown:
      break;
  }
  return "that port does not answer";
}

PortProbe::PortProbe(const std::string& host, uint16_t port) {
  std::packaged_task<Service()> task(
      [host, port, cancel = cancel_.get_token()] { return identify(host, port, cancel); });
  result_ = task.get_future();
  std::thread(std::move(task)).detach();
}

std::optional<Service> PortProbe::result() const {
  const bool is_ready = result_.wait_for(Millis(0)) == std::future_status::ready;
  return is_ready ? std::optional(result_.get()) : std::nullopt;
}

}  // namespace binwake::tcp
