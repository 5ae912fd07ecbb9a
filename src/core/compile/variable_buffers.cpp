#include "core/compile/variable_buffers.hpp"

#include <algorithm>

namespace ga {

VariableBuffers::Memory::Memory(Context &context, size_t size)
    : native(context.resources(), context.backend().memory_free[GA_MEMORY_DEVICE]), size(size) {
  void *host = nullptr;
  context.call(&ga_backend::memory_new, GA_MEMORY_DEVICE, std::max<size_t>(size, 1), native.out(),
               &host);
}

void VariableBuffers::allocate(Context &context, const Binary &binary) {
  if (binary.storage.empty()) return;
  // A stream of its own, so that a build waits for none of the user's work.
  Resource stream(context.resources(), context.backend().stream_free);
  const auto alive = context.keep_alive();
  context.call(&ga_backend::stream_new, 0, 0, stream.out());
  for (const auto &[symbol, size, initial] : binary.storage) {
    ga_memory memory = memories_.try_emplace(symbol, context, size).first->second.native.get();
    if (initial.size() < size)
      context.call(&ga_backend::fill, stream.get(), memory, size_t{0}, size,
                   static_cast<unsigned char>(0));
    if (size != 0 && !initial.empty())
      context.call(&ga_backend::write, stream.get(), memory, size_t{0}, initial.data(),
                   std::min(initial.size(), size), 1);
  }
  context.call(&ga_backend::stream_sync, stream.get());
}

const VariableBuffers::Memory &VariableBuffers::find(const std::string &symbol) const {
  const auto found = memories_.find(symbol);
  if (found == memories_.end()) fail(GA_VALUE_ERROR, "the program has no variable {}", symbol);
  return found->second;
}

HiddenArguments::HiddenArguments(const Signature &signature, const VariableBuffers &buffers) {
  for (const std::string &symbol : signature.translated.variables)
    values_.push_back(buffers.find(symbol).native.get());
  if (values_.empty()) return;
  addresses_.resize(signature.native_count());
  sizes_.resize(signature.native_count() + values_.size(), sizeof(ga_memory));
  for (ga_memory &value : values_) addresses_.push_back(&value);
}

void HiddenArguments::append_to(ga_launch &launch) const {
  std::copy_n(launch.args, launch.arg_count, addresses_.begin());
  std::copy_n(launch.arg_sizes, launch.arg_count, sizes_.begin());
  launch.args = addresses_.data();
  launch.arg_sizes = sizes_.data();
  launch.arg_count = addresses_.size();
}

} // namespace ga
