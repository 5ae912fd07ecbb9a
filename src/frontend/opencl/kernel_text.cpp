#include "frontend/opencl/kernel_text.hpp"

#include "frontend/opencl/printer.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

constexpr size_t line_width = 100;

/// A thread that has failed can only return.
void end_with_returns(Value function) {
  const Builder builder(LLVM(CreateBuilderInContext)(LLVM(GetTypeContext)(type_of(function))));
  for (Block block : blocks(function))
    if (is_dead_end(block)) {
      LLVM(InstructionEraseFromParent)(LLVM(GetBasicBlockTerminator)(block));
      LLVM(PositionBuilderAtEnd)(builder.get(), block);
      LLVM(BuildRetVoid)(builder.get());
    }
}

bool holds_address(Value constant) {
  return LLVM(IsAGlobalValue)(constant) || std::ranges::any_of(operands(constant), holds_address);
}

/// Clang fills `float *rows[] = {a, b}` by copying a constant, and OpenCL's hold no addresses.
void store_copied_addresses(Value function, const DataLayout &layout) {
  const Builder builder(LLVM(CreateBuilderInContext)(LLVM(GetTypeContext)(type_of(function))));
  for (Value copy : instructions(function)) {
    if (!callee_name(copy).starts_with("llvm.memcpy")) continue;
    Value from = operand(copy, 1);
    while (opcode_of(from) == LLVMAddrSpaceCast) from = operand(from, 0);
    if (!LLVM(IsAGlobalVariable)(from) || !LLVM(IsGlobalConstant)(from)) continue;
    Value constant = LLVM(GetInitializer)(from);
    if (!constant || !holds_address(constant) ||
        integer_value(operand(copy, 2)) != static_cast<int64_t>(layout.size_of(type_of(constant))))
      continue;
    LLVM(PositionBuilderBefore)(builder.get(), copy);
    LLVM(SetCurrentDebugLocation2)(builder.get(), LLVM(InstructionGetDebugLoc)(copy));
    LLVM(BuildStore)(builder.get(), constant, operand(copy, 0));
    LLVM(InstructionEraseFromParent)(copy);
  }
}

std::vector<std::string> all_parameters(const Objects &objects) {
  std::vector<std::string> all = objects.parameter_list;
  std::string last = objects.dynamic_shared;
  // These macros may stand for nothing, so they bring their own commas.
  if (objects.may_fail && !all.empty())
    all.back() += " GA_AND_REPORT";
  else if (objects.may_fail)
    last.insert(0, last.empty() ? "GA_REPORT" : "GA_REPORT_AND ");
  if (!last.empty()) all.push_back(last);
  return all;
}

std::string heading(const std::string &entry, const std::vector<std::string> &parameters) {
  std::string text = fmt::format("__kernel void {}(", entry);
  size_t line_start = 0;
  for (const std::string &parameter : parameters) {
    if (&parameter != parameters.data()) {
      const bool fits = text.size() - line_start + parameter.size() + 5 <= line_width;
      text += fits ? ", " : ",\n    ";
      if (!fits) line_start = text.size() - 4;
    }
    text += parameter;
  }
  return text + (parameters.empty() ? "void) {\n" : ") {\n");
}

bool is_double(Value value) { return LLVM(GetTypeKind)(type_of(value)) == LLVMDoubleTypeKind; }

std::string need_of_doubles(Value function, const std::string &code) {
  bool has_double = false;
  for (const char *word : {"double", "double2", "any_double", "any_double2", "unaligned_double"})
    has_double |= mentions(code, word);
  Value first = function;
  for (Value instruction : instructions(function))
    if (is_double(instruction) && !std::ranges::all_of(users(instruction), only_prints)) {
      first = instruction;
      has_double = true;
      break;
    }
  return has_double ? place_of(first).text() + ": it needs double precision" : "";
}

