#include "core/compile/header_search.hpp"

#include "core/compile/library_headers.hpp"
#include "core/error.hpp"
#include "core/file.hpp"

namespace ga {
namespace {

namespace fs = std::filesystem;

std::optional<RealPath> real_path_of(const fs::path &path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return std::nullopt;
  const fs::path folder = fs::canonical(path.parent_path(), missing);
  if (missing) return std::nullopt;
  const fs::path file =
      fs::is_symlink(path, missing) ? fs::canonical(path, missing) : folder / path.filename();
  if (missing) return std::nullopt;
  return RealPath{file, folder};
}

} // namespace

std::string_view unquoted(std::string_view spelling) {
  return spelling.substr(1, spelling.size() - 2);
}

std::optional<Header> HeaderSearch::in_memory(const fs::path &path) const {
  const auto header = source_.headers.find(path.lexically_normal());
  if (header == source_.headers.end()) return std::nullopt;
  const fs::path name = header->first;
  return Header{name, name.parent_path(), {"memory:" + header->first, ""}, header->second};
}

std::optional<Header> HeaderSearch::on_disk(const fs::path &path, bool is_users) {
  if (!path.is_absolute()) return std::nullopt;
  const auto [known, is_new] = disk_.paths.try_emplace(path);
  if (is_new) known->second = real_path_of(path);
  if (!known->second) return std::nullopt;
  return Header{path, path.parent_path(), *known->second, std::nullopt, is_users};
}

std::optional<Header> HeaderSearch::find(std::string_view spelling, const Header &from) {
  const fs::path name = unquoted(spelling);
  if (name == "cluda.h" && !source_.headers.contains(name))
    return Header{name, "", {"dialect", ""}, dialect_, false};
  if (const auto text = library_header(name.native()); text && !source_.headers.contains(name))
    return Header{name, "", {"library:" + name.native(), ""}, text, false};
  if (spelling[0] == '"') {
    if (auto header = on_disk(from.folder / name, from.is_users)) return header;
    if (auto header = in_memory(from.folder / name)) return header;
  }
  if (auto header = in_memory(name)) return header;
  for (const std::string &folder : source_.include_dirs)
    if (auto header = on_disk(folder / name, true)) return header;
  for (const char *const *folder = compiler_dirs_; folder && *folder; ++folder)
    if (auto header = on_disk(*folder / name, false)) return header;
  return on_disk(name, true);
}

bool HeaderSearch::is_compilers(const Header &header, std::string_view spelling) {
  for (const char *const *folder = compiler_dirs_; folder && *folder && !header.text; ++folder)
    if (const auto same = on_disk(*folder / fs::path(unquoted(spelling)), false))
      if (same->real == header.real && !fs::path(unquoted(spelling)).is_absolute()) return true;
  return false;
}

void HeaderSearch::fail_to_find(std::string_view spelling, const Header &from) const {
  std::string searched = spelling[0] == '"' ? from.folder : "";
  for (const std::string &folder : source_.include_dirs)
    searched += (searched.empty() ? "" : ", ") + folder;
  fail(GA_VALUE_ERROR, "the include file {} was not found{}", unquoted(spelling),
       searched.empty() ? ", and no include folder was given" : " in " + searched);
}

std::string_view HeaderSearch::text_of(const Header &header) {
  if (header.text) return *header.text;
  // A source has only its name.
  const std::string &file = header.real.file.empty() ? header.name : header.real.file;
  auto known = disk_.bytes.find(file);
  if (known == disk_.bytes.end())
    known = disk_.bytes.emplace(file, read_file(header.name, max_source_size)).first;
  return checked_text(known->second, header.name);
}

} // namespace ga
