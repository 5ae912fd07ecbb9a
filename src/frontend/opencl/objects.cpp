#include "frontend/opencl/objects.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

struct BuiltIn {
  Scalar element;
  size_t width;
};

/// OpenCL's type for a type code, if it has one of the same size as CUDA's.
std::optional<BuiltIn> built_in(int typecode) {
  if (typecode == GA_OPAQUE) return std::nullopt;
  if (typecode == GA_BOOL) return BuiltIn{Scalar::uint(8), 1};
  for (const size_t width : {1, 2, 4})
    for (const unsigned bits : {8, 16, 32, 64})
      for (const Scalar element : {Scalar::sint(bits), Scalar::uint(bits), Scalar::real(bits)})
        if ((element.is_integer() || bits >= 32) &&
            plugin::named_type(element.name(width)).typecode == typecode)
          return BuiltIn{element, width};
  return std::nullopt;
}

int typecode_of(const plugin::KernelParam &param) {
  std::string_view base = param.plain;
  if (!plugin::remove_suffix(base, "*")) plugin::remove_suffix(base, "&");
  plugin::remove_suffix(base, " volatile");
  plugin::remove_suffix(base, " const");
  return plugin::typecode_of(base);
}

} // namespace

std::string_view stem_of(Value value) {
  const std::string_view name = name_of(value);
  return name.substr(0, name.find('.'));
}

Objects::Objects(const Kernel &kernel, const DataLayout &layout, Storage &storage)
    : layout_(layout), storage_(storage), origins_(kernel.function) {
  Values overlapping;
  const Values given = parameters(kernel.function);
  for (size_t i = 0; i < kernel.params.size(); ++i) {
    add_parameter(given.at(i), kernel.params[i]);
    const Address *address = find(given[i]);
    if (address && address->type.space == Space::global && !attribute_of(given[i], "noalias"))
      overlapping.push_back(given[i]);
  }
  distrust_mixed_types(overlapping);

  Values dynamic;
  for (const auto &[object, user] : origins_.objects()) try {
      if (is_dynamic_shared(object)) {
        dynamic.push_back(object);
      } else if (LLVM(IsAGlobalVariable)(object)) {
        add_global(object);
      } else if (const auto count = integer_value(operand(object, 0))) {
        add_array(object, stem_of(object), Space::thread,
                  {LLVM(GetAllocatedType)(object), static_cast<size_t>(*count),
                   LLVM(GetAlignment)(object), layout_});
      } else {
        throw Refusal("OpenCL has no arrays whose size is known only at run time");
      }
    } catch (const Refusal &refusal) {
      throw Refusal(refusal.what(), user);
    }
  // Those that a pass has added.
  for (size_t i = kernel.params.size(); i < given.size(); ++i) {
    LLVMAttributeRef copied = attribute_of(given[i], "byval");
    Type type = copied ? LLVM(GetTypeAttributeValue)(copied) : type_of(given[i]);
    add_parameter(given[i], {layout.size_of(type), layout.align_of(type)});
  }
  if (!dynamic.empty()) add_dynamic_shared(dynamic);
}

void Objects::add_parameter(Value parameter, const plugin::KernelParam &described) {
  const std::string name =
      names.fresh(described.name.empty() ? stem_of(parameter) : described.name);
  const int typecode = typecode_of(described);
  if (!is_pointer(type_of(parameter)) || attribute_of(parameter, "byval"))
    return add_value_parameter(parameter, name, typecode, described);
  const bool is_const =
      described.plain.ends_with(" const*") || described.plain.ends_with(" const&");
  PointerType type{address_space_of(parameter) == shared_space ? Space::local : Space::global,
                   {},
                   is_const,
                   true};
  if (const auto known = built_in(typecode); known && known->width == 1)
    type.element = known->element;
  addresses_[parameter] = {name, type};
  parameter_list.push_back(type.text() + (attribute_of(parameter, "noalias") ? "restrict " : "") +
                           name);
}

