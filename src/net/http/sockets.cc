#include "net/http/sockets.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "model/http_options.h"

namespace binwake::http {

ListeningAddress::ListeningAddress(const Listener& listener) : url_(listener.url()) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = getaddrinfo(listener.host.empty() ? "0.0.0.0" : listener.host.c_str(),
                               std::to_string(listener.port).c_str(), &hints, &found);
  if (code != 0) {
    throw UsageError("cannot listen at {}: {}. Give a name or an address of this machine", url_,
                     gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  // As in Java, a name's IPv4 address counts first.
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) {
    chosen = chosen->ai_next;
  }
  chosen = chosen != nullptr ? chosen : found;
  size_ = chosen->ai_addrlen;
  std::memcpy(&address_, chosen->ai_addr, size_);
}

bool ListeningAddress::is_loopback() const {
  if (address_.ss_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address_).sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in&>(address_).sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

int ListeningAddress::open() const {
  const int descriptor = socket(address_.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int on = 1;
  if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0 ||
      bind(descriptor, reinterpret_cast<const sockaddr*>(&address_), size_) != 0 ||
      listen(descriptor, SOMAXCONN) != 0) {
    const int reason = errno;
    close(descriptor);
    throw Error("cannot listen at {}: {}. Stop what has that port, or choose another address", url_,
                system_message(reason));
  }
  return descriptor;
}

void ConnectionReaper::admit(int socket) {
  const std::scoped_lock lock(mutex_);
  if (connections_.size() >= kConnectionsMax) {
    const auto longest = std::ranges::min_element(connections_, {}, [](const auto& each) {
      return each.second ? each.second->since : Instant::max();
    });
    if (longest->second) {
      shutdown(longest->first, SHUT_RDWR);
      connections_.erase(longest);
    }
  }
  const Instant now = clock_.now();
  connections_[socket] = Wait{now, now + kRequestTimeMax};
}

void ConnectionReaper::begin_work(int socket) {
  set(socket, std::nullopt);
}

void ConnectionReaper::end_work(int socket) {
  set(socket, Wait{clock_.now()});
}

void ConnectionReaper::await_request(int socket) {
  const Instant now = clock_.now();
  set(socket, Wait{now, now + kIdleTimeout + kRequestTimeMax});
}

void ConnectionReaper::release(int socket) {
  const std::scoped_lock lock(mutex_);
  connections_.erase(socket);
}

void ConnectionReaper::set(int socket, const std::optional<Wait>& wait) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = connections_.find(socket); found != connections_.end()) {
    found->second = wait;
  }
}

void ConnectionReaper::close_overdue(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    clock_.sleep(Millis(1000), stop);
    const Instant now = clock_.now();
    const std::scoped_lock lock(mutex_);
    std::erase_if(connections_, [&](const auto& each) {
      const bool is_overdue = each.second && each.second->deadline && *each.second->deadline < now;
      if (is_overdue) {
        shutdown(each.first, SHUT_RDWR);
      }
      return is_overdue;
    });
  }
}

}  // namespace binwake::http
