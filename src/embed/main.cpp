// gpuarray-embed: compiles a kernel file, and writes it as a C header. cmake/EmbedProgram.cmake
// runs it, and has checked its arguments.
#include <gpuarray/gpuarray.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <sstream>

namespace {

/// The values of each --KEY=VALUE.
using Options = std::map<std::string, std::vector<std::string>>;

Options options_of(std::span<char *> words) {
  Options options;
  for (const std::string word : words) {
    const size_t equals = word.find('=');
    if (!word.starts_with("--") || equals == std::string::npos)
      throw std::runtime_error("this program is for CMake's gpuarray_embed_program()");
    options[word.substr(2, equals - 2)].push_back(word.substr(equals + 1));
  }
  return options;
}

const std::string &only(Options &options, const std::string &key) {
  if (options[key].size() != 1) throw std::runtime_error("give --" + key + "= once");
  return options[key].front();
}

std::vector<const char *> c_list(const std::vector<std::string> &texts) {
  std::vector<const char *> list(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
  return list;
}

void write(const std::string &path, const std::string &text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw std::runtime_error("cannot write " + path);
}

std::string saved_bytes(const ga::Program &program, const std::string &scratch) {
  program.save(scratch);
  std::cerr << program.log();
  std::ifstream file(scratch, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  std::filesystem::remove(scratch);
  return bytes;
}

std::string header_of(const std::string &name, const std::vector<std::string> &images) {
  std::ostringstream text;
  text << "/* Written by gpuarray_embed_program(). */\n#pragma once\n\n"
       << "#include <gpuarray/embedded.h>\n";
  for (size_t i = 0; i < images.size(); ++i) {
    text << "\nstatic const unsigned char " << name << '_' << i << "[] = {";
    for (size_t at = 0; at < images[i].size(); ++at)
      text << (at % 24 == 0 ? "\n" : "") << +static_cast<unsigned char>(images[i][at]) << ',';
    text << "};\n";
  }
  text << "\nstatic const gpuimage " << name << "[] = {";
  for (size_t i = 0; i < images.size(); ++i)
    text << '{' << name << '_' << i << ", " << images[i].size() << "}, ";
  text << "{NULL, 0}};\n";
  return text.str();
}

std::string escaped_for_make(const std::string &path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

std::string dependencies_of(const std::string &header, const gpusource &source) {
  std::set<std::string> paths;
  const gpusource_visitor note = [](void *found, const char *name, const char *text) {
    if (text) static_cast<std::set<std::string> *>(found)->insert(name);
  };
  ga::check(gpusource_files(&source, note, &paths));
  std::string rule = escaped_for_make(header) + ':';
  for (const std::string &path : paths)
    rule += ' ' + escaped_for_make(std::filesystem::absolute(path).lexically_normal());
  return rule + '\n';
}

void embed(Options options) {
  const std::string &header = only(options, "header");
  const auto flags = c_list(options["option"]);
  const auto instances = c_list(options["instance"]);
  auto source = ga::detail::defaults<gpusource>();
  source.path = only(options, "source").c_str();
  source.options = flags.data();
  source.instances = instances.data();

  std::vector<ga::Program> programs;
  for (const std::string &device : options["device"])
    programs.emplace_back(ga::Context(device.c_str()).get(), source);
  for (const std::string &architecture : options["architecture"]) {
    gpusource targeted = source;
    targeted.target = architecture.c_str();
    programs.emplace_back(nullptr, targeted);
  }
  std::vector<std::string> images;
  images.reserve(programs.size());
  for (const ga::Program &program : programs)
    images.push_back(saved_bytes(program, header + ".part"));
  write(header + ".d", dependencies_of(header, source));
  write(header, header_of(only(options, "name"), images));
}

} // namespace

int main(int count, char **words) try {
  embed(options_of(std::span(words, static_cast<size_t>(count)).subspan(1)));
  return 0;
} catch (const ga::CompileError &error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception &error) {
  std::cerr << "gpuarray-embed: " << error.what() << '\n';
  return 1;
}
