#include "frontend/signature.hpp"

#include <algorithm>
#include <optional>

namespace ga::frontend {
namespace {

/// A node of debug information, or none, which as a type is void. The C API has few accessors for
/// these, and operands move between versions, so most are found by their kind.
class DebugNode {
public:
  DebugNode() = default;
  DebugNode(LLVMContextRef context, LLVMMetadataRef node) : context_(context), node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }

  /// Such as "member", for DW_TAG_member.
  std::string tag() const {
    if (!node_) return "";
    if (kind() == LLVMDIBasicTypeMetadataKind) return "base_type";
    const std::string text = text_of(value());
    const size_t at = text.find("(tag: DW_TAG_");
    return at == text.npos ? "" : text.substr(at + 13, text.find_first_of(",)", at) - at - 13);
  }

  std::string name() const {
    LLVMValueRef text = values().at(2);
    unsigned size = 0;
    const char *name = text ? LLVM(GetMDString)(text, &size) : "";
    return {name, size};
  }

  std::string qualified_name() const {
    const DebugNode scope = of(values().at(1));
    const bool is_named = scope.kind() == LLVMDINamespaceMetadataKind ||
                          scope.kind() == LLVMDICompositeTypeMetadataKind;
    const std::string outer = is_named ? scope.qualified_name() : "";
    return outer.empty() || name().empty() ? outer + name() : outer + "::" + name();
  }

  /// The type that it qualifies, points to or holds.
  DebugNode base() const {
    const Values all = values();
    for (size_t i = 3; i < all.size(); ++i) {
      const DebugNode node = of(all[i]);
      if (node.kind() == LLVMMDTupleMetadataKind) break;
      if (node.is_type()) return node;
    }
    return {};
  }

  /// Its members, its bounds or its parameters.
  std::vector<DebugNode> elements() const {
    for (LLVMValueRef value : values())
      if (const DebugNode list = of(value); list.kind() == LLVMMDTupleMetadataKind) {
        std::vector<DebugNode> items;
        for (LLVMValueRef item : list.values()) items.push_back(of(item));
        return items;
      }
    return {};
  }

  /// Of a bound.
  int64_t count() const {
    LLVMValueRef count = values().at(0);
    return count && LLVM(IsAConstantInt)(count) ? LLVM(ConstIntGetSExtValue)(count) : 0;
  }

  bool is_type() const {
    return kind() == LLVMDIBasicTypeMetadataKind || kind() == LLVMDIDerivedTypeMetadataKind ||
           kind() == LLVMDICompositeTypeMetadataKind || is_function_type();
  }
  bool is_function_type() const { return kind() == LLVMDISubroutineTypeMetadataKind; }
  size_t size() const { return LLVM(DITypeGetSizeInBits)(node_) / 8; }
  size_t offset() const { return LLVM(DITypeGetOffsetInBits)(node_) / 8; }
  bool has_flag(int flags) const { return LLVM(DITypeGetFlags)(node_) & flags; }

private:
  unsigned kind() const { return node_ ? LLVM(GetMetadataKind)(node_) : ~0U; }
  LLVMValueRef value() const { return LLVM(MetadataAsValue)(context_, node_); }
  DebugNode of(LLVMValueRef value) const {
    return {context_, value ? LLVM(ValueAsMetadata)(value) : nullptr};
  }
  Values values() const {
    Values all(LLVM(GetMDNodeNumOperands)(value()));
    LLVM(GetMDNodeOperands)(value(), all.data());
    return all;
  }

  LLVMContextRef context_ = nullptr;
  LLVMMetadataRef node_ = nullptr;
};

/// A type without its typedefs and its qualifiers.
struct BareType {
  explicit BareType(DebugNode type) {
    bool is_const = false;
    bool is_volatile = false;
    for (node = type;; node = node.base()) {
      tag = node.tag();
      if (tag == "typedef")
        alias = node;
      else if (tag == "const_type")
        is_const = true;
      else if (tag == "volatile_type")
        is_volatile = true;
      else if (tag != "restrict_type")
        break;
    }
    qualifiers = std::string(is_const ? " const" : "") + (is_volatile ? " volatile" : "");
  }

  bool is_address() const { return tag == "pointer_type" || tag.ends_with("reference_type"); }
  bool is_record() const {
    return tag == "structure_type" || tag == "class_type" || tag == "union_type";
  }
  BareType element() const { return tag == "array_type" ? BareType(node.base()).element() : *this; }

