#include "core/compile/source.hpp"

#include "core/compile/lexer.hpp"
#include "core/error.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>

namespace ga {
namespace {

std::vector<std::string> list_of(const char *const *list) {
  std::vector<std::string> copy;
  for (; list && *list; ++list) copy.emplace_back(*list);
  return copy;
}

std::string absolute_path(const std::string &path, const char *what) {
  if (path.empty()) fail(GA_VALUE_ERROR, "{} is empty", what);
  return std::filesystem::absolute(path);
}

std::string joined_strings(const gpusource &given) {
  if (!given.strings) fail(GA_VALUE_ERROR, "the list of source strings is NULL");
  std::string text;
  for (size_t i = 0; i < given.string_count; ++i) {
    const char *string = given.strings[i];
    if (!string) fail(GA_VALUE_ERROR, "source string {} is NULL", i);
    const size_t length =
        given.lengths && given.lengths[i] ? given.lengths[i] : std::strlen(string);
    if (length > max_source_size - text.size())
      fail(GA_XLARGE_ERROR, "the source is larger than the limit of {} bytes", max_source_size);
    std::string_view piece(string, length);
    // A length from sizeof counts the terminator.
    if (piece.ends_with('\0')) piece.remove_suffix(1);
    text += checked_text(piece, formatted("source string {}", i));
  }
  return text;
}

std::string_view macro_name(std::string_view define) {
  return define.substr(0, define.find_first_of("=("));
}

void check_define(std::string_view define) {
  const std::string_view name = macro_name(define);
  if (!is_identifier(name))
    fail(GA_VALUE_ERROR, "the define \"{}\" does not start with a name", define);
  if (!ends_with_its_line(define))
    fail(GA_VALUE_ERROR, "the define of {} does not end on its own line", name);
}

/// As in "-DA=1 -DB", where the second would silently become a part of the first one's value.
void refuse_joined_options(const std::string &option) {
  for (size_t at = 0; (at = option.find(" -", at)) != std::string::npos; at += 2)
    if (const char next = option[at + 2]; next == '-' || is_identifier({&next, 1}))
      fail(
          GA_VALUE_ERROR,
          "\"{}\" looks like several options; give each on its own, or use defines or include_dirs",
          option);
}

void refuse_hidden_input(const std::string &option) {
  const std::string spaced = " " + option;
  for (const char *hidden : {" -D", " -I"})
    if (option.find(hidden) != std::string::npos) refuse_joined_options(option);
  for (const char *hidden : {" -include", " --include", " --pre-include", " -isystem", " -iquote",
                             " -idirafter", " -imacros", " -pch", " --pch", " -use-pch",
                             " --use-pch", " -optf", " --options-file", " @"})
    if (spaced.find(hidden) != std::string::npos)
      fail(GA_VALUE_ERROR,
           "the option \"{}\" would hide files from the cache; use #include and include folders",
           option);
}

/// The value of the option at `index`, if it is `letter` or `word`. That may be the next option.
std::optional<std::string> take_value(const std::vector<std::string> &options, size_t &index,
                                      std::string_view letter, std::string_view word) {
  const std::string &option = options[index];
  if (option == letter || option == word) {
    if (++index == options.size()) fail(GA_VALUE_ERROR, "the option {} needs a value", option);
    return options[index];
  }
  const bool is_word = option.starts_with(word) && option[word.size()] == '=';
  if (!is_word && !option.starts_with(letter)) return std::nullopt;
  const size_t start = option.find_first_not_of(" =", (is_word ? word : letter).size());
  if (start == std::string::npos) fail(GA_VALUE_ERROR, "the option \"{}\" needs a value", option);
  refuse_joined_options(option);
  return option.substr(start);
}

/// Moves the options that concern the preprocessor to their own lists, where the cache sees the
/// files that they bring in, and a space needs no quoting.
void sort_options(const std::vector<std::string> &options, Source &source) {
  for (size_t i = 0; i < options.size(); ++i) {
    if (const auto folder = take_value(options, i, "-I", "--include-path")) {
      source.include_dirs.push_back(*folder);
    } else if (const auto define = take_value(options, i, "-D", "--define-macro")) {
      source.defines.push_back(*define);
    } else if (const auto name = take_value(options, i, "-U", "--undefine-macro")) {
      if (!is_identifier(*name)) fail(GA_VALUE_ERROR, "-U takes a macro's name; got \"{}\"", *name);
      const auto is_named = [&](const std::string &given) { return macro_name(given) == *name; };
      if (std::erase_if(source.defines, is_named) == 0) source.options.push_back("-U" + *name);
    } else if (!options[i].empty()) {
      refuse_hidden_input(options[i]);
      source.options.push_back(options[i]);
    }
  }
}

int language_named(std::string_view name) {
  if (name != "cuda" && name != "opencl")
    fail(GA_VALUE_ERROR, "the language is \"cuda\" or \"opencl\"; got \"{}\"", name);
  return name == "cuda" ? GA_USE_CUDA : GA_USE_OPENCL;
}

} // namespace

std::string_view checked_text(std::string_view bytes, std::string_view name) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    fail(GA_VALUE_ERROR,
         "{} starts with the byte order mark of UTF-16, which has NUL bytes; save it as UTF-8",
         name);
  if (const size_t at = bytes.find('\0'); at != std::string_view::npos)
    fail(GA_VALUE_ERROR, "{} has a NUL byte at offset {}; if it is UTF-16, save it as UTF-8", name,
         at);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return bytes;
}

