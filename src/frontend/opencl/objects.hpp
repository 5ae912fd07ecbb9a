// The parameters of a translated kernel, and the arrays that it declares.
#pragma once

#include "frontend/device_code.hpp"
#include "frontend/opencl/origins.hpp"
#include "frontend/opencl/storage.hpp"

namespace ga::frontend::opencl {

class Objects {
public:
  Objects(const Kernel &kernel, const DataLayout &layout, Storage &storage);

  /// Of a parameter that is a number.
  const Expr &number(Value parameter) const { return numbers_.at(parameter); }
  /// Null for any value but an object that the kernel uses.
  const Address *find(Value value) const;
  /// The type for a variable that holds the pointer.
  PointerType type_for(Value pointer) const;
  Storage &storage() const { return storage_; }
  const Origins &origins() const { return origins_; }

  Names names;
  Typedefs typedefs;
  /// The user's, and then the buffers.
  std::vector<std::string> parameter_list;
  std::string dynamic_shared; ///< The last parameter, if it is used.
  bool may_fail = false;
  std::vector<size_t> buffers;
  std::vector<std::string> declarations;

private:
  void add_parameter(Value parameter, const plugin::KernelParam &described);
  void add_value_parameter(Value parameter, const std::string &name, int typecode,
                           const plugin::KernelParam &described);
  void add_array(Value object, std::string_view name, Space space, const Array &array);
  void add_global(Value global);
  void add_dynamic_shared(const Values &variables);
  /// For objects that may be the same memory.
  void distrust_mixed_types(const Values &objects);

  const DataLayout &layout_;
  Storage &storage_;
  Origins origins_;
  std::unordered_map<Value, Address> addresses_;
  std::unordered_map<Value, Expr> numbers_;
};

/// A value's name without what LLVM has appended to it.
std::string_view stem_of(Value value);

} // namespace ga::frontend::opencl
