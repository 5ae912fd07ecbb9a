#include "frontend/opencl/storage.hpp"

#include "backends/cuda_types.hpp"
#include "frontend/opencl/origins.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ga::frontend::opencl {
namespace {

/// Every device has 64 KiB of constant memory, of which drivers use some.
constexpr size_t most_table_bytes = size_t{48} << 10;

/// Whether the pointer is kept, or may meet one into another space.
bool escapes(Value pointer) {
  return std::ranges::any_of(users(pointer), [&](Value user) {
    const LLVMOpcode opcode = opcode_of(user);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast) return escapes(user);
    return opcode != LLVMLoad && !only_prints(user) &&
           !callee_name(user).starts_with("llvm.memcpy");
  });
}

std::string initial_bytes(Value global, const DataLayout &layout) {
  try {
    return layout.bytes_of(LLVM(GetInitializer)(global));
  } catch (const Refusal &refusal) {
    throw Refusal(fmt::format("{} cannot be used: {}", short_name(global), refusal.what()));
  }
}

} // namespace

Array::Array(Type type, size_t count, size_t align, const DataLayout &layout)
    : align(std::max(align, layout.align_of(type))) {
  const size_t bytes = layout.size_of(type) * count;
  element = element_of(type).value_or(Scalar::uint(8));
  length = std::max<size_t>((bytes + element.size() - 1) / element.size(), 1);
  // CUDA code reads plain arrays as float4, since nvcc happens to align them. NVIDIA's OpenCL
  // does not.
  constexpr size_t widest_access = 16;
  this->align =
      std::max(this->align, std::min(widest_access, std::bit_floor(length * element.size())));
}

std::string Array::declaration(const std::string &name) const {
  const std::string text = fmt::format("{} {}[{}]", element.name(), name, length);
  return align > element.size() ? fmt::format("{} __attribute__((aligned({})))", text, align)
                                : text;
}

std::string short_name(Value global) {
  const std::string_view symbol = name_of(global);
  // Clang's own, as __const.function.table, end in the name that they have in the source.
  if (!symbol.starts_with("_Z")) return std::string(symbol.substr(symbol.rfind('.') + 1));
  const std::string name = plugin::demangled(std::string(symbol));
  return name.substr(name.rfind(':') + 1);
}

std::optional<Address> Storage::table(Value global) {
  if (const auto found = tables_.find(global); found != tables_.end()) return found->second;
  Type type = LLVM(GlobalGetValueType)(global);
  if (!LLVM(IsGlobalConstant)(global) || LLVM(IsExternallyInitialized)(global) ||
      indexes_.contains(global) || table_bytes_ + layout_.size_of(type) > most_table_bytes ||
      (!has_spaces_ && escapes(global)))
    return std::nullopt;
  Array array(type, 1, LLVM(GetAlignment)(global), layout_);
  std::string bytes = initial_bytes(global, layout_);
  bytes.resize(array.length * array.element.size());
  // A device may lack doubles, and an infinity or a NaN has no literal.
  const auto list = [&] {
    std::string text;
    for (size_t i = 0; i < array.length; ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, &bytes[i * array.element.size()], array.element.size());
      text += (i % 8 == 0 ? "\n  " : " ") + literal(array.element, bits).text + ',';
    }
    return text;
  };
  if (array.element == Scalar::real(64) || list().find("as_") != std::string::npos)
    array.element = Scalar::uint(array.element.bits);
  // No kernel's own names begin so.
  const std::string name = "ga_" + names_.fresh("table_" + short_name(global));
  definitions_ += fmt::format("__constant {} = {{{}\n}};\n\n", array.declaration(name), list());
  table_bytes_ += bytes.size();
  return tables_[global] = {name, {Space::constant, array.element, false, true}};
}

size_t Storage::buffer(Value global) {
  if (const auto found = indexes_.find(global); found != indexes_.end()) return found->second;
  buffers_.push_back({std::string(name_of(global)),
                      layout_.size_of(LLVM(GlobalGetValueType)(global)),
                      initial_bytes(global, layout_)});
  return indexes_[global] = buffers_.size() - 1;
}

size_t Storage::text(const std::string &text) {
  const auto number = static_cast<size_t>(std::ranges::find(texts_, text) - texts_.begin());
  if (number == texts_.size()) texts_.push_back(text);
  return number;
}

} // namespace ga::frontend::opencl
