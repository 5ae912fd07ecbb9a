/// The kernels and sizes on which launch shapes are compared.
#pragma once

#include "report.hpp"
#include "shape_sweep.hpp"

namespace bench {

struct KernelSet {
  std::string name; ///< Its kernels are all those of kernels/shape_NAME.cu.
  std::vector<size_t> sizes;
};

extern const KernelSet main_set, check_set;

struct ShapeCase {
  std::string label; ///< The kernel, its form and n, with commas between them.
  Kernel &kernel;    ///< Its arguments are set.
  size_t n;
  /// Fails unless a launch in this shape gives the right result.
  std::function<void(const Shape &)> check;
};

std::vector<std::string> kernel_names(const Program &program);
std::string form_name(bool loops);
std::string extent_text(const Extent &extent, unsigned int nd);
/// The grid and the block of a launch in one dimension.
std::string shape_text(const Shape &shape);

void for_each_case(const Device &device, const KernelSet &set, bool loops,
                   const std::function<void(const ShapeCase &)> &visit);

/// Rows for the geometric mean of the ratios, and for the worst.
void summarise(const std::string &what, const std::vector<double> &ratios, Target mean,
               Target worst = no_target);

} // namespace bench
