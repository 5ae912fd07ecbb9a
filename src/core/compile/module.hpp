// A binary that is loaded into a context.
#pragma once

#include "core/compile/binary.hpp"
#include "core/memory/buffer.hpp"

namespace ga {

class Module;

/// A kernel of a module. All handles to it share this.
struct Function {
  Function(Module &module, const Signature &signature);

  const Signature &signature;
  ga_function_info attributes{};
  Resource native;
  Hints applied; ///< Guarded by the context's lock.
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
  /// Every launch reads the module, as it may its variables.
  Access access() { return {&history_, false}; }

  /// `signature` is one of the binary's.
  Function &function(const Signature &signature);
  Ref<Buffer> variable(std::string_view name);

private:
  void load(const Binary &binary);

  Ref<Context> context_;
  std::shared_ptr<const Binary> binary_;
  Resource native_;
  History history_;
  std::mutex mutex_;
  std::unordered_map<const Signature *, Function> functions_;
};

} // namespace ga
