#include "core/compile/binary_fields.hpp"

#include "core/compile/byte_coding.hpp"

#include <bit>

namespace ga {
namespace {

/// The one list of fields, for both directions. Users keep such files, so a new field goes at the
/// very end, and may be absent.
template <class Coder, class AnyBinary>
void code_fields(Coder &coder, AnyBinary &binary) {
  const auto fields = [&](auto &...each) { (coder.field(each), ...); };
  fields(binary.key, binary.identity, binary.backend, binary.architecture, binary.log,
         binary.image);
  coder.list(binary.kernels, [&](auto &kernel) {
    auto &block = kernel.required_block;
    auto &known = kernel.attributes;
    fields(kernel.name, kernel.symbol, kernel.problem, block[0], block[1], block[2]);
    fields(known.constant_bytes, known.local_bytes, known.shared_bytes, known.registers,
           known.max_threads, known.block_multiple, kernel.merging);
    coder.list(kernel.params, [&](auto &param) {
      fields(param.name, param.type, param.size, param.align, param.typecode, param.flags);
    });
  });
  coder.list(binary.variables, [&](auto &variable) { fields(variable.name, variable.symbol); });
  if (coder.has_more())
    for (auto &kernel : binary.kernels) fields(kernel.reach);
  if (coder.has_more())
    for (auto &kernel : binary.kernels) {
      for (auto &count : kernel.traffic.loads) fields(count);
      for (auto &count : kernel.traffic.stores) fields(count);
    }
  if (coder.has_more())
    for (auto &kernel : binary.kernels)
      for (auto &param : kernel.params) {
        fields(param.struct_bytes);
        coder.list(param.fields, [&](auto &member) {
          fields(member.name, member.offset, member.size, member.typecode);
        });
      }
  if (coder.has_more())
    for (auto &kernel : binary.kernels) fields(kernel.unwritten);
  if (coder.has_more()) {
    for (auto &kernel : binary.kernels) fields(kernel.checks);
    coder.list(binary.texts, [&](auto &text) { fields(text); });
  }
  if (!coder.has_more()) return;
  for (auto &kernel : binary.kernels) {
    auto &own = kernel.translated;
    fields(own.entry, own.needs_doubles, own.needs_warps, own.needs_extension);
    coder.list(own.variables, fields);
  }
  fields(binary.is_translated);
  coder.list(binary.storage, [&](auto &kept) { fields(kept.symbol, kept.size, kept.initial); });
  if (coder.has_more())
    for (auto &kernel : binary.kernels) fields(kernel.translated.may_fail);
  if (!coder.has_more()) return;
  fields(binary.compact_image);
  for (auto &kernel : binary.kernels) fields(kernel.has_compact_form);
}

bool is_plausible(const Param &param) {
  constexpr size_t largest = size_t{1} << 20;
  if (param.size > largest || param.align > largest || !std::has_single_bit(param.align))
    return false;
  for (const Field &field : param.fields)
    if (field.offset > param.struct_bytes || field.size > param.struct_bytes - field.offset)
      return false;
  if (param.is_local())
    return param.flags == GA_PARAM_LOCAL && param.size == sizeof(size_t) &&
           param.typecode == GA_SIZE;
  if (param.is_view())
    return param.is_pointer() && param.size != 0 && param.size % (2 * sizeof(int64_t)) == 0;
  if (param.is_split()) return false;
  if (param.is_pointer()) return param.size == sizeof(ga_memory);
  return !(param.flags & GA_PARAM_NARROWED) || param.size == sizeof(float);
}

} // namespace

std::string encode_fields(const Binary &binary) {
  Encoder body;
  code_fields(body, binary);
  return std::move(body.bytes);
}

Binary decode_fields(std::string_view bytes, std::string_view name) {
  Decoder body{bytes, name};
  Binary binary;
  code_fields(body, binary);
  for (Signature &kernel : binary.kernels) {
    for (const Param &param : kernel.params)
      if (!is_plausible(param))
        fail(GA_VALUE_ERROR, "{} is damaged: {} has an impossible parameter", name, kernel.name);
    kernel.lay_out();
  }
  return binary;
}

} // namespace ga
