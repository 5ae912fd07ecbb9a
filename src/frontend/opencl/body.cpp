#include "frontend/opencl/body.hpp"

#include "frontend/opencl/arithmetic.hpp"
#include "frontend/opencl/folding.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

/// Past this an expression gets a variable, for the reader and for the compilers' limits.
constexpr size_t longest_expression = 72;

std::string declarator(const std::string &type, const std::string &name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

Values phis_of(Block block) {
  Values phis = instructions(block);
  std::erase_if(phis, [](Value instruction) { return !LLVM(IsAPHINode)(instruction); });
  return phis;
}

Value incoming(Value phi, Block from) {
  unsigned index = 0;
  while (LLVM(GetIncomingBlock)(phi, index) != from) ++index;
  return LLVM(GetIncomingValue)(phi, index);
}

size_t lane_index(Value index, size_t count) {
  const auto lane = integer_value(index);
  if (!lane) throw Refusal("OpenCL cannot pick a vector's lane at run time");
  return static_cast<size_t>(*lane) % count;
}

} // namespace

Parts lanes_of(const Expr &variable, size_t width) {
  if (width == 1) return {variable};
  Parts lanes;
  for (size_t i = 0; i < width; ++i)
    lanes.push_back({width <= 4 ? fmt::format("{}.{}", variable.text, "xyzw"[i])
                                : fmt::format("{}.s{:x}", variable.text, i),
                     variable.type});
  return lanes;
}

Body::Body(Value function, const FlowGraph &graph, const Structure &structure,
           const DataLayout &layout, Objects &objects, const Cooperation &cooperation)
    : graph_(graph), structure_(structure), layout_(layout), objects_(objects),
      cooperation_(cooperation), folded_(folded_instructions(function)), code_(graph.size()) {
  for (node_ = 0; node_ < graph.size(); ++node_)
    for (Value instruction : instructions(graph[node_].block)) try {
        current_ = instruction;
        write(instruction);
      } catch (const Refusal &refusal) {
        throw Refusal(refusal.what(), instruction);
      }
  if (cooperation.takes_turns) cut_loops_with_waits();
}

void Body::write(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMAlloca:
  case LLVMBr:
  case LLVMSwitch:
  case LLVMRet: return;
  case LLVMPHI: return declare_phi(instruction);
  case LLVMStore: return store(instruction);
  case LLVMFence: return say("ga_fence();");
  default:
    if (is_pointer(type_of(instruction))) return define(instruction, computed_address(instruction));
    define(instruction, computed_parts(instruction));
  }
}

bool Body::is_in_scope(int declared, Value value) const {
  if (cooperation_.takes_turns) return false;
  for (Value user : users(value)) {
    for (Block block : reading_blocks(user, value))
      if (const int node = graph_.node_of(block);
          node != FlowGraph::none && !structure_.is_visible(declared, node))
        return false;
    if (folded_.contains(user) && !is_in_scope(declared, user)) return false;
  }
  return true;
}

/// Whether a variable that is in scope here can stand for the instruction wherever that is used.
bool Body::may_be_alias(Value instruction) const {
  return cooperation_.takes_turns || is_in_scope(node_, instruction);
}

std::string Body::variable(Value instruction, const std::string &type, const std::string &value,
                           bool is_private) {
  const std::string name = objects_.names.fresh(is_private ? "" : stem_of(instruction));
  if (is_in_scope(node_, instruction)) {
    say(fmt::format("{} = {};", declarator(type, name), value));
  } else {
    objects_.declarations.push_back(declarator(type, name) + ';');
    say(fmt::format("{} = {};", name, value));
  }
  return name;
}

Expr Body::temporary(const Expr &value, size_t width) {
  return {variable(current_, value.type.name(width), value.text, true), value.type};
}

void Body::define(Value instruction, Parts values) {
  for (Expr &value : values) {
    const bool is_named = value.text.find_first_of("( [*-!") == std::string::npos;
    if (value.bits || (folded_.contains(instruction) && value.text.size() <= longest_expression) ||
        (is_named && may_be_alias(instruction)))
      continue;
    if (users(instruction).empty()) {
      say(value.text + ';');
      continue;
    }
    // An assignment converts between the signs by itself.
    const Scalar type = value.type.is_odd() ? value.type : likely_type(instruction, value.type);
    value = {variable(instruction, type.name(), value.text), type};
  }
  parts_[instruction] = std::move(values);
}