std::string need_of_wide_atomics(Value function) {
  for (Value instruction : instructions(function))
    if ((LLVM(IsAAtomicRMWInst)(instruction) || LLVM(IsAAtomicCmpXchgInst)(instruction)) &&
        scalar_of(type_of(operand(instruction, 1))).bits == 64)
      return place_of(instruction).text() + ": it needs atomics on 64 bits";
  return "";
}

/// So that a device which lacks something still builds the file's other kernels. `warp_macro` is
/// null if the text has a form that needs no warps.
void guard(KernelText &text, const char *warp_macro) {
  std::string condition;
  std::string reasons;
  for (const auto &[need, macro] :
       {std::pair{&text.needs_doubles, "cl_khr_fp64"}, std::pair{&text.needs_warps, warp_macro},
        std::pair{&text.needs_wide_atomics, "GA_HAS_WIDE_ATOMICS"}})
    if (!need->empty() && macro) {
      condition += fmt::format("{}defined({})", condition.empty() ? "" : " && ", macro);
      reasons += fmt::format("// {}.\n", comment_text(*need));
    }
  if (!condition.empty())
    text.code = fmt::format("{}#if {}\n{}#endif\n", reasons, condition, text.code);
}

/// Adds the function in one form to the text, with what that needs.
void add_definition(KernelText &text, Value function, const DataLayout &layout, Objects objects,
                    const Cooperation &cooperation) {
  const FlowGraph graph(function);
  const Structure structure(graph);
  Body body(function, graph, structure, layout, objects, cooperation);
  std::string statements =
      print_body(graph, structure, body, cooperation.takes_turns ? "GA_RETURN;" : "return;");
  if (cooperation.takes_turns)
    statements = fmt::format("  GA_BEGIN_TURNS\n{}  GA_END_TURNS{}\n", statements,
                             cooperation.uses_warps ? "_OF_WARPS" : "");
  if (cooperation.suits_sub_groups)
    text.code += "GA_WITH_WARPS\n";
  else if (cooperation.uses_warps)
    objects.declarations.emplace_back(cooperation.takes_turns ? "GA_WARPS_IN_TURNS;" : "GA_LANES;");
  if (cooperation.counts_at_barriers) objects.declarations.emplace_back("GA_COUNTER;");
  text.code += heading(text.entry, all_parameters(objects));
  for (const std::string &declaration : objects.declarations)
    text.code += "  " + declaration + '\n';
  text.code += statements + "}\n";
  text.typedefs.merge(objects.typedefs);
  text.may_fail = objects.may_fail;
}

} // namespace

KernelText kernel_text(const Kernel &kernel, const LibraryCalls &calls, const DataLayout &layout,
                       Storage &storage) {
  Value function = kernel.function;
  store_copied_addresses(function, layout);
  const Objects objects(kernel, layout, storage);
  Cooperation cooperation(function, objects, calls);
  if (cooperation.suits_turns && !cooperation.suits_sub_groups)
    cooperation = cooperation.in_turns();
  end_with_returns(function);

  KernelText text{.entry = storage.names().fresh(kernel.name),
                  .buffers = objects.buffers,
                  .uses_warps = cooperation.uses_warps,
                  .needs_warps = cooperation.needs_warps};
  const bool has_two_forms = cooperation.suits_turns && cooperation.suits_sub_groups;
  if (has_two_forms) text.code = "#ifdef GA_WITH_WARPS\n";
  add_definition(text, function, layout, objects, cooperation);
  if (has_two_forms) {
    text.code += "#else\n";
    add_definition(text, function, layout, objects, cooperation.in_turns());
    text.code += "#endif\n";
  }
  text.needs_doubles = need_of_doubles(function, text.code);
  text.needs_wide_atomics = need_of_wide_atomics(function);
  guard(text, has_two_forms                  ? nullptr
              : cooperation.suits_sub_groups ? "GA_WITH_WARPS"
                                             : "GA_HAS_PTX");
  text.code.insert(
      0, fmt::format("// {}, from {}\n", comment_text(kernel.name), short_place(function)));
  return text;
}

} // namespace ga::frontend::opencl
