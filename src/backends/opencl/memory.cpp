#include "backends/opencl/driver.hpp"
#include "backends/opencl/loader.hpp"
#include "backends/opencl/views.hpp"

#include <memory>

namespace ga::opencl {
namespace {

/// Drivers pin a buffer that they allocate on the host, for as long as it is mapped.
struct Pinned {
  cl::Buffer buffer;
  void *host = nullptr;
};

cl::Buffer new_buffer(const Context &context, cl_mem_flags flags, size_t size,
                      void *host = nullptr) {
  cl_int result = CL_SUCCESS;
  cl::Buffer buffer(context.native, CL_MEM_READ_WRITE | flags, size, host, &result);
  check(result, "allocating memory");
  return buffer;
}

cl::Buffer new_shared_buffer(const Context &context, size_t size, void **host) {
  const auto free = [&](void *memory) { later_calls().free_shared(context.native(), memory); };
  std::unique_ptr<void, decltype(free)> memory(
      later_calls().allocate_shared(context.native(),
                                    CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0),
      free);
  if (!memory) fail_with(CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocating shared virtual memory");
  cl::Buffer buffer = new_buffer(context, CL_MEM_USE_HOST_PTR, size, memory.get());
  *host = memory.release();
  return buffer;
}

Pinned *new_pinned(const Context &context, size_t size, void **host) {
  auto pinned = std::make_unique<Pinned>(Pinned{new_buffer(context, CL_MEM_ALLOC_HOST_PTR, size)});
  cl_int result = CL_SUCCESS;
  pinned->host = context.service.enqueueMapBuffer(
      pinned->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, nullptr, nullptr, &result);
  check(result, "pinning host memory");
  *host = pinned->host;
  return pinned.release();
}

void memory_new(ga_context handle, int kind, size_t size, ga_memory *memory, void **host) {
  const Context &context = Context::of(handle);
  cl::Buffer buffer;
  if (kind == GA_MEMORY_PINNED) {
    *memory = new_pinned(context, size, host);
    return;
  }
  if (kind == GA_MEMORY_DEVICE)
    buffer = new_device_buffer(context, size);
  else if (context.device.shares_memory())
    buffer = new_shared_buffer(context, size, host);
  else if (kind == GA_MEMORY_MAPPED)
    buffer = new_buffer(context, CL_MEM_ALLOC_HOST_PTR, size);
  else
    fail(GA_DEVSUP_ERROR,
         "managed memory needs fine-grained shared virtual memory, which this OpenCL device lacks");
  *memory = std::exchange(buffer(), nullptr);
}

void free_device_memory(ga_context, ga_memory memory) {
  clReleaseMemObject(static_cast<cl_mem>(memory));
}

void free_shared_memory(ga_context context, ga_memory memory) {
  cl::Buffer buffer(static_cast<cl_mem>(memory));
  void *host = buffer.getInfo<CL_MEM_FLAGS>() & CL_MEM_USE_HOST_PTR
                   ? buffer.getInfo<CL_MEM_HOST_PTR>()
                   : nullptr;
  buffer = cl::Buffer();
  if (host) later_calls().free_shared(Context::of(context).native(), host);
}

void free_pinned_memory(ga_context context, ga_memory memory) {
  const std::unique_ptr<Pinned> pinned(static_cast<Pinned *>(memory));
  Context::of(context).service.enqueueUnmapMemObject(pinned->buffer, pinned->host);
  Context::of(context).service.finish();
}

void memory_check(ga_context context, ga_memory memory, size_t size) {
  const cl::Buffer buffer(static_cast<cl_mem>(memory), true);
  if (buffer.getInfo<CL_MEM_CONTEXT>()() != Context::of(context).native())
    fail(GA_VALUE_ERROR, "the cl_mem belongs to another cl_context");
  if (const size_t has = buffer.getInfo<CL_MEM_SIZE>(); has < size)
    fail(GA_VALUE_ERROR, "the cl_mem has {} bytes, and not {}", has, size);
}

// A blocking write need only have taken the bytes, so the queue is finished instead.
void write_memory(ga_context context, ga_stream stream, ga_memory dst, size_t offset,
                  const void *src, size_t size, int wait) {
  auto *queue = static_cast<cl_command_queue>(stream);
  check_and_flush(clEnqueueWriteBuffer(queue, static_cast<cl_mem>(dst), CL_FALSE, offset, size, src,
                                       0, nullptr, nullptr),
                  stream, "a write");
  if (wait) Context::of(context).finish(stream, "writing");
}

void read_memory(ga_context, ga_stream stream, void *dst, ga_memory src, size_t offset, size_t size,
                 int wait) {
  check_wait(clEnqueueReadBuffer(static_cast<cl_command_queue>(stream), static_cast<cl_mem>(src),
                                 wait ? CL_TRUE : CL_FALSE, offset, size, dst, 0, nullptr, nullptr),
             "reading");
  if (!wait) check_wait(clFlush(static_cast<cl_command_queue>(stream)), "reading");
}

void copy_memory(ga_context, ga_stream stream, ga_memory dst, size_t dst_offset, ga_memory src,
                 size_t src_offset, size_t size) {
  check_and_flush(clEnqueueCopyBuffer(static_cast<cl_command_queue>(stream),
                                      static_cast<cl_mem>(src), static_cast<cl_mem>(dst),
                                      src_offset, dst_offset, size, 0, nullptr, nullptr),
                  stream, "a copy");
}

// Drivers write one pattern at a time, so the widest that fits is the fastest.
void fill_memory(ga_context, ga_stream stream, ga_memory dst, size_t offset, size_t size,
                 unsigned char value) {
  std::array<unsigned char, 16> pattern{};
  pattern.fill(value);
  const size_t bits = offset | size | pattern.size();
  check_and_flush(clEnqueueFillBuffer(static_cast<cl_command_queue>(stream),
                                      static_cast<cl_mem>(dst), pattern.data(), bits & (~bits + 1),
                                      offset, size, 0, nullptr, nullptr),
                  stream, "a fill");
}

} // namespace

// Allocation is lazy. Placing the buffer now shows a lack of memory while the pool can still act on
// it.
cl::Buffer new_device_buffer(const Context &context, size_t size) {
  cl::Buffer buffer = new_buffer(context, 0, size);
  cl_int result =
      clEnqueueMigrateMemObjects(context.service(), 1, &buffer(),
                                 CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
  if (result == CL_SUCCESS) result = context.service.finish();
  check(result == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : result,
        "allocating memory");
  return buffer;
}

void add_memory_functions(ga_backend &table) {
  table.memory_new = entry<memory_new>;
  table.memory_free[GA_MEMORY_DEVICE] = free_device_memory;
  table.memory_free[GA_MEMORY_MAPPED] = free_shared_memory;
  table.memory_free[GA_MEMORY_MANAGED] = free_shared_memory;
  table.memory_free[GA_MEMORY_PINNED] = free_pinned_memory;
  table.memory_check = entry<memory_check>;
  table.memory_view = entry<memory_view>;
  table.write = entry<write_memory>;
  table.read = entry<read_memory>;
  table.copy = entry<copy_memory>;
  table.fill = entry<fill_memory>;
}

} // namespace ga::opencl
