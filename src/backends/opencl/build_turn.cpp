#include "backends/opencl/build_turn.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <chrono>
#include <sys/socket.h>
#include <sys/un.h>
#include <thread>
#include <unistd.h>

namespace ga::opencl {

// The turn is a name in the abstract namespace, which needs no folder and ends with its process.
// Nothing listens there.
BuildTurn::BuildTurn(std::string_view source)
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  using namespace std::chrono_literals;
  sockaddr_un name{AF_UNIX, {}};
  fmt::format_to(name.sun_path + 1, "gpuarray-build-{}-{:x}", geteuid(),
                 XXH3_64bits(source.data(), source.size()));
  const auto end = std::chrono::steady_clock::now() + 60s;
  while (::bind(socket_, reinterpret_cast<const sockaddr *>(&name), sizeof name) != 0 &&
         errno == EADDRINUSE && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(5ms);
}

BuildTurn::~BuildTurn() { ::close(socket_); }

} // namespace ga::opencl