void Body::define(Value instruction, const Address &value) {
  if (folded_.contains(instruction) ||
      (value.terms.empty() && value.offset == 0 && may_be_alias(instruction))) {
    addresses_[instruction] = value;
    return;
  }
  PointerType type = value.type;
  if (!type.element || !value.is_multiple_of(type.element->size())) {
    type.element = Scalar::sint(8);
    type.is_typed = false;
  }
  addresses_[instruction] = {variable(instruction, type.text(), value.as(type).text), type};
}

/// Whether the phi's declaration can be that of its first value, as before a loop.
bool Body::is_set_at_once(Value phi) const {
  const int parent = graph_[graph_.node_of(phi)].parent;
  return graph_.is_reducible() && graph_[parent].successors == std::vector{graph_.node_of(phi)} &&
         is_in_scope(parent, phi);
}

void Body::declare_phi(Value phi) {
  const int parent = graph_[node_].parent;
  const auto sees_parent = [&](int from) { return structure_.is_visible(parent, from); };
  const bool is_near = graph_.is_reducible() && is_in_scope(parent, phi) &&
                       std::ranges::all_of(graph_[node_].predecessors, sees_parent);
  const auto declare = [&](const std::string &type) {
    std::string name = objects_.names.fresh(stem_of(phi));
    if (!is_near)
      objects_.declarations.push_back(declarator(type, name) + ';');
    else if (!is_set_at_once(phi))
      code_[parent].push_back({declarator(type, name) + ';', nullptr});
    return name;
  };
  if (is_pointer(type_of(phi))) {
    const PointerType type = objects_.type_for(phi);
    addresses_[phi] = {declare(type.text()), type};
    return;
  }
  for (const Part &part : layout_.parts_of(type_of(phi))) {
    const Scalar type = likely_type(phi, part.type);
    parts_[phi].push_back({declare(type.name()), type});
  }
}

Lines Body::edge(int from, int to) {
  struct Copy {
    std::string type, name, value;
    bool declares;
  };
  std::vector<Copy> copies;
  for (Value phi : phis_of(graph_[to].block)) {
    Value value = incoming(phi, graph_[from].block);
    // An undefined value becomes 0. CUDA code passes such values on, and a driver would take the
    // way that leaves a variable unset for one that no thread goes.
    if (value == phi) continue;
    const bool declares = from == graph_[to].parent && is_set_at_once(phi);
    if (is_pointer(type_of(phi))) {
      const Address &own = addresses_.at(phi);
      copies.push_back({own.type.text(), own.base, address(value).as(own.type).text, declares});
      continue;
    }
    const Parts given = parts(value);
    for (size_t i = 0; i < given.size(); ++i) {
      const Expr &own = parts_.at(phi)[i];
      const bool converts_itself = !given[i].bits && !own.type.is_odd();
      copies.push_back({own.type.name(), own.text,
                        (converts_itself ? given[i] : convert(given[i], own.type)).text, declares});
    }
  }
  // The phis all change at once, so one that reads an earlier one is worked out beforehand.
  Value branch = LLVM(GetBasicBlockTerminator)(graph_[from].block);
  Lines lines;
  for (auto copy = copies.begin(); copy != copies.end(); ++copy) {
    const auto is_read = [&](const Copy &earlier) { return mentions(copy->value, earlier.name); };
    if (std::none_of(copies.begin(), copy, is_read)) continue;
    const std::string next = objects_.names.fresh("next_" + copy->name);
    lines.push_back({fmt::format("{} = {};", declarator(copy->type, next), copy->value), nullptr});
    copy->value = next;
  }
  for (const Copy &copy : copies)
    lines.push_back(
        {fmt::format("{} = {};", copy.declares ? declarator(copy.type, copy.name) : copy.name,
                     copy.value),
         branch});
  return lines;
}

