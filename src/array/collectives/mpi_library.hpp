// The process's MPI library, which is found at run time. The build needs no mpi.h.
#pragma once

#include <bit>
#include <cstdint>
#include <mutex>

namespace ga::collectives {

/// A pointer in Open MPI's binary interface and MPI 5's standard one, and an int in MPICH's. As an
/// argument either fills a word, and in memory the int is the low half of one.
using MpiHandle = uintptr_t;
static_assert(std::endian::native == std::endian::little);

/// A constant, in each of the three interfaces.
struct MpiConstant {
  const char *open_mpi; ///< The symbol whose address it is.
  uint32_t mpich;
  uint32_t standard;
};

class Mpi {
public:
  /// Loads the library, and starts it unless the program has.
  static Mpi &get();

  MpiHandle operator[](const MpiConstant &constant) const;
  /// From the result of MPI_Comm_c2f(), or the whole job's for null.
  MpiHandle communicator(const int *fortran_handle);

  /// Fails once MPI has ended.
  static void check_running();
  /// Has MPI_Finalize() begin with `action`, whoever calls it. The action calls MPI directly.
  void before_end(void (*action)());

  /// Calls a function by name, within the threading that MPI was started with.
  template <class... Args>
  void call(const char *name, Args... args) {
    const auto turn = take_turn();
    call_directly(name, args...);
  }

  template <class... Args>
  static void call_directly(const char *name, Args... args) {
    check(reinterpret_cast<int (*)(Args...)>(function(name))(args...), name);
  }

private:
  enum class Interface : std::uint8_t { open_mpi, mpich, standard };

  Mpi();
  static Interface find_interface();
  int thread_level(int step) const;
  void start();
  void check_launcher();
  std::unique_lock<std::mutex> take_turn();
  static void *function(const char *name);
  static void check(int result, const char *name);
  static int ask(const char *name);

  Interface interface_;
  int thread_level_ = 0;
  std::mutex turn_;
};

} // namespace ga::collectives
