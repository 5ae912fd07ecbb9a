#include "cubin.hpp"

#include <elf.h>

#include <cstring>

namespace fake {
namespace {

template <class Value>
Value value_at(const char *bytes, size_t index = 0) {
  Value value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

/// The kinds of record in a section .nv.info, as cuobjdump -elf shows them.
enum Record {
  max_threads = 0x05,
  required_block = 0x10,
  stack_size = 0x12,
  param = 0x17,
  registers = 0x2f,
  cluster = 0x3d,
  explicit_cluster = 0x3e,
  wide_param = 0x45,
  blocks_are_clusters = 0x5b
};

/// Calls `take(kind, data)`. A record is a format, a kind and 16 bits, which format 4 has for the
/// size of the data that follow.
void read_records(std::string_view section, const auto &take) {
  while (!section.empty()) {
    const size_t size = section[0] == 4 ? value_at<uint16_t>(section.data(), 1) : 0;
    take(section[1], section.data() + 4);
    section.remove_prefix(4 + size);
  }
}

void read_kernel_record(KernelFacts &kernel, int kind, const char *data) {
  if (kind == max_threads)
    kernel.max_threads = value_at<int>(data) * value_at<int>(data, 1) * value_at<int>(data, 2);
  if (kind == required_block) kernel.required_block = value_at<std::array<unsigned, 3>>(data);
  if (kind == cluster) kernel.cluster = value_at<std::array<unsigned, 3>>(data);
  kernel.has_explicit_cluster |= kind == explicit_cluster;
  kernel.counts_clusters |= kind == blocks_are_clusters;
  if (kind != param && kind != wide_param) return;
  const size_t index = value_at<uint16_t>(data, 2);
  kernel.param_sizes.resize(std::max(kernel.param_sizes.size(), index + 1));
  kernel.param_offsets.resize(kernel.param_sizes.size());
  kernel.param_offsets[index] = value_at<uint16_t>(data, 3);
  kernel.param_sizes[index] =
      kind == param ? value_at<uint32_t>(data, 2) >> 18 : value_at<uint16_t>(data, 4);
}

} // namespace

Cubin::Cubin(const char *image) {
  const auto header = value_at<Elf64_Ehdr>(image);
  capability = (header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0)) & 0xFF;
  const auto section = [&](size_t i) { return value_at<Elf64_Shdr>(image + header.e_shoff, i); };
  const auto text_in = [&](size_t table, size_t offset) {
    return std::string(image + section(table).sh_offset + offset);
  };
  std::map<std::string, Elf64_Shdr> named;
  for (size_t i = 0; i < header.e_shnum; ++i)
    named[text_in(header.e_shstrndx, section(i).sh_name)] = section(i);
  const auto bytes_of = [&](const std::string &name) {
    return std::string_view(image + named[name].sh_offset, named[name].sh_size);
  };
  constant_bytes = static_cast<int>(named[".nv.constant3"].sh_size);

  const std::string_view symbols = bytes_of(".symtab");
  std::map<uint32_t, KernelFacts *> by_symbol;
  for (size_t i = 0; i < symbols.size() / sizeof(Elf64_Sym); ++i) {
    const auto symbol = value_at<Elf64_Sym>(symbols.data(), i);
    if (symbol.st_size == 0 || symbol.st_shndx >= header.e_shnum) continue;
    const std::string name = text_in(named[".symtab"].sh_link, symbol.st_name);
    const Elf64_Shdr home = section(symbol.st_shndx);
    const std::string home_name = text_in(header.e_shstrndx, home.sh_name);
    constexpr int is_entry = 0x10;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & is_entry)) {
      KernelFacts &kernel = *(by_symbol[i] = &kernels[name]);
      read_records(bytes_of(".nv.info." + name),
                   [&](int kind, const char *data) { read_kernel_record(kernel, kind, data); });
      // From sm_90, the section includes what the system reserves.
      const auto shared = static_cast<int>(named[".nv.shared." + name].sh_size);
      kernel.shared_bytes = std::max(shared - (capability >= 90 ? 1024 : 0), 0);
    } else if (home_name == ".nv.global") {
      variables[name].resize(symbol.st_size);
    } else if (home_name == ".nv.global.init" || home_name == ".nv.constant3") {
      variables[name].assign(image + home.sh_offset + symbol.st_value, symbol.st_size);
    }
  }
  read_records(bytes_of(".nv.info"), [&](int kind, const char *data) {
    if (kind != registers && kind != stack_size) return;
    if (KernelFacts *kernel = by_symbol[value_at<uint32_t>(data)])
      (kind == registers ? kernel->registers : kernel->local_bytes) = value_at<int>(data, 1);
  });
}

} // namespace fake
