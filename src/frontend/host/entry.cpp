#include "frontend/host/entry.hpp"

#include "frontend/host/shared_memory.hpp"

#include <cstring>
#include <map>

namespace ga::frontend::host {
namespace {

using host_image::Block;

void promise_bytes(Code &code, Value function, LLVMAttributeIndex parameter, size_t bytes) {
  if (bytes == 0) return;
  for (const auto &[name, number] : {std::pair{"dereferenceable", bytes}, {"align", 8}})
    LLVM(AddAttributeAtIndex)
  (function, parameter, LLVM(CreateEnumAttribute)(code.context, attribute_kind(name), number));
}

} // namespace

Value new_entry(Code &code, Value kernel, const Arguments &arguments) {
  Value entry = code.new_function("run." + std::string(name_of(kernel)), code.nothing,
                                  {code.pointer, code.pointer});
  promise_bytes(code, entry, 1, sizeof(Block));
  promise_bytes(code, entry, 2, arguments.size());
  return entry;
}

Value thread_entry(Code &code, Value kernel, const Arguments &arguments) {
  Value entry = new_entry(code, kernel, arguments);
  code.call(kernel, arguments.read(code, LLVM(GetParam)(entry, 1)));
  LLVM(BuildRetVoid)(code.builder());
  return entry;
}

LoopEntry loop_entry(Code &code, Value kernel, const Arguments &arguments) {
  LoopEntry entry{new_entry(code, kernel, arguments), Values(3)};
  const Values values = arguments.read(code, LLVM(GetParam)(entry.function, 1));
  const std::function<void(int)> run_along = [&](int d) {
    if (d < 0) return void(code.call(kernel, values));
    Value size = code.offset(LLVM(GetParam)(entry.function, 0),
                             offsetof(Block, block_dim) + d * sizeof(uint32_t));
    code.repeat(code.load_fixed(code.i32, size), [&](Value index) {
      entry.thread_idx[d] = index;
      run_along(d - 1);
    });
  };
  run_along(2);
  LLVM(BuildRetVoid)(code.builder());
  return entry;
}

void bind_to_block(Code &code, Value function, Value block, const Values &thread_idx) {
  static const std::map<std::string_view, size_t> fields{
      {"__ga_thread_idx", offsetof(Block, thread_idx)},
      {"__ga_block_idx", offsetof(Block, block_idx)},
      {"__ga_block_dim", offsetof(Block, block_dim)},
      {"__ga_grid_dim", offsetof(Block, grid_dim)},
      {shared_start, offsetof(Block, shared)}};
  static_assert(offsetof(Block, dynamic_shared) == offsetof(Block, shared) + sizeof(void *));
  for (Value call : instructions(function)) {
    const auto field = fields.find(callee_name(call));
    if (field == fields.end()) continue;
    if (!block) {
      code.go_to_start(function);
      block = code.call("__ga_cpu_block", code.pointer, {});
    }
    code.go_before(call);
    Value which = operand(call, 0);
    if (field->first == "__ga_thread_idx" && !thread_idx.empty()) {
      replace_and_erase(call, thread_idx[LLVM(ConstIntGetZExtValue)(which)]);
      continue;
    }
    Value at = code.index(type_of(call), code.offset(block, field->second), which);
    replace_and_erase(call, code.load_fixed(type_of(call), at));
  }
}

void export_kernel(Code &code, const std::string &symbol, Value entry,
                   const host_image::ImageKernel &facts) {
  int64_t words[sizeof facts / sizeof(int64_t)];
  std::memcpy(words, &facts, sizeof words);
  Values fields;
  for (const int64_t word : words) fields.push_back(Code::number(code.i64, word));
  fields[0] = entry;
  Value record = LLVM(ConstStructInContext)(code.context, fields.data(),
                                            static_cast<unsigned>(fields.size()), 0);
  const std::string name = std::string(host_image::kernel_prefix) + symbol;
  LLVM(SetInitializer)(LLVM(AddGlobal)(code.module, type_of(record), name.c_str()), record);
}

} // namespace ga::frontend::host
