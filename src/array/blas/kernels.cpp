#include "array/blas/kernels.hpp"

#include "array/run/elementwise.hpp"
#include "array/run/fold_runner.hpp"
#include "core/types.hpp"

#include <bit>

namespace ga::array::blas {
namespace {

/// Unsigned integers overflow as NumPy's do. A sum of booleans in floats never gets back to 0.
Element sum_type(const Element &type) {
  if (type.is_integer()) return element_of(type.size == 8 ? GA_ULONG : GA_UINT);
  return type.kind == Kind::boolean ? element_of(GA_FLOAT) : computed_as(type);
}

/// alpha or beta, as a word of a plan.
int64_t factor_word(double value, const Element &sum) {
  if (sum.is_integer()) return static_cast<int64_t>(value);
  if (sum.typecode == GA_DOUBLE) return std::bit_cast<int64_t>(value);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

KernelSource tiled_source(const Element &type, size_t side, size_t each) {
  const Element sum = sum_type(type);
  const std::string definitions =
      formatted("#define GA_STORED {}\n#define GA_SUM {}\n#define GA_LOAD(x) {}\n"
                "#define GA_STORE(x) {}\n#define GA_SIDE {}\n#define GA_EACH {}\n",
                type.name, sum.name, cast(type, sum, "(x)"), cast(sum, type, "(x)"), side, each);
  constexpr const char *code =
#include "product.cluda.inc"
      ;
  return {definitions + code, "product", flags_for_type(type.typecode)};
}

/// A square block, each of whose threads works out a square of results.
struct Tiling {
  size_t side;
  size_t each;

  size_t block_threads() const { return side * side; }
};

void multiply_in_tiles(const Product &product, size_t count, Buffer *offsets, size_t first) {
  Context &context = product.context();
  const Element &type = product.c.type;
  const auto tiling_for = [&](const Machine &machine) {
    const size_t side = size_t{1} << std::countr_zero(machine.block) / 2;
    return Tiling{side, std::min(product.m(), product.n()) >= 3 * side ? 4U : 1U};
  };
  const auto kernel_for = [&](const Tiling &made) -> auto & {
    const std::array<int, 4> key{type.typecode, static_cast<int>(made.each),
                                 static_cast<int>(made.side)};
    return ready_made<GeneratedKernel>(context, key, [&] {
      return std::make_unique<GeneratedKernel>(context, tiled_source(type, made.side, made.each));
    });
  };
  const auto [tiling, kernel] = plan_that_fits(machine_of(context), tiling_for, kernel_for);
  const auto [side, each] = tiling;

  PackedArguments plan;
  for (const size_t size : {count, product.m(), product.n(), product.k()})
    plan.push_back(static_cast<int64_t>(size));
  plan.push_back(offsets ? static_cast<int64_t>(first) : -1);
  const auto itemsize = static_cast<int64_t>(type.size);
  for (const Array *operand : product.operands()) {
    plan.push_back(operand->layout.offset / itemsize);
    for (const int64_t stride : operand->layout.strides) plan.push_back(stride / itemsize);
  }
  for (const double factor : {product.alpha, product.beta})
    plan.push_back(factor_word(factor, sum_type(type)));

  Buffer *const a = product.a.buffer.get();
  Buffer *const buffers[] = {product.c.buffer.get(), a, product.b.buffer.get(),
                             offsets ? offsets : a};
  const size_t tiles = divide_up(product.m(), side * each) * divide_up(product.n(), side * each);
  kernel->launch(count * tiles * side * side, side * side, plan, buffers);
}

/// Reduces the products a[i, k] b[k, j] over k, into `sums`.
void sum_products(const Array &sums, Array a, Array b) {
  Context &context = sums.context();
  const Element type = a.type;
  auto &sum = ready_made<FoldRunner>(context, {type.typecode, sums.type.typecode}, [&] {
    const Element total = sum_type(type);
    const std::string map = type.kind == Kind::complex
                                ? "ga_cmul(x, y)"
                                : cast(type, total, "x") + " * " + cast(type, total, "y");
    const std::string finish = "out = " + cast(total, sums.type, "a");
    const Variables variables{{output("out", sums.type), input("x", type), input("y", type)}, {}};
    return std::make_unique<FoldRunner>(context, Fold{variables, total, map, "a + b", "0", finish});
  });
  Sizes shape = sums.layout.shape;
  shape.push_back(a.layout.shape[2]);
  insert_axis(a, 2);
  transpose(b);
  insert_axis(b, 1);
  broadcast(a.layout, shape);
  broadcast(b.layout, shape);
  const unsigned axes[] = {3};
  sum.reduce({sums, a, b}, axes);
}

void multiply_by_reduction(const Product &product) {
  if (product.alpha == 1 && product.beta == 0) return sum_products(product.c, product.a, product.b);
  Context &context = product.context();
  const Element &type = product.c.type;
  const Element sum = sum_type(type);
  const Array sums = allocate(context, sum, contiguous(product.c.layout.shape, sum.size, Order::c));
  sum_products(sums, product.a, product.b);
  auto &update = ready_made<Elementwise>(context, {type.typecode}, [&] {
    const Variables variables{{{"c", type, true, true, true}, input("sum", sum)},
                              {input("alpha", sum), input("beta", sum)}};
    return std::make_unique<Elementwise>(
        context, Expression{variables, "c = beta == 0 ? alpha * sum : alpha * sum + beta * c"});
  });
  update.run({product.c, sums}, {factor_word(product.alpha, sum), factor_word(product.beta, sum)});
}

} // namespace

bool tiles_can_multiply(const Product &product) {
  constexpr size_t rounds_per_term = 32;
  const size_t limit = machine_of(product.context()).loop_limit;
  return product.c.type.kind != Kind::complex &&
         (limit == 0 || product.k() <= limit / rounds_per_term);
}

void multiply_with_kernels(const Product &product) {
  // Tiles would leave all of a deep product with few results to one block.
  const bool is_deep = product.c.layout.count() <= 256 && product.k() >= 4096;
  if (!tiles_can_multiply(product) || is_deep || (product.is_thin() && product.k() > 1))
    return multiply_by_reduction(product);
  multiply_in_tiles(product, product.count(), nullptr, 0);
}

void multiply_at_offsets(const Product &model, Buffer &offsets, size_t first, size_t count) {
  multiply_in_tiles(model, count, &offsets, first);
}

} // namespace ga::array::blas
