// The other ranks of a group that run on this machine. NCCL does not notice when one of them ends.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace ga::collectives {

/// Each holds a local socket to each other, which the system closes however the process ends.
class Neighbours {
public:
  using Name = std::array<uint32_t, 4>;

  struct Departure {
    int rank;
    std::optional<uint64_t> collectives; ///< How many it finished. Nothing if it died.
  };

  Neighbours();

  const Name &name() const { return name_; }
  /// Takes every rank's name. Those on other machines, or of other users, are left out.
  void connect(std::span<const Name> names);
  /// Comes after every rank's connect().
  void accept();

  void say_farewell(uint64_t collectives);
  /// The others take this for a death.
  void hang_up() { told_.clear(); }
  /// All that have gone so far. It does not wait.
  const std::vector<Departure> &departures();

private:
  class Socket {
  public:
    explicit Socket(int descriptor);
    Socket(Socket &&other) noexcept;
    Socket &operator=(Socket &&other) noexcept;
    ~Socket();
    int get() const { return descriptor_; }

  private:
    int descriptor_;
  };

  static Socket new_socket();

  Name name_{};
  Socket listener_ = new_socket();
  std::vector<std::pair<int, Socket>> heard_; ///< With the rank at the other end.
  std::vector<Socket> told_;
  std::vector<Departure> departures_;
};

} // namespace ga::collectives
