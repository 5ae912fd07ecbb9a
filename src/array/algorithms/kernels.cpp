#include "array/algorithms/kernels.hpp"

#include "array/codegen/memo.hpp"
#include "array/run/assign.hpp"
#include "core/types.hpp"

namespace ga::array {
namespace {

std::string_view algorithm_file(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
      {
          "count",
#include "count.cluda.inc"
      },
      {
          "draw",
#include "draw.cluda.inc"
      },
      {
          "hermitian",
#include "hermitian.cluda.inc"
      },
      {
          "order",
#include "order.cluda.inc"
      },
      {
          "pick",
#include "pick.cluda.inc"
      },
      {
          "prefix",
#include "prefix.cluda.inc"
      },
      {
          "search",
#include "search.cluda.inc"
      },
      {
          "select",
#include "select.cluda.inc"
      },
      {
          "sort_radix",
#include "sort_radix.cluda.inc"
      },
      {
          "sort_short",
#include "sort_short.cluda.inc"
      },
  };
  for (const auto &[known, text] : files)
    if (known == name) return text;
  fail(GA_MISC_ERROR, "the device code {} is not in the library", name);
}

const char *infinity_bits(const Element &type) {
  switch (type.typecode) {
  case GA_HALF: return "0x7c00";
  case GA_BFLOAT16: return "0x7f80";
  case GA_FLOAT: return "0x7f800000";
  case GA_DOUBLE: return "0x7ff0000000000000";
  default: return "0";
  }
}

KernelSource source_of(const Algorithm &algorithm, const Macros &macros, const Machine &machine) {
  std::string text = prelude(3, algorithm.narrow, machine) + "\n" + macros.text();
  for (const std::string_view file : algorithm.files)
    if (!file.empty()) text += formatted("#line 1 \"{}\"\n{}\n", file, algorithm_file(file));
  return {std::move(text), algorithm.name, macros.flags(),
          (2 + algorithm.fields) * sizeof(int64_t)};
}

} // namespace

Macros &Macros::set(std::string_view name, std::string_view text) {
  text_.append("#define ").append(name).append(" ").append(text).append("\n");
  return *this;
}

Macros &Macros::set(std::string_view name, size_t number) {
  return set(name, std::to_string(number));
}

Macros &Macros::set(std::string_view name, const Element &type) {
  flags_ |= flags_for_type(type.typecode);
  return set(name, type.name);
}

Macros &Macros::set_order(const Element &type) {
  return set("GA_BITS", bits_of_size(type.size)).set("GA_INFINITY", infinity_bits(type));
}

size_t order_flip(const Element &type, bool descending) {
  const uint64_t sign = type.kind == Kind::signed_integer ? uint64_t{1} << (8 * type.size - 1) : 0;
  return descending ? ~sign : sign;
}

GeneratedKernel &algorithm_kernel(Context &context, const Algorithm &algorithm,
                                  const Macros &macros) {
  struct Part : ContextPart {
    explicit Part(Context &) {}
    void drop_caches() noexcept override { kernels.clear(); }
    Memo<std::string, GeneratedKernel> kernels;
  };
  const std::string key = macros.text() + algorithm.name + (algorithm.narrow ? " narrow" : "");
  return context.part<Part>().kernels.get(key, [&] {
    return std::make_unique<GeneratedKernel>(context,
                                             source_of(algorithm, macros, machine_of(context)));
  });
}

void launch_on(GeneratedKernel &kernel, size_t threads, size_t block,
               std::initializer_list<const Array *> arrays, std::initializer_list<size_t> fields) {
  PackedArguments plan;
  SmallVector<Buffer *> buffers;
  for (const Array *array : arrays) {
    if (plan.size() < 2)
      plan.push_back(array->layout.offset / static_cast<int64_t>(array->type.size));
    buffers.push_back(array->buffer.get());
  }
  plan.insert(plan.end(), fields.begin(), fields.end());
  kernel.launch(threads, block, plan, {buffers.data(), buffers.size()});
}

Array new_array(Context &context, const Element &type, Sizes shape) {
  return allocate(context, type, contiguous(std::move(shape), type.size, Order::c));
}

Array packed(const Array &array, const Element &type) {
  if (array.type.typecode == type.typecode && array.layout.is_contiguous(Order::c) &&
      array.is_aligned(type.size))
    return array;
  Array copy = new_array(array.context(), type, array.layout.shape);
  assign(copy, array);
  return copy;
}

Array flattened(const Array &array) {
  Array vector = packed(array);
  vector.layout.shape = {array.layout.count()};
  vector.layout.strides = {static_cast<int64_t>(array.type.size)};
  return vector;
}

} // namespace ga::array
