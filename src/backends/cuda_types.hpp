// The names and parameters of CUDA C++ kernels, which are reported alike whoever compiles them.
#pragma once

#include "backends/members.hpp"
#include "backends/type_names.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <memory>

namespace ga::plugin {

struct KernelParam {
  size_t size = 0;
  size_t align = 0;
  std::string type{};      ///< As it is demangled. Empty if it is not known.
  std::string plain{};     ///< The same, but the integer under an enum.
  size_t struct_bytes = 0; ///< Of the struct that it is or points to.
  std::vector<Member> members{};
  std::string name{};
  /// It is a ga::view. All but its size and alignment are then those of the pointer in it.
  bool is_view = false;
};

/// Splits "a<b, c<d> >" into "a" and {"b", "c<d>"}; the same for parentheses.
inline std::pair<std::string_view, std::vector<std::string_view>>
split_last_list(std::string_view text) {
  std::vector<std::string_view> items;
  size_t end = text.size() - 1;
  const auto take = [&](size_t start) {
    const std::string_view item = text.substr(start, end - start);
    if (const size_t first = item.find_first_not_of(' '); first != std::string_view::npos)
      items.insert(items.begin(), item.substr(first, item.find_last_not_of(' ') + 1 - first));
    end = start - 1;
  };
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == '>' || text[at] == ')') ++depth;
    if (text[at] == '<' || text[at] == '(') --depth;
    if (depth == 1 && text[at] == ',') take(at + 1);
    if (depth != 0) continue;
    take(at + 1);
    return {text.substr(0, at), items};
  }
  return {text, {}};
}

inline bool remove_suffix(std::string_view &text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Takes the demangled type of a parameter whose size is known.
inline void set_type(KernelParam &param, std::string_view type, std::string_view plain) {
  param.is_view = type.starts_with("ga::view<") && type.ends_with('>') &&
                  split_last_list(type).first == "ga::view" && param.size % 16 == 0;
  param.type = param.is_view ? fmt::format("{}*", split_last_list(type).second.at(0)) : type;
  param.plain = param.is_view ? std::string_view(param.type) : plain;
}

inline bool is_triple(std::string_view name) { return name == "float3" || name == "double3"; }

/// The libraries' own names sit in namespaces that change with their versions.
inline bool is_complex_of(std::string_view name, std::string_view part) {
  return (name.starts_with("cuda::std::") || name.starts_with("thrust::") ||
          name.starts_with("std::")) &&
         name.ends_with(fmt::format("::complex<{}>", part)) && name.find('<') == name.rfind('<');
}

/// With the parameters' types, for a C++ function.
inline std::string demangled(const std::string &symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void *)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string plain = text ? text.get() : symbol;
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = plain.find(anonymous)) != std::string::npos;)
    plain.erase(at, anonymous.size());
  return plain;
}

/// The name that users write, such as "ns::scale<float>".
inline std::string source_name(const std::string &symbol) {
  const std::string text = demangled(symbol);
  std::string_view name = text.ends_with(')') ? split_last_list(text).first : text;
  if (name.starts_with("void ")) name.remove_prefix(5);
  return std::string(name);
}

/// Of a type's demangled name.
inline int typecode_of(std::string_view name) {
  if (name == "__nv_bfloat16") return GA_BFLOAT16;
  if (name == "__nv_bfloat162") return GA_BFLOAT16X2;
  if (is_complex_of(name, "float")) return GA_CFLOAT;
  if (is_complex_of(name, "double")) return GA_CDOUBLE;
  // CUDA has no wider vectors, so a float8 is the user's own struct, and may be one byte.
  const auto type = named_type(name);
  return type.width <= 4 ? type.typecode : GA_OPAQUE;
}

inline bool is_pointer(const KernelParam &param) {
  const std::string &type = param.plain;
  return type.ends_with('*') || type.ends_with('&') ||
         (type.ends_with(']') && type.find(" (*) [") != std::string::npos);
}

/// `view_flags` are further ones that a view gets.
inline void report_param(const KernelParam &param, const ga_sink &sink, int view_flags = 0) {
  ga_param_info info{sizeof info, param.name.c_str(), nullptr, param.size,
                     param.align, GA_OPAQUE,          0,       0};
  std::string shown = param.type;
  std::string_view base = param.plain;
  if (param.type.empty()) {
    shown = fmt::format("{} bytes of an unknown type", param.size);
    info.flags = GA_PARAM_UNTYPED;
  } else if (remove_suffix(base, "*") || remove_suffix(base, "&")) {
    // A reference is passed as a pointer, whatever its sizeof is.
    info.size = info.align = sizeof(void *);
    remove_suffix(base, " volatile");
    const bool is_const = remove_suffix(base, " const");
    info.flags = GA_PARAM_POINTER | (is_const ? GA_PARAM_CONST : 0);
    if (!base.ends_with('*'))
      shown = fmt::format("{}{} {}", is_const ? "const " : "", base, param.plain.back());
    if (param.is_view) make_view(info, shown, param.size / 16 - 1, view_flags);
  } else if (const size_t at = base.find(" (*) [");
             at != std::string_view::npos && base.ends_with(']')) {
    base = base.substr(0, at);
    info.flags = GA_PARAM_POINTER | (remove_suffix(base, " const") ? GA_PARAM_CONST : 0);
  }
  info.type = shown.c_str();
  info.typecode = typecode_of(base);
  const bool is_struct = info.typecode == GA_OPAQUE && !is_triple(base);
  if (is_struct) info.struct_bytes = param.struct_bytes;
  sink.param(sink.self, &info);
  if (is_struct) report_members(param.members, sink);
}

} // namespace ga::plugin
