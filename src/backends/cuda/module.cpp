#include "backends/cuda/module.hpp"

#include "backends/cuda/function.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/ptx.hpp"
#include "ptx/module.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace ga::cuda {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

template <class Header>
Header header_of(const std::string &image) {
  Header header{};
  if (image.size() < sizeof header) fail(GA_VALUE_ERROR, "it is truncated: the file was cut short");
  std::memcpy(&header, image.data(), sizeof header);
  return header;
}

/// The driver is not told an image's size, and would read past the end of one that was cut short.
void check_image(const std::string &image) {
  struct FatbinHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t body_size;
  };
  const auto fits = [&](uint64_t offset, uint64_t size) {
    return offset <= image.size() && size <= image.size() - offset;
  };
  bool is_whole = true;
  if (image.starts_with(ELFMAG)) {
    const auto elf = header_of<Elf64_Ehdr>(image);
    if (elf.e_machine != EM_CUDA)
      fail(GA_VALUE_ERROR, "it is an ELF file for the host, and not a cubin");
    is_whole = fits(elf.e_shoff, uint64_t{elf.e_shnum} * elf.e_shentsize) &&
               fits(elf.e_phoff, uint64_t{elf.e_phnum} * elf.e_phentsize);
  } else if (image.starts_with(fatbin_magic)) {
    const auto fatbin = header_of<FatbinHeader>(image);
    is_whole = fits(fatbin.header_size, fatbin.body_size);
  } else if (!std::strstr(image.c_str(), ".version")) {
    fail(GA_VALUE_ERROR, "it is neither a saved program, PTX, a cubin nor a fatbin");
  }
  if (!is_whole) fail(GA_VALUE_ERROR, "it is truncated: the file was cut short");
}

std::string versions() {
  std::string text = "the driver supports CUDA " + version_text(driver_version());
  try {
    return text + ", and NVRTC is " + version_text(nvrtc().version);
  } catch (const Failure &) {
    return text;
  }
}

void module_load(ga_context context, const char *architecture, const void *bytes, size_t size,
                 ga_module *module) {
  std::string image(static_cast<const char *>(bytes), size);
  if (image.starts_with("\xEF\xBB\xBF")) image.erase(0, 3);
  check_image(image);
  auto made = std::make_unique<Module>();
  if (!architecture && !image.starts_with(ELFMAG) && !image.starts_with(fatbin_magic))
    for (const KernelEntry &kernel : read_ptx(image).kernels)
      made->read.emplace(kernel.symbol, kernel);
  const Current current(context);
  std::array<char, 1024> log{};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log.data(), memory_at(log.size() - 1)};
  const CUresult result =
      driver.cuModuleLoadDataEx(&made->native, image.c_str(), 2, options, values);
  const CUdevice device = Context::of(context).device();
  switch (result) {
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_INVALID_SOURCE:
  case CUDA_ERROR_INVALID_IMAGE:
  case CUDA_ERROR_INVALID_PTX:
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    fail(GA_VALUE_ERROR,
         "it was built for another device or a newer driver{}, or is damaged; this device is "
         "sm_{}{}, {}. {}",
         architecture ? fmt::format(" ({})", architecture) : "",
         device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
         device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR), versions(),
         log.data());
  default: check(result, "loading the program");
  }
  *module = made.release();
}

void module_free(ga_context context, ga_module module) {
  const std::unique_ptr<Module> owned(&Module::of(module));
  const Current current(context);
  driver.cuModuleUnload(owned->native);
}

KernelEntry describe_function(CUdevice device, const Module &module, CUfunction listed) {
  const char *symbol = nullptr;
  check(driver.function_name(&symbol, listed), "naming a kernel");
  // A function that was only listed may not be loaded yet.
  CUfunction function = nullptr;
  check(driver.cuModuleGetFunction(&function, module.native, symbol), "loading a kernel");
  KernelEntry kernel{symbol, source_name(symbol)};
  size_t offset = 0;
  size_t size = 0;
  while (driver.param_info(function, kernel.params.size(), &offset, &size) == CUDA_SUCCESS) {
    // The driver does not tell the alignment. This is the largest that fits the size and the place.
    const size_t bits = size | offset | 16U;
    kernel.params.push_back({size, bits & (~bits + 1)});
  }
  take_types_from_symbol(kernel);
  if (const auto read = module.read.find(kernel.symbol); read != module.read.end()) {
    kernel.required_block = read->second.required_block;
    kernel.merging = read->second.merging;
    kernel.traffic = read->second.traffic;
  } else {
    kernel.required_block = Function(device, function).required_block(kernel.params.size());
  }
  return kernel;
}

void module_describe(ga_context context, ga_module handle, const ga_sink *sink) {
  if (!driver.param_info || !driver.list_functions)
    fail(GA_DEVSUP_ERROR, "listing its kernels needs a driver for CUDA 12.4, and {}", versions());
  const Current current(context);
  const Module &module = Module::of(handle);
  unsigned count = 0;
  check(driver.function_count(&count, module.native), "counting kernels");
  std::vector<CUfunction> functions(count);
  if (count != 0)
    check(driver.list_functions(functions.data(), count, module.native), "listing kernels");
  for (CUfunction function : functions)
    report_kernel(describe_function(Context::of(context).device(), module, function), *sink);
}

void module_variable(ga_context context, ga_module module, const char *symbol, ga_memory *memory,
                     size_t *size) {
  const Current current(context);
  CUdeviceptr address = 0;
  const CUresult result =
      driver.cuModuleGetGlobal(&address, size, Module::of(module).native, symbol);
  if (result == CUDA_ERROR_NOT_FOUND)
    fail(GA_VALUE_ERROR, "the program has no variable \"{}\"", symbol);
  check(result, "finding a variable");
  *memory = memory_at(address);
}

void module_has_variables(ga_context, ga_module, const void *bytes, size_t size, int *has) {
  const std::string_view image(static_cast<const char *>(bytes), size);
  const auto holds = [&](std::string_view text) { return image.find(text) != image.npos; };
  if (image.starts_with(ELFMAG))
    // The sections of __device__ and __constant__ variables.
    *has = holds(".nv.global") || holds(".nv.constant3");
  else
    // A fatbin's parts may be compressed.
    *has = image.starts_with(fatbin_magic) || !ptx::read_module(image).variables.empty();
}

} // namespace

void add_module_functions(ga_backend &table) {
  table.module_load = entry<module_load>;
  table.module_free = quiet_entry<module_free>;
  table.module_describe = entry<module_describe>;
  table.module_variable = entry<module_variable>;
  table.module_has_variables = entry<module_has_variables>;
}

} // namespace ga::cuda