void Objects::add_value_parameter(Value parameter, const std::string &name, int typecode,
                                  const plugin::KernelParam &described) {
  const auto known = built_in(typecode);
  if (!is_pointer(type_of(parameter))) {
    const Scalar own = scalar_of(type_of(parameter));
    const Scalar passed = own == Scalar::boolean()               ? Scalar::uint(8)
                          : known && known->element.is_like(own) ? known->element
                                                                 : own;
    const Expr value{name, passed};
    numbers_[parameter] =
        own == Scalar::boolean() ? infix(value, "!=", literal(passed, 0), own) : value;
    parameter_list.push_back(passed.name() + ' ' + name);
  } else if (known) {
    addresses_[parameter] = {"(&" + name + ')', {Space::thread}};
    parameter_list.push_back(known->element.name(known->width) + ' ' + name);
  } else {
    // Words with no padding, on which all drivers agree.
    const size_t size = std::max<size_t>(described.size, 1);
    const auto word = Scalar::uint(8 * std::min<unsigned>(std::max<size_t>(described.align, 1), 8));
    const std::string type = fmt::format("ga_{}_{}", word.name(), size / word.size());
    const std::string aligned =
        described.align > 8 ? fmt::format("_aligned_{}", described.align) : "";
    typedefs.insert(fmt::format(
        "typedef struct {{ {} words[{}]{}; }} {}{};", word.name(), size / word.size(),
        aligned.empty() ? "" : fmt::format(" __attribute__((aligned({})))", described.align), type,
        aligned));
    addresses_[parameter] = {name + ".words", {Space::thread, word, false, true}};
    parameter_list.push_back(fmt::format("{}{} {}", type, aligned, name));
  }
}

void Objects::add_array(Value object, std::string_view wish, Space space, const Array &array) {
  const std::string name = names.fresh(wish);
  declarations.push_back(fmt::format("{}{};", qualifier_of(space), array.declaration(name)));
  addresses_[object] = {name, {space, array.element, false, true}};
}

void Objects::add_global(Value global) {
  const Array array(LLVM(GlobalGetValueType)(global), 1, LLVM(GetAlignment)(global), layout_);
  if (address_space_of(global) == shared_space)
    return add_array(global, short_name(global), Space::local, array);
  if (const auto table = storage_.table(global)) {
    addresses_[global] = *table;
    return;
  }
  const bool is_const =
      address_space_of(global) == constant_space || LLVM(IsGlobalConstant)(global) != 0;
  const Address address{names.fresh(short_name(global)),
                        {Space::global, array.element, is_const, true}};
  buffers.push_back(storage_.buffer(global));
  addresses_[global] = address;
  parameter_list.push_back(address.type.text() + (is_const ? "restrict " : "") + address.base);
}

void Objects::add_dynamic_shared(const Values &variables) {
  // NVIDIA's driver aligns it as its type asks.
  dynamic_shared = "__local uint4 *ga_shared";
  for (Value variable : variables) {
    const PointerType type{Space::local,
                           element_of(LLVM(GlobalGetValueType)(variable)).value_or(Scalar::uint(8)),
                           false, true};
    const std::string name = names.fresh(short_name(variable));
    declarations.push_back(fmt::format("{0}{1} = ({0})ga_shared;", type.text(), name));
    addresses_[variable] = {name, type};
  }
  distrust_mixed_types(variables);
}

void Objects::distrust_mixed_types(const Values &objects) {
  const auto clash = [&](Value one, Value other) {
    const PointerType &a = addresses_.at(one).type;
    const PointerType &b = addresses_.at(other).type;
    return a.element && b.element && !a.element->is_like(*b.element) && a.element->size() > 1 &&
           b.element->size() > 1 && !(a.is_const && b.is_const) && a.is_typed && b.is_typed;
  };
  for (Value object : objects)
    for (Value other : objects)
      if (clash(object, other)) addresses_.at(other).type.is_typed = false;
}

const Address *Objects::find(Value value) const {
  const auto found = addresses_.find(value);
  return found == addresses_.end() ? nullptr : &found->second;
}

PointerType Objects::type_for(Value pointer) const {
  const Origin origin = origins_.of(pointer);
  const Scalar byte = Scalar::sint(8);
  std::optional<PointerType> type;
  std::set<Space, std::greater<>> spaces;
  if (origin.is_foreign) {
    type = {Space::global, byte};
    spaces.insert(Space::global);
  }
  for (Value object : origin.objects) {
    const PointerType &other = addresses_.at(object).type;
    if (!type) type = other;
    spaces.insert(other.space);
    type->is_const |= other.is_const;
    type->is_typed &= other.is_typed && other.element && type->element == other.element;
    if (!other.element || type->element != other.element) type->element = byte;
  }
  if (spaces.size() > 1 || (type && type->space != Space::global && origin.may_be_null))
    return {.element = byte, .tagged = {spaces.begin(), spaces.end()}};
  return type.value_or(PointerType{Space::global, byte});
}

} // namespace ga::frontend::opencl
