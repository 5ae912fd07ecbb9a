// The GA_*_PROP_* queries, whose results have a type for each property.
#include "api/handles.hpp"
#include "core/device/assumptions.hpp"
#include "core/device/properties.hpp"
#include "core/memory/error_buffer.hpp"
#include "core/memory/pool.hpp"
#include "core/memory/staging.hpp"

using namespace ga;

namespace {

template <class T>
void answer(void *res, std::type_identity_t<T> value) {
  required(static_cast<T *>(res), "the property's result") = value;
}

void answer_text(void *res, std::string_view text, size_t room) {
  char *out = &required(static_cast<char *>(res), "the property's result");
  out[text.copy(out, room - 1)] = '\0';
}

/// Where the driver cannot tell, this context's own use is all that is known.
size_t free_memory(Context &context) {
  if (const auto known = number_if_known(context.device(), GA_DEVICE_FREE_MEMORY))
    return static_cast<size_t>(*known);
  const gpupool_info pool = context.part<Pool>().info();
  const size_t total = context.info().global_memory;
  return total - std::min(total, pool.used_bytes + pool.idle_bytes);
}

std::string pci_address(const Device &device) {
  const auto part = [&](int property) { return property_of(device, property).number; };
  return formatted("{:04X}:{:02X}:{:02X}.0", part(GA_DEVICE_PCI_DOMAIN), part(GA_DEVICE_PCI_BUS),
                   part(GA_DEVICE_PCI_DEVICE));
}

void context_property(Context &context, int property, void *res) {
  context.check_alive();
  const ga_device_info &info = context.info();
  switch (property) {
  case GA_CTX_PROP_DEVNAME: return answer_text(res, info.name, 256);
  case GA_CTX_PROP_LMEMSIZE: return answer<size_t>(res, info.shared_per_block);
  case GA_CTX_PROP_NUMPROCS:
    return answer<unsigned>(res, static_cast<unsigned>(info.multiprocessors));
  case GA_CTX_PROP_BIN_ID: return answer<const char *>(res, info.binary_id);
  case GA_CTX_PROP_ERRBUF: return answer<gpudata *>(res, &error_buffer(context));
  case GA_CTX_PROP_TOTAL_GMEM: return answer<size_t>(res, info.global_memory);
  case GA_CTX_PROP_FREE_GMEM: return answer<size_t>(res, free_memory(context));
  case GA_CTX_PROP_NATIVE_FLOAT16: return answer<int>(res, 0);
  case GA_CTX_PROP_MAXGSIZE0:
  case GA_CTX_PROP_MAXGSIZE1:
  case GA_CTX_PROP_MAXGSIZE2:
    return answer<size_t>(res, info.max_grid[property - GA_CTX_PROP_MAXGSIZE0]);
  case GA_CTX_PROP_MAXLSIZE0:
  case GA_CTX_PROP_MAXLSIZE1:
  case GA_CTX_PROP_MAXLSIZE2:
    return answer<size_t>(res, info.max_block[property - GA_CTX_PROP_MAXLSIZE0]);
  case GA_CTX_PROP_UNIQUE_ID: return answer_text(res, pci_address(context.device()), 16);
  case GA_CTX_PROP_LARGEST_MEMBLOCK:
    return answer<size_t>(res,
                          std::min(info.max_allocation,
                                   free_memory(context) + context.part<Pool>().info().idle_bytes));
  case GA_CTX_PROP_QUEUED_WRITE: return answer<size_t>(res, largest_ring_copy(context));
  default:
    // As in 0.7.6, the code tells one of another kind of handle from one that does not exist.
    const bool exists = (property >= GA_BUFFER_PROP_START && property <= GA_BUFFER_PROP_SIZE) ||
                        (property >= GA_KERNEL_PROP_START && property <= GA_KERNEL_PROP_TYPES);
    fail(exists ? GA_VALUE_ERROR : GA_INVALID_ERROR, "{} is no property of this kind of handle",
         property);
  }
}

} // namespace

int gpucontext_property(gpucontext *ctx, int prop_id, void *res) {
  return guard([&] { context_property(unwrap(ctx), prop_id, res); });
}

int gpudata_property(gpudata *buf, int prop_id, void *res) {
  return guard([&] {
    const Buffer &buffer = unwrap(buf);
    switch (prop_id) {
    case GA_BUFFER_PROP_CTX: return answer<gpucontext *>(res, &buffer.context());
    case GA_BUFFER_PROP_REFCNT: return answer<unsigned>(res, buffer.use_count());
    case GA_BUFFER_PROP_SIZE: return answer<size_t>(res, buffer.size());
    default: return context_property(buffer.context(), prop_id, res);
    }
  });
}

int gpukernel_property(gpukernel *k, int prop_id, void *res) {
  return guard([&] {
    const Kernel &kernel = unwrap(k);
    const ga_function_info &attributes = kernel.entry().function->attributes;
    switch (prop_id) {
    case GA_KERNEL_PROP_CTX: return answer<gpucontext *>(res, &kernel.context());
    case GA_KERNEL_PROP_MAXLSIZE:
      return answer<size_t>(res, most_threads(attributes, kernel.context().info()));
    case GA_KERNEL_PROP_PREFLSIZE:
      return answer<size_t>(res, block_multiple(attributes, kernel.context().info()));
    case GA_KERNEL_PROP_NUMARGS:
      return answer<unsigned>(res, static_cast<unsigned>(kernel.types().size()));
    case GA_KERNEL_PROP_TYPES: return answer<const int *>(res, kernel.types().data());
    default: return context_property(kernel.context(), prop_id, res);
    }
  });
}
