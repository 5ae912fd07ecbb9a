#include "core/compile/binary_file.hpp"

#include "core/error.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>

namespace ga {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view binary_magic = "GPUARRAY";
constexpr uint64_t binary_version = 1;
constexpr size_t binary_header_size = 8 + 8 + 8 + 32;

struct Encoder {
  std::string bytes;

  static bool has_more() { return true; }
  void field(uint64_t number) {
    bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
  }
  void field(const std::string &text) {
    field(text.size());
    bytes += text;
  }
  template <class Item, class Visit>
  void list(const std::vector<Item> &items, Visit visit) {
    field(items.size());
    for (const Item &item : items) visit(item);
  }
};

struct Decoder {
  std::string_view rest;
  std::string_view name;

  bool has_more() const { return !rest.empty(); }
  std::string_view take(size_t size) {
    if (size > rest.size()) fail(GA_VALUE_ERROR, "{} is truncated: the file was cut short", name);
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  uint64_t number() {
    uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  void field(size_t &value) { value = number(); }
  void field(int &value) { value = static_cast<int>(number()); }
  void field(std::string &text) { text = take(number()); }
  template <class Item, class Visit>
  void list(std::vector<Item> &items, Visit visit) {
    for (uint64_t count = number(); count > 0; --count) visit(items.emplace_back());
  }
};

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
  if (param.is_pointer()) return param.size == sizeof(ga_memory);
  return !(param.flags & GA_PARAM_NARROWED) || param.size == sizeof(float);
}

} // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return formatted("{:016x}{:016x}", hash.high64, hash.low64);
}

bool is_binary_file(std::string_view bytes) {
  return binary_magic.starts_with(bytes.substr(0, binary_magic.size()));
}

std::string encode_binary(const Binary &binary) {
  Encoder body;
  code_fields(body, binary);
  Encoder file{std::string(binary_magic)};
  file.field(binary_version);
  file.field(body.bytes.size());
  return file.bytes + digest(body.bytes) + body.bytes;
}

Binary decode_binary(std::string_view bytes, std::string_view name) {
  Decoder file{bytes, name};
  Decoder header{file.take(binary_header_size), name};
  if (header.take(binary_magic.size()) != binary_magic)
    fail(GA_VALUE_ERROR, "{} is not a saved program", name);
  if (const uint64_t version = header.number(); version != binary_version)
    fail(GA_VALUE_ERROR, "{} has format version {}, and this library reads version {}", name,
         version, binary_version);
  Decoder body{file.take(header.number()), name};
  if (digest(body.rest) != header.rest || !file.rest.empty())
    fail(GA_VALUE_ERROR, "{} is damaged: its checksum does not match", name);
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
