// The instructions of one kernel as statements.
#pragma once

#include "frontend/opencl/cooperation.hpp"
#include "frontend/opencl/structure.hpp"

#include <unordered_set>

namespace ga::frontend::opencl {

struct Line {
  std::string text;
  Value from; ///< The instruction, or null.
};

using Lines = std::vector<Line>;
/// A value's numbers. A pointer among them is a ulong.
using Parts = std::vector<Expr>;

class Body {
public:
  Body(Value function, const FlowGraph &graph, const Structure &structure, const DataLayout &layout,
       Objects &objects, const Cooperation &cooperation);

  const Lines &code(int node) const { return code_[node]; }
  /// Sets the phis of `to`.
  Lines edge(int from, int to);
  /// Whether `from` branches to `to`, which is not its last choice.
  Expr condition(int from, int to, bool is_negated);

private:
  // Values, in body.cpp.
  void write(Value instruction);
  void say(std::string text) { code_[node_].push_back({std::move(text), current_}); }
  Parts parts(Value value);
  Expr number(Value value) { return parts(value).at(0); }
  Address address(Value pointer);
  Address computed_address(Value pointer);
  Parts computed_parts(Value value);
  Parts rearranged(Value value);
  Parts bit_cast(Value value);
  Expr pointer_comparison(Value comparison);
  Address pointer_from(Value value, const Expr &bits);
  void define(Value instruction, Parts values);
  void define(Value instruction, const Address &value);
  void declare_phi(Value phi);
  bool is_in_scope(int declared, Value value) const;
  bool may_be_alias(Value instruction) const;
  bool is_set_at_once(Value phi) const;
  /// A variable for `instruction`, or for its own use within it if `is_private`.
  std::string variable(Value instruction, const std::string &type, const std::string &value,
                       bool is_private = false);
  Expr temporary(const Expr &value, size_t width = 1);

  // Memory, in accesses.cpp.
  Expr load_part(const Address &from, Access access);
  void store_part(const Address &to, Access access, const Expr &value);
  bool is_one_vector(Type type, const Address &address, size_t align) const;
  Parts load(Value instruction);
  void store(Value instruction);
  void copy_or_fill(Value instruction);
  Expr update(Value instruction);
  Parts compare_and_swap(Value instruction);

  // Calls, in calls.cpp.
  Parts called(Value instruction);
  Parts cooperate(Value instruction, std::string_view name);
  void cut_loops_with_waits();
  Parts print(Value instruction);
  void fail(Value instruction);
  Parts built_in(Value instruction);

  const FlowGraph &graph_;
  const Structure &structure_;
  const DataLayout &layout_;
  Objects &objects_;
  const Cooperation &cooperation_;
  std::unordered_set<Value> folded_;
  std::unordered_map<Value, Parts> parts_;
  std::unordered_map<Value, Address> addresses_;
  std::vector<Lines> code_;
  int node_ = 0;
  Value current_ = nullptr;
  unsigned turns_ = 0;
};

/// The lanes of a variable that is a vector, or the variable itself.
Parts lanes_of(const Expr &variable, size_t width);

} // namespace ga::frontend::opencl
