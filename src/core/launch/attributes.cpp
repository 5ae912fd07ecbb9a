#include "core/launch/attributes.hpp"

#include "core/device/assumptions.hpp"
#include "core/launch/occupancy.hpp"

namespace ga {

KernelAttributes::KernelAttributes(const Entry &entry)
    : device_(entry.module->context().info()), signature_(entry.function->signature),
      values_(entry.function->attributes), context_(&entry.module->context()),
      function_(entry.function) {
  context_->check_alive();
}

KernelAttributes::KernelAttributes(const ga_device_info &device, const Signature &signature)
    : device_(device), signature_(signature), values_(signature.attributes) {}

KernelAttributes KernelAttributes::of(Program &program, size_t index) {
  const Signature &signature = program.signature(index);
  if (program.target().context) return KernelAttributes(program.entry(signature));
  return {*program.target().info, signature};
}

size_t KernelAttributes::get(int attribute) const {
  const std::pair<size_t, const char *> table[] = {
      {values_.constant_bytes, "constant bytes"}, {values_.local_bytes, "local bytes"},
      {values_.shared_bytes, "shared bytes"},     {values_.registers, "registers"},
      {values_.max_threads, "most threads"},      {values_.block_multiple, "block multiple"}};
  if (attribute < 0 || attribute > GA_KERNEL_BLOCK_MULTIPLE)
    fail(GA_VALUE_ERROR, "unknown kernel attribute {}", attribute);
  const auto &[value, name] = table[attribute];
  if (value == GA_UNKNOWN)
    fail(GA_DEVSUP_ERROR, "{}: {} does not report a kernel's {}", signature_.name,
         context_ ? context_->device().id() : "the compiler", name);
  return value;
}

gpuoccupancy KernelAttributes::occupancy(size_t block, size_t shared) const {
  if (block == 0)
    fail(GA_VALUE_ERROR, "{}: a block of 0 threads has no occupancy", signature_.name);
  const Occupancy model = modelled_occupancy(device_, values_, block, shared);
  size_t blocks = model.blocks;
  const bool is_legal = block <= values_.max_threads &&
                        shared <= device_.shared_per_block - static_shared_bytes(values_);
  if (context_ && context_->backend().function_occupancy && is_legal) {
    const auto alive = context_->keep_alive();
    context_->call(&ga_backend::function_occupancy, function_->native.get(), block, shared,
                   &blocks);
  }
  const double fraction =
      device_.kind == GA_KIND_CPU
          ? static_cast<double>(blocks)
          : static_cast<double>(blocks * block) / static_cast<double>(resident_threads(device_));
  return {0, blocks, model.blocks, fraction, model.limited_by};
}

size_t KernelAttributes::resident_blocks(size_t block, size_t shared) const {
  const size_t blocks = occupancy(block, shared).blocks * device_.multiprocessors;
  const size_t cluster = values_.cluster[0] * values_.cluster[1] * values_.cluster[2];
  if (blocks == 0 || cluster == 0 || !context_->backend().function_clusters) return blocks;
  size_t clusters = 0;
  const auto alive = context_->keep_alive();
  context_->call(&ga_backend::function_clusters, function_->native.get(), block, shared, &clusters);
  return clusters * cluster;
}

gpukernel_info describe_kernel(const Signature &signature) {
  const auto &block = signature.required_block;
  return {0,
          signature.name.c_str(),
          signature.listed_count,
          signature.packed_size,
          {block[0], block[1], block[2]},
          signature.params.size() - signature.listed_count,
          signature.problem.empty() ? nullptr : signature.problem.c_str(),
          signature.is_translated()};
}

gpuparam describe_param(const Signature &signature, size_t index) {
  if (index >= signature.params.size())
    fail(GA_VALUE_ERROR, "{}: parameter {} is out of range: the kernel has {}", signature.name,
         index, signature.params.size());
  const Param &param = signature.params[index];
  return {0,
          param.name.c_str(),
          param.type.c_str(),
          param.host_size,
          param.offset,
          param.typecode,
          param.flags & ~GA_PARAM_SPLIT_VIEW,
          param.struct_bytes,
          param.first_field.get(),
          param.rank()};
}

} // namespace ga
