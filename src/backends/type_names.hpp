// Type codes for the names that CUDA C++ and OpenCL C give their built-in types.
#pragma once

#include <gpuarray/backend.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace ga::plugin {

struct NamedType {
  int typecode = GA_OPAQUE;
  size_t element_size = 0; ///< 0 for a name that is not built in.
  size_t width = 1;
};

inline int vector_typecode(int element, size_t width) {
  constexpr size_t integer_widths[] = {2, 3, 4, 8, 16};
  const auto *found = std::find(std::begin(integer_widths), std::end(integer_widths), width);
  const auto place = static_cast<int>(found - integer_widths);
  if (found == std::end(integer_widths) || element == GA_BOOL) return GA_OPAQUE;
  if (element <= GA_ULONG)
    return GA_BYTE2 + (element - GA_BYTE) / 2 * 10 + 2 * place + (element - GA_BYTE) % 2;
  if (width == 3) return GA_OPAQUE;
  const int first = element == GA_FLOAT ? GA_FLOAT2 : element == GA_DOUBLE ? GA_DOUBLE2 : GA_HALF2;
  return first + std::max(place - 1, 0);
}

inline NamedType named_type(std::string_view name) {
  constexpr std::pair<std::string_view, NamedType> scalars[] = {
      {"bool", {GA_BOOL, 1}},
      {"char", {GA_BYTE, 1}},
      {"signed char", {GA_BYTE, 1}},
      {"uchar", {GA_UBYTE, 1}},
      {"unsigned char", {GA_UBYTE, 1}},
      {"short", {GA_SHORT, 2}},
      {"ushort", {GA_USHORT, 2}},
      {"unsigned short", {GA_USHORT, 2}},
      {"int", {GA_INT, 4}},
      {"uint", {GA_UINT, 4}},
      {"unsigned int", {GA_UINT, 4}},
      {"long", {GA_LONG, 8}},
      {"long long", {GA_LONG, 8}},
      {"longlong", {GA_LONG, 8}},
      {"ulong", {GA_ULONG, 8}},
      {"unsigned long", {GA_ULONG, 8}},
      {"ulonglong", {GA_ULONG, 8}},
      {"unsigned long long", {GA_ULONG, 8}},
      {"float", {GA_FLOAT, 4}},
      {"double", {GA_DOUBLE, 8}},
      {"half", {GA_HALF, 2}},
      {"__half", {GA_HALF, 2}},
      {"ga_half", {GA_HALF, 2}}};
  constexpr std::pair<std::string_view, size_t> widths[] = {{"", 1},  {"1", 1}, {"2", 2},  {"3", 3},
                                                            {"4", 4}, {"8", 8}, {"16", 16}};
  for (const auto &[scalar, type] : scalars)
    for (const auto &[suffix, width] : widths)
      if (name.starts_with(scalar) && name.substr(scalar.size()) == suffix)
        return {width == 1 ? type.typecode : vector_typecode(type.typecode, width),
                type.element_size, width};
  return {};
}

/// Turns a pointer, whose type is `shown`, into a view of the same elements.
inline void make_view(ga_param_info &param, std::string &shown, size_t rank, int flags) {
  shown.pop_back();
  if (shown.ends_with(' ')) shown.pop_back();
  shown = "ga::view<" + shown + ", " + std::to_string(rank) + ">";
  param.size = (2 + 2 * rank) * sizeof(int64_t);
  param.flags |= GA_PARAM_VIEW | flags;
}

} // namespace ga::plugin
