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

std::string without_comments_and_strings(std::string_view text) {
  std::string code;
  for (size_t at = 0; at < text.size(); ++at)
    if (text.substr(at).starts_with("//"))
      at = text.find('\n', at);
    else if (text[at] == '"')
      while (text[++at] != '"') at += text[at] == '\\' ? 1 : 0;
    else
      code += text[at];
  return code;
}

std::string need_of_doubles(Value function, std::string_view text) {
  const std::string code = without_comments_and_strings(text);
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

/// What a kernel needs that not every device has.
struct Need {
  const char *macro; ///< It is defined where the device has it.
  std::string reason;
};

std::vector<Need> needs_of_extensions(Value function) {
  std::vector<Need> needs;
  const Values code = instructions(function);
  const auto look_for = [&](const char *macro, const char *what, auto uses) {
    if (const auto first = std::ranges::find_if(code, uses); first != code.end())
      needs.push_back({macro, fmt::format("{}: it needs {}", place_of(*first).text(), what)});
  };
  look_for("GA_HAS_CLOCK", "a clock that a kernel can read",
           [](Value instruction) { return callee_name(instruction) == "__ga_clock"; });
  look_for("GA_HAS_WIDE_ATOMICS", "atomics on 64 bits", [](Value instruction) {
    return (LLVM(IsAAtomicRMWInst)(instruction) || LLVM(IsAAtomicCmpXchgInst)(instruction)) &&
           scalar_of(type_of(operand(instruction, 1))).bits == 64;
  });
  return needs;
}

/// So that a device which lacks something still builds the file's other kernels.
std::string guarded(const std::string &code, const std::vector<Need> &needs) {
  std::string condition;
  std::string reasons;
  for (const auto &[macro, reason] : needs)
    if (!reason.empty()) {
      condition += fmt::format("{}defined({})", condition.empty() ? "" : " && ", macro);
      reasons += fmt::format("// {}.\n", comment_text(reason));
    }
  return condition.empty() ? code : fmt::format("{}#if {}\n{}#endif\n", reasons, condition, code);
}

/// For a block that might not fit unless the compiler spares registers for it. Checks must not cost
/// a kernel a block that it could have without them.
std::string block_limit(const Kernel &kernel, const std::string &entry) {
  constexpr size_t always_fits = 256;
  const size_t most = kernel.max_threads                ? kernel.max_threads
                      : kernel.checks != GA_CHECKS_NONE ? cuda_block_limit
                                                        : 0;
  return most > always_fits ? fmt::format("#define GA_BLOCK_LIMIT_{} {}\n", entry, most) : "";
}

/// The macro without which the kernel must take turns. Null if one form serves every device.
const char *condition_for_own_form(Value function, const Cooperation &cooperation) {
  if (!cooperation.needs_warps.empty()) return cooperation.suits_turns ? "GA_WITH_WARPS" : nullptr;
  return !cooperation.takes_turns && waits_in_a_branch(function) ? "GA_WAITS_IN_BRANCHES" : nullptr;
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
  const char *const condition = condition_for_own_form(function, cooperation);
  if (condition) text.code = fmt::format("#ifdef {}\n", condition);
  add_definition(text, function, layout, objects, cooperation);
  if (condition) {
    text.code += "#else\n";
    add_definition(text, function, layout, objects, cooperation.in_turns());
    text.code += "#endif\n";
  }

  std::vector<Need> needs = needs_of_extensions(function);
  if (!needs.empty()) text.needs_extension = needs[0].reason;
  text.needs_doubles = need_of_doubles(function, text.code);
  needs.push_back({"cl_khr_fp64", text.needs_doubles});
  if (!cooperation.suits_turns)
    needs.push_back(
        {cooperation.suits_sub_groups ? "GA_WITH_WARPS" : "GA_HAS_PTX", text.needs_warps});
  text.code = fmt::format("// {}, from {}\n{}{}", comment_text(kernel.name), short_place(function),
                          block_limit(kernel, text.entry), guarded(text.code, needs));
  return text;
}

} // namespace ga::frontend::opencl
