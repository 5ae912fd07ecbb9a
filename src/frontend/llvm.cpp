#include "frontend/llvm.hpp"

#include "backends/entry.hpp"
#include "frontend/clang.hpp"

#include <dlfcn.h>

namespace ga::frontend {
namespace {

using plugin::fail;

/// LLVM's symbols carry its version, so it lives beside another that an OpenCL driver has loaded.
void *open_llvm() {
  const int version = clang().version;
  const auto prefix = std::filesystem::canonical(clang().path).parent_path().parent_path();
  std::string problem;
  for (const std::filesystem::path &folder : {prefix / "lib", prefix / "lib64", {}})
    for (const char *pattern : {"libLLVM.so.{}.1", "libLLVM-{}.so.1", "libLLVM-{}.so"}) {
      const auto path = folder / fmt::format(fmt::runtime(pattern), version);
      if (void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
      if (std::error_code missing; problem.empty() && !folder.empty() && exists(path, missing))
        problem = dlerror();
    }
  if (!problem.empty())
    fail(GA_LOAD_ERROR, "the LLVM of {} did not load: {}; set GPUARRAY_CLANG to another Clang",
         clang().path, problem);
  fail(GA_LOAD_ERROR, "{0} has no libLLVM of version {1}; install libllvm{1}", clang().path,
       version);
}

template <class Item, class Next>
std::vector<Item> chain(Item first, Next next) {
  std::vector<Item> items;
  for (Item item = first; item; item = next(item)) items.push_back(item);
  return items;
}

std::string file_of(LLVMMetadataRef scope) {
  LLVMMetadataRef file = LLVM(DIScopeGetFile)(scope);
  unsigned size = 0;
  const char *name = file ? LLVM(DIFileGetFilename)(file, &size) : "";
  return {name, size};
}

bool is_library_file(std::string_view file) {
  return file == "cluda.h" || file == "gpuarray/view.cuh" || file.starts_with("<built-in>/") ||
         file.find("/include/c++/") != file.npos;
}

} // namespace

void *find_in_llvm(const char *name) {
  static void *const library = open_llvm();
  return dlsym(library, name);
}

void *need_in_llvm(const char *name) {
  void *function = find_in_llvm(name);
  if (!function) fail(GA_LOAD_ERROR, "the LLVM of {} lacks {}", clang().path, name);
  return function;
}

void Dispose::operator()(LLVMContextRef context) const { LLVM(ContextDispose)(context); }
void Dispose::operator()(LLVMModuleRef module) const { LLVM(DisposeModule)(module); }
void Dispose::operator()(LLVMBuilderRef builder) const { LLVM(DisposeBuilder)(builder); }
void Dispose::operator()(LLVMMemoryBufferRef buffer) const { LLVM(DisposeMemoryBuffer)(buffer); }
void Dispose::operator()(char *message) const { LLVM(DisposeMessage)(message); }
void Dispose::operator()(LLVMTargetMachineRef machine) const {
  LLVM(DisposeTargetMachine)(machine);
}
void Dispose::operator()(LLVMPassBuilderOptionsRef options) const {
  LLVM(DisposePassBuilderOptions)(options);
}

Context::Context() : errors_(std::make_unique<std::string>()), context_(LLVM(ContextCreate)()) {
  const auto keep = [](LLVMDiagnosticInfoRef info, void *errors) noexcept {
    if (LLVM(GetDiagInfoSeverity)(info) == LLVMDSError)
      *static_cast<std::string *>(errors) += Message(LLVM(GetDiagInfoDescription)(info)).get();
  };
  LLVM(ContextSetDiagnosticHandler)(get(), keep, errors_.get());
}

void Context::check() const {
  if (!errors_->empty()) fail(GA_IMPL_ERROR, "LLVM failed: {}", *errors_);
}

Module read_module(const Context &context, const std::string &bytes) {
  LLVMModuleRef module = nullptr;
  char *problem = nullptr;
  // The parser takes the buffer over.
  if (LLVM(ParseIRInContext)(
          context.get(), LLVM(CreateMemoryBufferWithMemoryRange)(bytes.data(), bytes.size(), "", 1),
          &module, &problem))
    fail(GA_IMPL_ERROR, "LLVM cannot read a module: {}", Message(problem).get());
  return Module(module);
}

void run_passes(LLVMModuleRef module, const std::string &pipeline, LLVMTargetMachineRef machine) {
  const Owned<LLVMPassBuilderOptionsRef> options(LLVM(CreatePassBuilderOptions)());
  LLVMErrorRef error = LLVM(RunPasses)(module, pipeline.c_str(), machine, options.get());
  if (!error) return;
  const std::unique_ptr<char, void (*)(char *)> message(LLVM(GetErrorMessage)(error),
                                                        LLVM(DisposeErrorMessage));
  fail(GA_IMPL_ERROR, "LLVM's passes failed: {}", message.get());
}

void verify(LLVMModuleRef module) {
  char *text = nullptr;
  const bool is_broken = LLVM(VerifyModule)(module, LLVMReturnStatusAction, &text);
  const Message problem(text);
  if (is_broken) fail(GA_IMPL_ERROR, "the front end made invalid code: {}", problem.get());
}

Values functions(LLVMModuleRef module) {
  return chain(LLVM(GetFirstFunction)(module), LLVM(GetNextFunction));
}

Values globals(LLVMModuleRef module) {
  return chain(LLVM(GetFirstGlobal)(module), LLVM(GetNextGlobal));
}

std::vector<LLVMBasicBlockRef> blocks(LLVMValueRef function) {
  return chain(LLVM(GetFirstBasicBlock)(function), LLVM(GetNextBasicBlock));
}

Values instructions(LLVMBasicBlockRef block) {
  return chain(LLVM(GetFirstInstruction)(block), LLVM(GetNextInstruction));
}

Values instructions(LLVMValueRef function) {
  Values all;
  for (LLVMBasicBlockRef block : blocks(function))
    for (LLVMValueRef instruction : instructions(block)) all.push_back(instruction);
  return all;
}

Values parameters(LLVMValueRef function) {
  return chain(LLVM(GetFirstParam)(function), LLVM(GetNextParam));
}

Values operands(LLVMValueRef value) {
  Values all(static_cast<size_t>(LLVM(GetNumOperands)(value)));
  for (unsigned i = 0; i < all.size(); ++i) all[i] = LLVM(GetOperand)(value, i);
  return all;
}

Values users(LLVMValueRef value) {
  Values all;
  for (LLVMUseRef use : chain(LLVM(GetFirstUse)(value), LLVM(GetNextUse)))
    all.push_back(LLVM(GetUser)(use));
  return all;
}

std::string_view name_of(LLVMValueRef value) {
  size_t size = 0;
  const char *name = LLVM(GetValueName2)(value, &size);
  return {name, size};
}

std::string text_of(LLVMValueRef value) { return Message(LLVM(PrintValueToString)(value)).get(); }

std::string_view callee_name(LLVMValueRef instruction) {
  if (!LLVM(IsACallInst)(instruction)) return {};
  LLVMValueRef callee = LLVM(GetCalledValue)(instruction);
  return LLVM(IsAFunction)(callee) ? name_of(callee) : std::string_view();
}

LLVMOpcode opcode_of(LLVMValueRef value) {
  return LLVM(IsAConstantExpr)(value) ? LLVM(GetConstOpcode)(value)
                                      : LLVM(GetInstructionOpcode)(value);
}

unsigned attribute_kind(std::string_view name) {
  return LLVM(GetEnumAttributeKindForName)(name.data(), name.size());
}

void add_attribute(LLVMValueRef function, std::string_view name) {
  LLVMContextRef context = LLVM(GetTypeContext)(LLVM(TypeOf)(function));
  LLVMAttributeRef attribute = LLVM(CreateEnumAttribute)(context, attribute_kind(name), 0);
  LLVM(AddAttributeAtIndex)(function, whole_function, attribute);
}

Place place_of(LLVMValueRef value) {
  if (LLVM(IsAFunction)(value)) {
    LLVMMetadataRef function = LLVM(GetSubprogram)(value);
    return function ? Place{file_of(function), LLVM(DISubprogramGetLine)(function)} : Place{};
  }
  for (LLVMMetadataRef at = LLVM(InstructionGetDebugLoc)(value); at;
       at = LLVM(DILocationGetInlinedAt)(at)) {
    Place place{file_of(LLVM(DILocationGetScope)(at)), LLVM(DILocationGetLine)(at)};
    if (place.line != 0 && !is_library_file(place.file)) return place;
  }
  return place_of(LLVM(GetBasicBlockParent)(LLVM(GetInstructionParent)(value)));
}

} // namespace ga::frontend
