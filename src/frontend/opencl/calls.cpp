// Calls of the front end's primitives, of LLVM's intrinsics, and of OpenCL's own functions.
#include "frontend/opencl/arithmetic.hpp"
#include "frontend/opencl/body.hpp"

#include <gpuarray/backend_checks.h>

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

// The prelude's ga_report counts on these.
static_assert(offsetof(ga_fault_report, kernel) == 8 && offsetof(ga_fault_report, fault) == 12 &&
              offsetof(ga_fault_report, name) == 20 && offsetof(ga_fault_report, place) == 64 &&
              offsetof(ga_fault_place, thread) == 12 && offsetof(ga_fault_place, block) == 24);

bool only_informs(std::string_view name) {
  for (const std::string_view start :
       {"llvm.lifetime.", "llvm.dbg.", "llvm.assume", "llvm.experimental.noalias.",
        "llvm.donothing", "llvm.sideeffect", "llvm.invariant.", "llvm.prefetch", "llvm.fake.use"})
    if (name.starts_with(start)) return true;
  return false;
}

std::string text_argument(Value pointer) {
  const auto text = string_at(pointer);
  if (!text) throw Refusal("OpenCL's printf takes only string literals, as its format and for %s");
  return *text;
}

std::string as_format(std::string_view text) {
  std::string format;
  for (const char c : text) format.append(c == '%' ? 2 : 1, c);
  return format;
}

/// The integer type in a demangled one, such as "unsigned int volatile AS1*", with `own`'s width.
Scalar with_sign_of(std::string_view parameter, Scalar own) {
  if (!own.is_integer()) return own;
  return parameter.starts_with("unsigned") ? Scalar::uint(own.bits) : Scalar::sint(own.bits);
}

std::optional<Scalar> pointee_of(std::string_view parameter) {
  for (const unsigned bits : {8, 16, 32, 64})
    for (const Scalar type : {Scalar::sint(bits), Scalar::real(std::max(bits, 32U))})
      if (mentions(parameter, type.name())) return with_sign_of(parameter, type);
  return std::nullopt;
}

} // namespace

Parts Body::called(Value instruction) {
  Value callee = LLVM(GetCalledValue)(instruction);
  const std::string_view name = callee_name(instruction);
  if (name.empty()) throw Refusal("OpenCL cannot call through a pointer, nor a virtual function");
  if (!LLVM(IsDeclaration)(callee))
    throw Refusal(fmt::format("OpenCL cannot call {}, which is recursive or has a variable number "
                              "of arguments",
                              plugin::source_name(std::string(name))));
  if (only_informs(name)) return {};
  if (name.starts_with("llvm.mem")) {
    copy_or_fill(instruction);
    return {};
  }
  if (name == "__ga_assert_fail" || name == "__ga_trap" || name == "llvm.trap") {
    fail(instruction);
    return {};
  }
  if (only_prints(instruction)) return print(instruction);
  if (name == "__ga_clock") return {call("ga_clock", {}, Scalar::uint(64))};
  if (name == "__ga_malloc" || name == "__ga_free")
    throw Refusal("OpenCL has no heap for a kernel's malloc and new");
  for (const std::string_view shared :
       {"barrier", "barrier_count", "fence", "shuffle", "ballot", "sync_warp", "active_mask"})
    if (name.starts_with("__ga_") && name.substr(5) == shared)
      return cooperate(instruction, shared);
  if (name.starts_with("_Z")) return built_in(instruction);

  std::vector<Parts> given;
  for (unsigned i = 0; i < LLVM(GetNumArgOperands)(instruction); ++i)
    given.push_back(parts(operand(instruction, i)));
  Type type = type_of(instruction);
  const auto refuse = [&] { throw Refusal(fmt::format("OpenCL has nothing like {}", name)); };
  if (is_void(type) || (!is_single(type) && !is_vector(type))) refuse();
  Parts results;
  for (const Part &part : layout_.parts_of(type)) {
    Parts lane;
    for (const Parts &one : given) lane.push_back(one.at(one.size() == 1 ? 0 : results.size()));
    const auto result = pure_call(name, lane, part.type);
    if (!result) refuse();
    results.push_back(*result);
  }
  return results;
}

Parts Body::cooperate(Value instruction, std::string_view name) {
  Parts arguments;
  for (unsigned i = 0; i < LLVM(GetNumArgOperands)(instruction); ++i)
    arguments.push_back(as_unsigned(number(operand(instruction, i))));
  const Scalar type = Scalar::uint(32);
  const bool has_result = !is_void(type_of(instruction));
  if (!cooperation_.takes_turns || name == "fence" || name == "active_mask") {
    const bool is_real =
        cooperation_.suits_sub_groups && name != "fence" && !name.starts_with("barrier");
    const Expr result = call(fmt::format("ga_{}{}", is_real ? "real_" : "", name), arguments, type);
    if (has_result) return {result};
    say(result.text + ';');
    return {};
  }
  // Each wait has a number, by which the thread finds its place again.
  arguments.push_back(literal(Scalar::sint(32), turns_ + 1));
  turns_ += name == "barrier_count" ? 2 : 1;
  Parts result;
  if (has_result) {
    result.push_back({objects_.names.fresh(stem_of(instruction)), type});
    objects_.declarations.push_back(fmt::format("uint {};", result[0].text));
    arguments.insert(arguments.begin(), result[0]);
  }
  say(call(fmt::format("ga_in_turns_{}", name), arguments, type).text + ';');
  return result;
}

