#include "host_memory.hpp"

#include "device.hpp"

#include <malloc.h>
#include <unistd.h>

#include <sstream>

namespace bench {

double resident_mebibytes() {
  double all_pages = 0, resident_pages = 0;
  std::istringstream(read_text("/proc/self/statm")) >> all_pages >> resident_pages;
  if (resident_pages == 0) throw std::runtime_error("the system does not tell resident memory");
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

double heap_mebibytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

} // namespace bench
