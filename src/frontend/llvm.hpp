// LLVM's C API, from the library that goes with the Clang in use, and owners and ranges over it.
#pragma once

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ga::frontend {

/// Null if this version of LLVM lacks the function.
void *find_in_llvm(const char *name);
/// Fails if it does.
void *need_in_llvm(const char *name);

/// A function of LLVM's by its name, as in LLVM(TypeOf)(value). Each place looks it up once.
#define LLVM(name) LLVM_AS(name, decltype(LLVM##name))
/// The same for one that the oldest headers do not declare.
#define LLVM_AS(name, ...)                                                                         \
  ([] {                                                                                            \
    static auto *const function = reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(               \
        ::ga::frontend::need_in_llvm("LLVM" #name));                                               \
    return function;                                                                               \
  }())

struct Dispose {
  void operator()(LLVMContextRef context) const;
  void operator()(LLVMModuleRef module) const;
  void operator()(LLVMBuilderRef builder) const;
  void operator()(LLVMMemoryBufferRef buffer) const;
  void operator()(LLVMTargetMachineRef machine) const;
  void operator()(LLVMPassBuilderOptionsRef options) const;
  void operator()(char *message) const;
};

template <class Ref>
using Owned = std::unique_ptr<std::remove_pointer_t<Ref>, Dispose>;
using Module = Owned<LLVMModuleRef>;
using Builder = Owned<LLVMBuilderRef>;
using Message = Owned<char *>;

/// Left to itself, LLVM prints its diagnostics, and exits at an error.
class Context {
public:
  Context();
  LLVMContextRef get() const { return context_.get(); }
  /// Fails if LLVM has reported an error.
  void check() const;

private:
  std::unique_ptr<std::string> errors_;
  Owned<LLVMContextRef> context_;
};

/// From bitcode or text.
Module read_module(const Context &context, const std::string &bytes);

/// The pipeline is written as for `opt -passes`.
void run_passes(LLVMModuleRef module, const std::string &pipeline,
                LLVMTargetMachineRef machine = nullptr);
/// Fails if the module is not well formed, which LLVM's passes would crash on.
void verify(LLVMModuleRef module);

// These are copies, so what they list may be erased meanwhile.
using Values = std::vector<LLVMValueRef>;
Values functions(LLVMModuleRef module);
Values globals(LLVMModuleRef module);
std::vector<LLVMBasicBlockRef> blocks(LLVMValueRef function);
Values instructions(LLVMBasicBlockRef block);
Values instructions(LLVMValueRef function);
Values parameters(LLVMValueRef function);
Values operands(LLVMValueRef value);
Values users(LLVMValueRef value);

std::string_view name_of(LLVMValueRef value);
std::string text_of(LLVMValueRef value);
/// Empty for anything but a direct call.
std::string_view callee_name(LLVMValueRef instruction);
/// Of an instruction or a constant expression, else 0.
LLVMOpcode opcode_of(LLVMValueRef value);

/// The number of an attribute such as "noinline".
unsigned attribute_kind(std::string_view name);
/// The index of the attributes of a function itself. Its parameters count from 1.
constexpr auto whole_function = static_cast<LLVMAttributeIndex>(LLVMAttributeFunctionIndex);
void add_attribute(LLVMValueRef function, std::string_view name);

struct Place {
  std::string file;
  unsigned line = 0;

  std::string text() const { return file + ':' + std::to_string(line); }
};

/// The user's line of an instruction or a function. For code from a library, that of its call.
Place place_of(LLVMValueRef value);

} // namespace ga::frontend
