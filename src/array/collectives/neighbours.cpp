#include "array/collectives/neighbours.hpp"

#include "core/error.hpp"
#include "core/process.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <utility>

namespace ga::collectives {
namespace {

int checked_socket_call(int result) {
  if (result < 0)
    fail(GA_SYS_ERROR, "cannot watch the other ranks on this machine through a local socket: {}",
         std::system_category().message(errno));
  return result;
}

/// Calls bind() or connect(). The name is an abstract one, which leaves no file behind.
int with_address(decltype(::connect) *call, int socket, const Neighbours::Name &name) {
  sockaddr_un address{AF_UNIX, {}};
  formatted("gpuarray-{:08x}{:08x}{:08x}{:08x}", name[0], name[1], name[2], name[3])
      .copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return call(socket, reinterpret_cast<const sockaddr *>(&address), sizeof address);
}

/// Any process of the machine can see an abstract name, connect to it, or take a free one.
bool is_of_this_user(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/// A child of fork closes them, or it would hide its parent's death for as long as it lived.
struct OpenSockets {
  std::mutex mutex;
  std::set<int> descriptors;

  OpenSockets() {
    pthread_atfork([] { immortal<OpenSockets>().mutex.lock(); },
                   [] { immortal<OpenSockets>().mutex.unlock(); },
                   [] {
                     auto &all = immortal<OpenSockets>();
                     for (const int descriptor : std::exchange(all.descriptors, {}))
                       close(descriptor);
                     all.mutex.unlock();
                   });
  }
};

} // namespace

Neighbours::Socket::Socket(int descriptor) : descriptor_(checked_socket_call(descriptor)) {
  auto &all = immortal<OpenSockets>();
  const std::lock_guard lock(all.mutex);
  all.descriptors.insert(descriptor);
}

Neighbours::Socket::Socket(Socket &&other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

Neighbours::Socket &Neighbours::Socket::operator=(Socket &&other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

Neighbours::Socket::~Socket() {
  auto &all = immortal<OpenSockets>();
  const std::lock_guard lock(all.mutex);
  if (all.descriptors.erase(descriptor_) != 0) close(descriptor_);
}

Neighbours::Socket Neighbours::new_socket() {
  return Socket(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

Neighbours::Neighbours() {
  std::random_device random;
  std::ranges::generate(name_, std::ref(random));
  checked_socket_call(with_address(::bind, listener_.get(), name_));
  checked_socket_call(listen(listener_.get(), SOMAXCONN));
}

void Neighbours::connect(std::span<const Name> names) {
  for (size_t rank = 0; rank < names.size(); ++rank) {
    if (names[rank] == name_) continue;
    Socket socket = new_socket();
    const int result = with_address(::connect, socket.get(), names[rank]);
    // Strangers may have filled its queue, which must not keep the group from forming.
    if (result != 0 && (errno == ECONNREFUSED || errno == EAGAIN)) continue;
    checked_socket_call(result);
    if (is_of_this_user(socket.get()))
      heard_.emplace_back(static_cast<int>(rank), std::move(socket));
  }
}

void Neighbours::accept() {
  const Socket listener = std::move(listener_);
  for (;;) {
    const int accepted = accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (accepted < 0 && errno == EAGAIN) return;
    if (Socket socket(accepted); is_of_this_user(accepted)) told_.push_back(std::move(socket));
  }
}

void Neighbours::say_farewell(uint64_t collectives) {
  for (const Socket &socket : told_)
    send(socket.get(), &collectives, sizeof collectives, MSG_NOSIGNAL);
  hang_up();
}

const std::vector<Neighbours::Departure> &Neighbours::departures() {
  std::erase_if(heard_, [this](const auto &link) {
    uint64_t count = 0;
    const ssize_t bytes = recv(link.second.get(), &count, sizeof count, 0);
    if (bytes < 0 && errno == EAGAIN) return false;
    departures_.push_back(
        {link.first, bytes == sizeof count ? std::optional(count) : std::nullopt});
    return true;
  });
  return departures_;
}

} // namespace ga::collectives
