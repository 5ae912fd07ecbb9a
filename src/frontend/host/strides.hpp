// Which integers and addresses go up evenly from one lane of a gang to the next.
#pragma once

#include "backends/host_image.hpp"
#include "frontend/host/code.hpp"
#include "frontend/uniformity.hpp"

#include <optional>

namespace ga::frontend::host {

struct Stride {
  int64_t step;
  /// Otherwise it is only likely, as when an index may wrap round, and the code must check.
  bool is_exact;

  bool operator==(const Stride &) const = default;
};

/// A kernel, as gangs of one form would run it.
class GangAnalysis {
public:
  GangAnalysis(const Code &code, const FlowGraph &graph, host_image::Form form);

  std::optional<Stride> stride_of(Value value) const;
  /// Whether even operands always give an even result. If not, it is even when its ends are.
  static bool is_linear(Value instruction);
  /// The room that each lane has of a local variable.
  size_t lane_bytes(Value variable) const;

  const FlowGraph &graph;
  const host_image::Form form;
  const unsigned lanes;
  const Uniformity uniformity;

private:
  std::optional<Stride> find_stride(Value instruction) const;
  std::optional<Stride> common_stride(const Values &values) const;
  std::optional<int64_t> step_of(Value instruction, const std::vector<int64_t> &steps) const;
  std::optional<int64_t> step_of_bits(Value instruction, int64_t step) const;
  std::optional<int64_t> step_of_address(Value instruction,
                                         const std::vector<int64_t> &steps) const;

  const Code &code_;
  std::unordered_map<Value, std::optional<Stride>> strides_;
};

bool is_division(Value instruction);

} // namespace ga::frontend::host