Expr Body::condition(int from, int to, bool is_negated) {
  Value branch = LLVM(GetBasicBlockTerminator)(graph_[from].block);
  if (!LLVM(IsASwitchInst)(branch)) {
    const Expr test = number(LLVM(GetCondition)(branch));
    return is_negated ? negation(test) : test;
  }
  std::string text;
  const Expr chosen = number(operand(branch, 0));
  for (unsigned i = 1; i < LLVM(GetNumSuccessors)(branch); ++i)
    if (LLVM(GetSuccessor)(branch, i) == graph_[to].block)
      (text += text.empty() ? ""
               : is_negated ? " && "
                            : " || ") += integer_comparison(is_negated ? LLVMIntNE : LLVMIntEQ,
                                                            chosen, number(case_value(branch, i)))
                                             .text;
  return {text, Scalar::boolean(), Rank::logical};
}

Parts Body::parts(Value value) {
  Type type = type_of(value);
  if (is_pointer(type)) return {address(value).as_integer()};
  if (LLVM(IsAInstruction)(value)) return parts_.at(value);
  if (LLVM(IsAArgument)(value)) return {objects_.number(value)};
  if (LLVM(IsAConstantExpr)(value)) return computed_parts(value);
  if (is_single(type)) return {literal(scalar_of(type), LLVM(IsUndef)(value) ? 0 : bits_of(value))};
  Parts all;
  for (unsigned i = 0; i < member_count(type); ++i)
    std::ranges::move(parts(LLVM(GetAggregateElement)(value, i)), std::back_inserter(all));
  return all;
}

Address Body::address(Value pointer) {
  if (const Address *object = objects_.find(pointer)) return *object;
  if (LLVM(IsAInstruction)(pointer)) return addresses_.at(pointer);
  if (LLVM(IsAConstantExpr)(pointer)) return computed_address(pointer);
  if (LLVM(IsAFunction)(pointer)) throw Refusal("OpenCL has no pointers to functions");
  return {};
}

Address Body::pointer_from(Value value, const Expr &bits) {
  const PointerType type = objects_.type_for(value);
  const std::string text = pointer_of(bits, type).text;
  return {LLVM(IsAInstruction)(value) ? variable(value, type.text(), text) : '(' + text + ')',
          type};
}

Address Body::computed_address(Value pointer) {
  switch (opcode_of(pointer)) {
  case LLVMBitCast:
  case LLVMAddrSpaceCast:
  case LLVMFreeze: return address(operand(pointer, 0));
  case LLVMSelect: {
    const PointerType type = objects_.type_for(pointer);
    const auto way = [&](unsigned index) { return address(operand(pointer, index)).as(type); };
    const Expr chosen = choice(number(operand(pointer, 0)), way(1), way(2));
    return {LLVM(IsAInstruction)(pointer) ? variable(pointer, type.text(), chosen.text)
                                          : chosen.within(Rank::atom),
            type};
  }
  case LLVMGetElementPtr: break;
  default: return pointer_from(pointer, computed_parts(pointer).at(0));
  }
  const Values used = operands(pointer);
  Address sum = address(used[0]);
  if (sum.base.empty()) sum.type = objects_.type_for(pointer);
  Type type = LLVM(GetGEPSourceElementType)(pointer);
  for (size_t i = 1; i < used.size(); ++i) {
    const auto constant = integer_value(used[i]);
    if (i > 1 && LLVM(GetTypeKind)(type) == LLVMStructTypeKind) {
      const auto member = static_cast<unsigned>(constant.value_or(0));
      sum = sum.plus(static_cast<int64_t>(layout_.offset_of(type, member)));
      type = member_type(type, member);
      continue;
    }
    if (i > 1) type = member_type(type, 0);
    const size_t stride = layout_.size_of(type);
    if (constant) {
      sum = sum.plus(static_cast<int64_t>(static_cast<uint64_t>(*constant) * stride));
      continue;
    }
    // C widens an index by itself.
    const LLVMOpcode cast = folded_.contains(used[i]) ? opcode_of(used[i]) : LLVMRet;
    Expr index = number(used[i]);
    if (cast == LLVMSExt && index.rank == Rank::unary)
      index = as_signed(number(operand(used[i], 0)));
    else if (cast == LLVMZExt && index.rank == Rank::unary)
      index = as_unsigned(number(operand(used[i], 0)));
    else if (index.type.bits < 64)
      index = as_signed(index);
    sum = sum.plus(index, static_cast<int64_t>(stride));
  }
  if (!sum.base.empty() || sum.terms.empty()) return sum;
  // In C, what is added to null stays null.
  Expr bits = literal(Scalar::uint(64), static_cast<uint64_t>(sum.offset));
  for (const auto &[index, stride] : sum.terms)
    bits = infix(bits, "+",
                 infix(convert(index, bits.type), "*", literal(bits.type, stride), bits.type),
                 bits.type);
  return pointer_from(pointer, bits);
}

