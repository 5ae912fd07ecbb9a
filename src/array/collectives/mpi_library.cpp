#include "array/collectives/mpi_library.hpp"

#include "core/error.hpp"
#include "core/process.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <vector>

namespace ga::collectives {
namespace {

constexpr MpiConstant comm_world{"ompi_mpi_comm_world", 0x44000000, 0x101};
constexpr MpiConstant comm_self{"ompi_mpi_comm_self", 0x44000001, 0x102};
constexpr MpiConstant comm_null{"ompi_mpi_comm_null", 0x04000000, 0x100};
constexpr int thread_serialized = 2;
constexpr int thread_multiple = 3;

/// Holds the longest text that any interface writes.
using MpiText = std::array<char, 8192>;

// The global scope, since a program that links Open MPI has its own copies of the constants.
void *global_symbol(const char *name) { return dlsym(RTLD_DEFAULT, name); }

void load_mpi() {
  if (global_symbol("MPI_Init_thread")) return;
  constexpr int flags = RTLD_NOW | RTLD_GLOBAL;
  std::vector<const char *> names{"libmpi.so.40", "libmpi.so.12", "libmpich.so.12",
                                  "libmpi_abi.so.1"};
  for (const char *name : names)
    if (dlopen(name, flags | RTLD_NOLOAD)) return;
  if (const std::string chosen = environment("GPUARRAY_MPI"); !chosen.empty()) {
    if (dlopen(chosen.c_str(), flags)) return;
    fail(GA_LOAD_ERROR, "GPUARRAY_MPI names a library that did not load: {}", dlerror());
  }
  // MPICH's launcher sets this.
  if (!environment("PMI_SIZE").empty()) std::rotate(names.begin(), names.begin() + 1, names.end());
  for (const char *name : names)
    if (dlopen(name, flags)) return;
  fail(GA_LOAD_ERROR,
       "MPI was not found: none of {}, {}, {} and {} loads. Install Open MPI (openmpi-bin) or "
       "MPICH, "
       "or set GPUARRAY_MPI to the library's path",
       names[0], names[1], names[2], names[3]);
}

} // namespace

Mpi &Mpi::get() {
  static Mpi *const mpi = new Mpi;
  return *mpi;
}

Mpi::Mpi() : interface_(find_interface()) {
  if (!ask("MPI_Initialized")) start();
  if (!ask("MPI_Finalized")) thread_level_ = ask("MPI_Query_thread");
  check_launcher();
}

Mpi::Interface Mpi::find_interface() {
  forbid_fork();
  load_mpi();
  // A library of MPI 5 that keeps its own interface answers -1.
  std::array<int, 2> abi{};
  if (global_symbol("MPI_Abi_get_version"))
    call_directly("MPI_Abi_get_version", abi.data(), &abi[1]);
  if (abi[0] > 0) return Interface::standard;
  if (global_symbol(comm_world.open_mpi)) return Interface::open_mpi;
  MpiText text{};
  int length = 0;
  call_directly("MPI_Get_library_version", text.data(), &length);
  const std::string_view version = text.data();
  const auto mentions = [&](const char *name) { return version.find(name) != version.npos; };
  if (std::ranges::none_of(std::array{"MPICH", "MVAPICH", "Intel(R) MPI"}, mentions))
    fail(GA_LOAD_ERROR,
         "this MPI has neither the standard binary interface, nor Open MPI's or MPICH's: {}",
         version.substr(0, version.find('\n')));
  return Interface::mpich;
}

int Mpi::thread_level(int step) const {
  return interface_ == Interface::standard ? 512 << step : step;
}

void Mpi::start() {
  call_directly("MPI_Init_thread", static_cast<int *>(nullptr), static_cast<char ***>(nullptr),
                thread_level(thread_multiple), &thread_level_);
  // Ending MPI waits for the other ranks, so after a failure it would hang the job. Left unended,
  // it makes the launcher stop them.
  on_exit(
      [](int status, void *) {
        if (status == 0 && !is_forked_child) succeeds([] { get().call("MPI_Finalize"); });
      },
      nullptr);
}

/// Under another MPI's launcher, every process would take itself for the whole job.
void Mpi::check_launcher() {
  int size = 0;
  call("MPI_Comm_size", (*this)[comm_world], &size);
  for (const char *variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
    if (const std::string started = environment(variable);
        size == 1 && !started.empty() && started != "1")
      fail(GA_COMM_ERROR,
           "the launcher started {} processes, and the library sees one: the two are of different "
           "MPIs. "
           "Set GPUARRAY_MPI to the launcher's library",
           started);
}

MpiHandle Mpi::operator[](const MpiConstant &constant) const {
  if (interface_ == Interface::open_mpi)
    return reinterpret_cast<MpiHandle>(function(constant.open_mpi));
  return interface_ == Interface::mpich ? constant.mpich : constant.standard;
}

// MPI_Finalize() begins by deleting the attributes of MPI_COMM_SELF.
void Mpi::before_end(void (*action)()) {
  const auto on_copy =
      +[](MpiHandle, int, void *, void *, void *, int *is_copied) { return *is_copied = 0; };
  const auto on_delete = +[](MpiHandle, int, void *value, void *) {
    succeeds(reinterpret_cast<void (*)()>(value));
    return 0;
  };
  int key = 0;
  call("MPI_Comm_create_keyval", on_copy, on_delete, &key, static_cast<void *>(nullptr));
  call("MPI_Comm_set_attr", (*this)[comm_self], key, reinterpret_cast<void *>(action));
}

MpiHandle Mpi::communicator(const int *fortran_handle) {
  if (!fortran_handle) return (*this)[comm_world];
  const auto turn = take_turn();
  MpiHandle handle = static_cast<uint32_t>(*fortran_handle);
  // Four bits of an MPICH handle say what it is a handle of.
  constexpr uint32_t kind_bits = 0x3c000000;
  const char *convert = interface_ == Interface::standard ? "MPI_Comm_fromint" : "MPI_Comm_f2c";
  if (interface_ != Interface::mpich)
    handle = reinterpret_cast<MpiHandle (*)(int)>(function(convert))(*fortran_handle);
  else if ((handle & kind_bits) != comm_null.mpich)
    handle = 0;
  if (handle == 0 || handle == (*this)[comm_null])
    fail(GA_VALUE_ERROR, "{} is MPI_COMM_NULL, or no communicator's handle from MPI_Comm_c2f",
         *fortran_handle);
  int joins_two_groups = 0;
  call_directly("MPI_Comm_test_inter", handle, &joins_two_groups);
  if (joins_two_groups) fail(GA_VALUE_ERROR, "an intercommunicator cannot be used; merge it first");
  return handle;
}

void Mpi::check_running() {
  if (ask("MPI_Finalized")) fail(GA_INVALID_ERROR, "MPI_Finalize has been called");
}

std::unique_lock<std::mutex> Mpi::take_turn() {
  check_running();
  if (thread_level_ == thread_level(thread_multiple)) return {};
  if (thread_level_ < thread_level(thread_serialized) && !ask("MPI_Is_thread_main"))
    fail(GA_INVALID_ERROR, "MPI was started for one thread, which is not this one; start it with "
                           "MPI_Init_thread and MPI_THREAD_MULTIPLE");
  return std::unique_lock(turn_);
}

void *Mpi::function(const char *name) {
  void *address = global_symbol(name);
  if (!address) fail(GA_LOAD_ERROR, "the MPI library lacks {}; MPI 3 or later is needed", name);
  return address;
}

void Mpi::check(int result, const char *name) {
  if (result == 0) return;
  MpiText text{};
  int length = 0;
  reinterpret_cast<int (*)(int, char *, int *)>(function("MPI_Error_string"))(result, text.data(),
                                                                              &length);
  fail(GA_COMM_ERROR, "{} failed: {}", name, text.data());
}

int Mpi::ask(const char *name) {
  int answer = 0;
  call_directly(name, &answer);
  return answer;
}

} // namespace ga::collectives
