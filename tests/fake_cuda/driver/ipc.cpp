// Memory that processes share. A handle names a file of the process that made it.
#include "memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace fake {
namespace {

struct SharedFile {
  pid_t process;
  int file;
  size_t size;
};

void map_file(const Block &block) {
  if (mmap(block.bytes, block.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, block.file,
           0) == MAP_FAILED)
    misuse("the fake cannot map shared memory");
}

} // namespace

DRIVER_CALL(cuIpcGetMemHandle, 4010, CUipcMemHandle *handle, CUdeviceptr address) {
  const Call call;
  auto *found = block_at(address);
  if (!found || found->second.place != Place::device) return CUDA_ERROR_INVALID_VALUE;
  Block &block = found->second;
  block.owner.check_current();
  if (block.file < 0) {
    block.file = memfd_create("fake CUDA", MFD_CLOEXEC);
    if (write(block.file, block.bytes, block.size) != static_cast<ssize_t>(block.size))
      misuse("the fake cannot make shared memory");
    map_file(block);
  }
  const SharedFile shared{getpid(), block.file, block.size};
  std::memcpy(handle->reserved, &shared, sizeof shared);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuIpcOpenMemHandle, 11000, CUdeviceptr *address, CUipcMemHandle handle, unsigned) {
  const Call call;
  SharedFile shared{};
  std::memcpy(&shared, handle.reserved, sizeof shared);
  if (shared.process == getpid()) return CUDA_ERROR_INVALID_CONTEXT;
  const std::string path =
      "/proc/" + std::to_string(shared.process) + "/fd/" + std::to_string(shared.file);
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return CUDA_ERROR_INVALID_VALUE;
  *address = allocate(Place::imported, shared.size);
  block_at(*address)->second.file = file;
  map_file(block_at(*address)->second);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuIpcCloseMemHandle, 4010, CUdeviceptr address) {
  const Call call;
  release(address, {Place::imported});
  return CUDA_SUCCESS;
}

} // namespace fake