Expr Body::pointer_comparison(Value comparison) {
  const LLVMIntPredicate predicate = LLVM(GetICmpPredicate)(comparison);
  const Values sides = operands(comparison);
  const Address left = address(sides[0]);
  const Address right = address(sides[1]);
  const bool has_null = left.base.empty() || right.base.empty();
  PointerType type = (left.base.empty() ? right : left).type;
  // On a GPU each of the other spaces has an object at address 0.
  if (has_null ? type.space != Space::global : left.type.space != right.type.space)
    return integer_comparison(predicate, left.as_integer(), right.as_integer());
  if (left.type.element != right.type.element && !has_null) type.element.reset();
  type.is_const = left.type.is_const || right.type.is_const;
  constexpr std::string_view symbols[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
  return infix(left.as(type), symbols[predicate - LLVMIntEQ], right.as(type), Scalar::boolean());
}

Parts Body::rearranged(Value value) {
  const LLVMOpcode opcode = opcode_of(value);
  Parts all = parts(operand(value, 0));
  if (opcode == LLVMExtractElement) return {all[lane_index(operand(value, 1), all.size())]};
  if (opcode == LLVMInsertElement) {
    all[lane_index(operand(value, 2), all.size())] = number(operand(value, 1));
    return all;
  }
  if (opcode == LLVMShuffleVector) {
    std::ranges::move(parts(operand(value, 1)), std::back_inserter(all));
    Parts picked;
    for (unsigned i = 0; i < LLVM(GetNumMaskElements)(value); ++i)
      picked.push_back(all[std::max(LLVM(GetMaskValue)(value, i), 0)]);
    return picked;
  }
  Type type = type_of(operand(value, 0));
  auto first = all.begin();
  for (const unsigned index : std::span(LLVM(GetIndices)(value), LLVM(GetNumIndices)(value))) {
    for (unsigned i = 0; i < index; ++i)
      first += std::ssize(layout_.parts_of(member_type(type, i)));
    type = member_type(type, index);
  }
  if (opcode == LLVMExtractValue) return {first, first + std::ssize(layout_.parts_of(type))};
  std::ranges::move(parts(operand(value, 1)), first);
  return all;
}

Parts Body::bit_cast(Value value) {
  Parts from = parts(operand(value, 0));
  const std::vector<Part> to = layout_.parts_of(type_of(value));
  const Scalar type = to[0].type;
  if (from.size() == to.size()) {
    for (Expr &lane : from) lane = reinterpret(lane, type);
    return from;
  }
  if (type.is_odd() || type.bits == 1 || from[0].type.is_odd() || from[0].type.bits == 1)
    throw Refusal("OpenCL has no vectors of bits");
  const Expr whole = call("as_" + type.name(to.size()), {vector_of(from, from[0].type)}, type);
  return to.size() == 1 ? Parts{whole} : lanes_of(temporary(whole, to.size()), to.size());
}

Parts Body::computed_parts(Value value) {
  switch (opcode_of(value)) {
  case LLVMLoad: return load(value);
  case LLVMAtomicRMW: return {update(value)};
  case LLVMAtomicCmpXchg: return compare_and_swap(value);
  case LLVMCall: return called(value);
  case LLVMBitCast: return bit_cast(value);
  case LLVMExtractElement:
  case LLVMInsertElement:
  case LLVMShuffleVector:
  case LLVMExtractValue:
  case LLVMInsertValue: return rearranged(value);
  case LLVMICmp:
    if (is_pointer(type_of(operand(value, 0)))) return {pointer_comparison(value)};
    break;
  default: break;
  }
  std::vector<Parts> given;
  for (Value used : operands(value)) given.push_back(parts(used));
  Parts results;
  for (const Part &part : layout_.parts_of(type_of(value))) {
    Parts lane;
    for (const Parts &one : given) lane.push_back(one.at(one.size() == 1 ? 0 : results.size()));
    results.push_back(operation(value, lane, part.type));
  }
  return results;
}

} // namespace ga::frontend::opencl