  /// As a demangler has it, without its own qualifiers.
  std::string spelling() const {
    if (!node) return "void";
    if (node.is_function_type()) return "void ()";
    if (!is_address()) return (node.name().empty() && alias ? alias : node).qualified_name();
    std::string bounds;
    std::string qualified;
    BareType target(node.base());
    for (;; target = BareType(target.node.base())) {
      if (qualified.empty()) qualified = target.qualifiers;
      if (target.tag != "array_type") break;
      for (const DebugNode &bound : target.node.elements())
        bounds += fmt::format("[{}]", bound.count());
    }
    const std::string sign = tag == "pointer_type" ? "*" : "&";
    return target.spelling() + qualified + (bounds.empty() ? sign : " (*) " + bounds);
  }

  /// The same, but the integer under an enum.
  std::string plain_spelling() const {
    const bool is_enum = tag == "enumeration_type" && node.base();
    return is_enum ? BareType(node.base()).spelling() : spelling();
  }

  DebugNode node;
  DebugNode alias;
  std::string tag;
  std::string qualifiers;
};

void add_members(const BareType &record, const std::string &prefix, size_t start,
                 std::vector<plugin::Member> &members) {
  // Structs within structs can have more members than the source has bytes.
  constexpr size_t most_members = 4096;
  for (const DebugNode &member : record.node.elements()) {
    const std::string tag = member.is_type() ? member.tag() : "";
    if ((tag != "member" && tag != "inheritance") || members.size() >= most_members ||
        member.has_flag(LLVMDIFlagStaticMember | LLVMDIFlagBitField | LLVMDIFlagArtificial |
                        LLVMDIFlagVirtual))
      continue;
    const BareType type(member.base());
    const std::string element = type.element().plain_spelling();
    const int typecode = type.element().is_address() ? GA_SIZE : plugin::typecode_of(element);
    const std::string name = member.name();
    const size_t offset = start + member.offset();
    if (type.is_record() && typecode == GA_OPAQUE && !plugin::is_triple(element))
      add_members(type, name.empty() ? prefix : prefix + name + '.', offset, members);
    else if (member.size() != 0)
      members.push_back({prefix + name, offset, member.size(), typecode});
  }
}

/// The type of the pointer in a ga::view.
std::optional<BareType> pointer_in_view(const BareType &type) {
  if (type.is_record() && type.spelling().starts_with("ga::view<") &&
      type.node.name().starts_with("view<"))
    for (const DebugNode &member : type.node.elements())
      if (member.is_type() && member.name() == "__data") return BareType(member.base());
  return std::nullopt;
}

plugin::KernelParam param_of(LLVMValueRef kernel, unsigned index, const BareType &declared) {
  const std::optional<BareType> in_view = pointer_in_view(declared);
  const BareType &type = in_view ? *in_view : declared;
  LLVMTargetDataRef layout = LLVM(GetModuleDataLayout)(LLVM(GetGlobalParent)(kernel));
  const auto attribute = [&](std::string_view name) {
    return LLVM(GetEnumAttributeAtIndex)(kernel, index + 1, attribute_kind(name));
  };
  LLVMValueRef value = LLVM(GetParam)(kernel, index);
  LLVMAttributeRef copied = attribute("byval");
  LLVMTypeRef passed = copied ? LLVM(GetTypeAttributeValue)(copied) : LLVM(TypeOf)(value);
  plugin::KernelParam param{LLVM(ABISizeOfType)(layout, passed),
                            copied && attribute("align")
                                ? LLVM(GetEnumAttributeValue)(attribute("align"))
                                : LLVM(ABIAlignmentOfType)(layout, passed),
                            type.spelling(), type.plain_spelling()};
  param.name = name_of(value);
  param.is_view = in_view.has_value();
  const BareType record = type.is_address() ? BareType(type.node.base()).element() : type;
  if (record.is_record()) {
    param.struct_bytes = record.node.size();
    add_members(record, "", 0, param.members);
  }
  return param;
}

} // namespace

std::vector<plugin::KernelParam> params_of(LLVMValueRef kernel) {
  LLVMContextRef context = LLVM(GetTypeContext)(LLVM(TypeOf)(kernel));
  // The first is the result's.
  const auto types = DebugNode(context, LLVM(GetSubprogram)(kernel)).base().elements();
  std::vector<plugin::KernelParam> params;
  for (unsigned i = 0; i < LLVM(CountParams)(kernel); ++i)
    params.push_back(param_of(kernel, i, BareType(types.at(i + 1))));
  return params;
}

} // namespace ga::frontend
