// The headers that CUDA sources include, sorted alike whoever compiles them.
#pragma once

#include <algorithm>
#include <ranges>
#include <string_view>
#include <vector>

namespace ga::plugin {

// Lists of names have a space between them. One that ends with * stands for all that begin so.

constexpr std::string_view c_headers = "assert.h cassert cstdio endian.h limits.h math.h memory.h "
                                       "stdbool.h stddef.h stdio.h stdlib.h string.h";

/// Names that have nothing for device code. A header that is not known is never left out: it may
/// define a macro that a kernel tests.
constexpr std::string_view host_headers =
    "any atomic cctype cerrno cfenv charconv chrono clocale codecvt condition_variable csetjmp "
    "csignal cstdarg ctime cwchar cwctype deque exception execution filesystem format forward_list "
    "fstream future iomanip ios iosfwd iostream istream list locale map memory memory_resource "
    "mutex new ostream queue random regex set shared_mutex sstream stack stdexcept streambuf "
    "string string_view system_error thread typeindex typeinfo unordered_map unordered_set "
    "valarray vector "
    "alloca.h arpa/* ctype.h dirent.h dlfcn.h err.h errno.h error.h execinfo.h fcntl.h fenv.h "
    "getopt.h glob.h libgen.h linux/* locale.h malloc.h netdb.h netinet/* poll.h pthread.h pwd.h "
    "sched.h semaphore.h setjmp.h signal.h spawn.h stdarg.h strings.h sys/* syslog.h termios.h "
    "time.h unistd.h wchar.h wctype.h "
    "cpuid.h cxxabi.h emmintrin.h immintrin.h x86intrin.h xmmintrin.h mpi.h omp.h "
    "EGL/* GL/* GLES2/* GLES3/* GLFW/* X11/* vulkan/* "
    "cub/device/* cub/util_allocator.cuh cudaEGL.h cudaGL.h cudaProfiler.h cudaVDPAU.h "
    "cuda_egl_interop.h cuda_gl_interop.h cuda_occupancy.h cuda_profiler_api.h "
    "cuda_vdpau_interop.h cudla.h nvToolsExt* nvmedia* nvml.h nvrtc.h nvsci* nvtx3/*";

/// Host libraries, whose headers bring in the types of their elements.
constexpr std::string_view library_headers = "cublas* cudnn* cusolver* cusparse* nccl.h";
inline std::vector<std::string_view> names_in(std::string_view list) {
  std::vector<std::string_view> names;
  for (const auto name : std::views::split(list, ' ')) names.emplace_back(name.begin(), name.end());
  return names;
}

inline bool is_listed(std::string_view name, std::string_view list) {
  return std::ranges::any_of(names_in(list), [&](std::string_view item) {
    return item.ends_with('*') ? name.starts_with(item.substr(0, item.size() - 1)) : name == item;
  });
}

} // namespace ga::plugin
