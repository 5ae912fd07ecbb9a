#include "backends/cpu/image.hpp"

#include "backends/cpu/imports.hpp"

#include <elf.h>

#include <bit>
#include <vector>

namespace ga::cpu {
namespace {

/// Relative addresses have 32 bits.
constexpr size_t largest_image = INT32_MAX;

void expect(bool is_so) {
  if (!is_so)
    fail(GA_VALUE_ERROR, "the program's code is damaged: it is no object file for x86-64");
}

/// Lets code reach a symbol that is far away: it holds the address, and a jump through that.
struct Stub {
  uint64_t address;
  unsigned char jump[8] = {0xff, 0x25, 0xf2, 0xff, 0xff, 0xff};
};

/// Each read is checked against the size of the file.
class ObjectFile {
public:
  explicit ObjectFile(std::string &bytes) : bytes_(bytes), header_(read<Elf64_Ehdr>(0)) {
    expect(bytes.starts_with(ELFMAG) && header_.e_ident[EI_CLASS] == ELFCLASS64 &&
           header_.e_type == ET_REL && header_.e_machine == EM_X86_64);
    for (size_t i = 0; i < header_.e_shnum; ++i)
      sections.push_back(read<Elf64_Shdr>(header_.e_shoff + i * sizeof(Elf64_Shdr)));
  }

  const Elf64_Shdr &section(size_t index) const {
    expect(index < sections.size());
    return sections[index];
  }

  std::string_view contents(const Elf64_Shdr &section) const {
    return range(section.sh_offset, section.sh_size);
  }

  template <class Entry>
  std::vector<Entry> table(const Elf64_Shdr &section) const {
    std::vector<Entry> entries;
    for (size_t i = 0; i < contents(section).size() / sizeof(Entry); ++i)
      entries.push_back(read<Entry>(section.sh_offset + i * sizeof(Entry)));
    return entries;
  }

  std::string text(size_t text_section, size_t offset) const {
    const std::string_view texts = contents(section(text_section));
    expect(offset < texts.size());
    return std::string(texts.substr(offset, texts.find('\0', offset) - offset));
  }

  bool has_debug_info() const {
    return std::ranges::any_of(sections, [&](const Elf64_Shdr &section) {
      return text(header_.e_shstrndx, section.sh_name) == ".debug_info";
    });
  }

  /// A debugger learns from the file where each section lies.
  void store_sections() {
    std::memcpy(&bytes_[header_.e_shoff], sections.data(), sections.size() * sizeof(Elf64_Shdr));
  }

  std::vector<Elf64_Shdr> sections;

private:
  std::string_view range(size_t offset, size_t size) const {
    expect(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return std::string_view(bytes_).substr(offset, size);
  }

  template <class T>
  T read(size_t offset) const {
    T value;
    std::memcpy(&value, range(offset, sizeof value).data(), sizeof value);
    return value;
  }

  std::string &bytes_;
  Elf64_Ehdr header_;
};

/// Sets each `sh_addr` to an offset, from `end` on, and returns the new end. All data is writable,
/// since the host fills constant memory.
size_t lay_out(ObjectFile &file, uint64_t is_code, size_t end) {
  for (Elf64_Shdr &section : file.sections) {
    if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != (SHF_ALLOC | is_code)) continue;
    const size_t align = std::max<size_t>(section.sh_addralign, 1);
    expect(std::has_single_bit(align) && align <= Pages::unit);
    section.sh_addr = (end + align - 1) / align * align;
    if (section.sh_size > largest_image || section.sh_addr + section.sh_size > largest_image)
      fail(GA_VALUE_ERROR, "the program's variables are past cpu0's limit of 2 GiB");
    end = section.sh_addr + section.sh_size;
  }
  return (end + Pages::unit - 1) / Pages::unit * Pages::unit;
}

void relocate(const Elf64_Shdr &section, const Elf64_Rela &entry, const Stub &stub, bool is_far) {
  const uint64_t place = section.sh_addr + entry.r_offset;
  const auto put = [&](auto value) {
    expect(entry.r_offset < section.sh_size && sizeof value <= section.sh_size - entry.r_offset);
    std::memcpy(reinterpret_cast<void *>(place), &value, sizeof value);
  };
  const auto put_distance = [&](uint64_t to) {
    put(static_cast<uint32_t>(to + entry.r_addend - place));
  };
  switch (ELF64_R_TYPE(entry.r_info)) {
  case R_X86_64_64: return put(stub.address + entry.r_addend);
  case R_X86_64_PC64: return put(stub.address + entry.r_addend - place);
  case R_X86_64_PC32:
  case R_X86_64_PLT32:
    return put_distance(is_far ? reinterpret_cast<uint64_t>(stub.jump) : stub.address);
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX: return put_distance(reinterpret_cast<uint64_t>(&stub.address));
  default:
    fail(GA_DEVSUP_ERROR, "the program's code has a relocation of the unknown type {}",
         ELF64_R_TYPE(entry.r_info));
  }
}

} // namespace

Image::Image(std::string bytes) {
  ObjectFile file(bytes);
  const auto symbol_table = std::ranges::find(file.sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (symbol_table == file.sections.end()) return;
  const auto symbols = file.table<Elf64_Sym>(*symbol_table);

  const size_t code_size = lay_out(file, SHF_EXECINSTR, (symbols.size() + 1) * sizeof(Stub));
  pages_.emplace(lay_out(file, 0, code_size));
  for (Elf64_Shdr &section : file.sections) {
    if (!(section.sh_flags & SHF_ALLOC)) continue;
    std::byte *place = pages_->start() + section.sh_addr;
    section.sh_addr = reinterpret_cast<uint64_t>(place);
    if (section.sh_type != SHT_NOBITS)
      std::memcpy(place, file.contents(section).data(), section.sh_size);
  }

  auto *stubs = reinterpret_cast<Stub *>(pages_->start());
  for (size_t i = 1; i < symbols.size(); ++i) {
    const Elf64_Sym &symbol = symbols[i];
    const std::string name = file.text(symbol_table->sh_link, symbol.st_name);
    if (symbol.st_shndx == SHN_UNDEF) {
      stubs[i] = {reinterpret_cast<uint64_t>(imported_function(name))};
    } else if (symbol.st_shndx != SHN_ABS) {
      const Elf64_Shdr &home = file.section(symbol.st_shndx);
      expect(symbol.st_value <= home.sh_size && symbol.st_size <= home.sh_size - symbol.st_value);
      stubs[i] = {home.sh_addr + symbol.st_value};
      if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
        symbols_[name] = {reinterpret_cast<std::byte *>(stubs[i].address), symbol.st_size};
    }
  }

  for (const Elf64_Shdr &section : file.sections) {
    if (section.sh_type != SHT_RELA || !(file.section(section.sh_info).sh_flags & SHF_ALLOC))
      continue;
    for (const Elf64_Rela &entry : file.table<Elf64_Rela>(section)) {
      const size_t symbol = ELF64_R_SYM(entry.r_info);
      expect(symbol < symbols.size());
      relocate(file.section(section.sh_info), entry, stubs[symbol],
               symbols[symbol].st_shndx == SHN_UNDEF);
    }
  }
  pages_->protect_first(code_size, PROT_READ | PROT_EXEC);

  if (!file.has_debug_info()) return;
  file.store_sections();
  debugger_entry_.emplace(std::move(bytes));
}

const Image::Symbol *Image::find(const std::string &name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

} // namespace ga::cpu