// A turn that began inside a loop would give it a second way in, and PoCL crashes on such a loop.
// So each of its rounds starts from where turns do.
void Body::cut_loops_with_waits() {
  std::vector<bool> is_cut(graph_.size());
  for (int node = 0; node < graph_.size(); ++node)
    if (!graph_.is_reducible())
      is_cut[node] =
          std::ranges::any_of(graph_[node].predecessors, [&](int from) { return from >= node; });
    else if (std::ranges::any_of(instructions(graph_[node].block), waits))
      for (int loop = graph_[node].loop; loop != FlowGraph::none; loop = graph_[loop].outer_loop)
        is_cut[loop] = true;
  for (int node = 0; node < graph_.size(); ++node)
    if (is_cut[node])
      code_[node].insert(code_[node].begin(), {fmt::format("GA_ROUND({});", ++turns_), nullptr});
}

Parts Body::print(Value instruction) {
  const std::string given = text_argument(operand(instruction, 0));
  const unsigned count = LLVM(GetNumArgOperands)(instruction);
  std::string format;
  std::string arguments;
  unsigned next = 1;
  for (size_t at = 0; at < given.size(); ++at) {
    format += given[at];
    if (given[at] != '%') continue;
    const size_t length_at = given.find_first_not_of("-+ #.0123456789", at + 1);
    const size_t letter_at = given.find_first_not_of("hlLjzt", length_at);
    const char letter = letter_at == given.npos ? '\0' : given[letter_at];
    if (letter != '%' &&
        (std::string_view("diouxXcfFeEgGaAsp").find(letter) == given.npos || next == count))
      throw Refusal("printf's format has a conversion that OpenCL lacks, or too few arguments");
    format.append(given, at + 1, length_at - at - 1);
    at = letter_at;
    if (letter == '%') {
      format += letter;
      continue;
    }
    Value argument = operand(instruction, next++);
    if (letter == 's') {
      format += letter;
      arguments += ", " + string_literal(text_argument(argument));
      continue;
    }
    // A float needs no promotion here, and the device may have no doubles.
    const Expr wide = number(argument);
    const bool was_float = opcode_of(argument) == LLVMFPExt && wide.text.starts_with("(double)");
    arguments += ", " + (was_float ? number(operand(argument, 0)) : wide).text;
    if (wide.type.is_integer() && wide.type.bits == 64)
      format += 'l';
    else if (given[length_at] == 'h')
      format.append(given, length_at, letter_at - length_at);
    format += letter == 'p' ? 'x' : letter;
    if (letter == 'p') format.insert(format.rfind('%'), "0x");
  }
  say(fmt::format("printf({}{});", string_literal(format), arguments));
  return {literal(Scalar::sint(32), count - 1)};
}

void Body::fail(Value instruction) {
  const bool is_assertion = callee_name(instruction) == "__ga_assert_fail";
  const auto text = is_assertion ? string_at(operand(instruction, 0)) : std::nullopt;
  const std::string what = text           ? fmt::format("the assertion `{}` failed", *text)
                           : is_assertion ? "an assertion failed"
                                          : "the kernel trapped";
  const Place place = place_of(instruction);
  Storage &storage = objects_.storage();
  objects_.may_fail = true;
  say(fmt::format("ga_fail({}, {}, {}, {}, {});",
                  string_literal(as_format(place.text() + ": " + what)),
                  static_cast<int>(is_assertion ? GA_FAULT_ASSERT : GA_FAULT_TRAP),
                  storage.text(text.value_or("?")), storage.text(place.file), place.line));
}

// Clang gives them C++'s names, which tell the signs that LLVM's types do not.
Parts Body::built_in(Value instruction) {
  const std::string whole = plugin::demangled(std::string(callee_name(instruction)));
  const auto [name, declared] = plugin::split_last_list(whole);
  if (declared.size() != LLVM(GetNumArgOperands)(instruction))
    throw Refusal(fmt::format("OpenCL has nothing like {}", whole));
  Parts arguments;
  for (unsigned i = 0; i < declared.size(); ++i) {
    Value argument = operand(instruction, i);
    if (is_pointer(type_of(argument))) {
      const std::vector<Address> places = address(argument).in_each_space();
      if (places.size() > 1)
        throw Refusal(fmt::format("{} must know which memory its pointer leads into", name));
      const Address &place = places[0];
      const std::string text = place.as({place.type.space, pointee_of(declared[i])}).text;
      arguments.push_back({mentions(declared[i], "half")
                               ? fmt::format("({}half *){}", qualifier_of(place.type.space), text)
                               : text});
    } else {
      const Parts lanes = parts(argument);
      arguments.push_back(vector_of(lanes, with_sign_of(declared[i], lanes[0].type)));
    }
  }
  if (is_void(type_of(instruction))) {
    say(call(name, arguments, {}).text + ';');
    return {};
  }
  const std::vector<Part> result = layout_.parts_of(type_of(instruction));
  Expr value = call(name, arguments, result[0].type);
  if (result.size() == 1) return {temporary(value)};
  value = call("as_" + value.type.name(result.size()), {value}, value.type);
  return lanes_of(temporary(value, result.size()), result.size());
}

} // namespace ga::frontend::opencl
