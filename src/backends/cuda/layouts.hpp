// Asks the compiler for the sizes and the members of the structs that kernels take.
#pragma once

#include "backends/cuda/signature.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace ga::cuda {

class LayoutProbe {
public:
  explicit LayoutProbe(const ga_build &build);

  /// It goes after probe.cu.
  std::string text() const;
  /// The name expression that asks about a kernel, and the reading of its answer.
  static std::string expression(const std::string &kernel);
  void read(std::string_view lowered, std::vector<KernelParam> &params) const;

private:
  std::vector<std::string> names_; ///< That a member may have.
};

} // namespace ga::cuda
