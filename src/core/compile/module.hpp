// A binary that is loaded into a context.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/variable_buffers.hpp"
#include "core/memory/buffer.hpp"

namespace ga {

class Module;

/// The memory that a launch may use besides its buffers. Each includes those before it.
enum class Reach : char { arguments, reads_variables, writes_variables, anywhere };

/// A kernel of a module. All handles to it share this.
struct Function {
  Function(Module &module, const Signature &signature);

  const Signature &signature;
  ga_function_info attributes{};
  Resource native;
  Resource compact;           ///< The same for compact views, or empty.
  size_t compact_threads = 0; ///< The most in a block of that.
  HiddenArguments hidden;
  Reach reach = Reach::arguments;
  /// The parameters that could take an address as a number, where the code is not known.
  std::vector<size_t> wide_integers;
  uint64_t checked_number = 0; ///< By which a checked kernel's report names it.
  Hints applied;               ///< Guarded by the context's lock.
};

class Module : public Counted<Module> {
public:
  /// Loads a binary that this library built.
  Module(Context &context, std::shared_ptr<const Binary> binary);
  /// Loads a file from the vendor's tools, and asks the driver for its kernels.
  Module(Context &context, std::string image);
  /// Leaves the module loaded until its launches have ended.
  static void destroy(Module *module) noexcept;

  Context &context() const { return *context_; }
  const std::shared_ptr<const Binary> &binary() const { return binary_; }
  ga_module native() const { return native_.get(); }
  ga_module compact() const { return compact_.get(); }
  /// True where it is not known.
  bool has_variables() const { return has_variables_; }
  const VariableBuffers &variable_buffers() const { return variable_buffers_; }
  /// What a launch does to the module. One that reaches anywhere needs all_memory() as well.
  Access access(Reach reach) {
    const bool uses_variables = reach == Reach::reads_variables || reach == Reach::writes_variables;
    return {uses_variables ? &variables_ : &code_, reach == Reach::writes_variables};
  }

  /// `signature` is one of the binary's.
  Function &function(const Signature &signature);
  Ref<Buffer> variable(std::string_view name);

private:
  void load(const Binary &binary);

  Ref<Context> context_;
  std::shared_ptr<const Binary> binary_;
  Resource native_;
  Resource compact_;
  VariableBuffers variable_buffers_;
  bool has_variables_ = false;
  History code_;
  History variables_; ///< All of them, as one buffer.
  std::mutex mutex_;
  std::unordered_map<const Signature *, Function> functions_;
};

} // namespace ga