void check_kernel_name(std::string_view name) {
  const auto is_allowed = [](char c) {
    return is_name_character(c) || std::strchr(" :<>,*&()[]+-.", c) != nullptr;
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_allowed))
    fail(GA_VALUE_ERROR, "\"{}\" is not the name of a kernel", name);
}

Source copy_source(const gpusource &given) {
  Source source;
  if (given.string_count != 0) source.text = joined_strings(given);
  if (given.path) {
    const std::filesystem::path path = absolute_path(given.path, "the source's path");
    source.name = source.text ? given.path : path.string();
    source.folder = path.parent_path();
  } else if (!source.text) {
    fail(GA_VALUE_ERROR, "there is no source: the count of strings is 0, and there is no path");
  }
  source.include_dirs = list_of(given.include_dirs);
  source.defines = list_of(given.defines);
  sort_options(list_of(given.options), source);
  for (std::string &folder : source.include_dirs)
    folder = absolute_path(folder, "an include folder");
  for (const std::string &define : source.defines) check_define(define);
  const auto headers = list_of(given.headers);
  if (headers.size() % 2 != 0)
    fail(GA_VALUE_ERROR, "the header \"{}\" has no text", headers.back());
  for (size_t i = 0; i < headers.size(); i += 2) {
    const std::string name = std::filesystem::path(headers[i]).lexically_normal();
    if (!source.headers.emplace(name, checked_text(headers[i + 1], name)).second)
      fail(GA_VALUE_ERROR, "two headers are named \"{}\"", name);
  }
  source.instances = list_of(given.instances);
  for (const std::string &instance : source.instances) check_kernel_name(instance);
  for (const std::string &name : list_of(given.link)) {
    const std::string header = std::filesystem::path(name).lexically_normal();
    source.link.push_back(source.headers.contains(header) ? header
                                                          : absolute_path(name, "a linked path"));
  }
  if (given.language) source.language = language_named(given.language);
  source.debug = (given.flags & GA_PROGRAM_DEBUG) != 0;
  return source;
}

Source part_of(Source source, size_t index) {
  if (index == 0) return source;
  source.name = source.link[index - 1];
  source.folder = std::filesystem::path(source.name).parent_path();
  const auto header = source.headers.find(source.name);
  source.text = header == source.headers.end() ? std::nullopt : std::optional(header->second);
  return source;
}

} // namespace ga
