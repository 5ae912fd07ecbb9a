#include "report.hpp"
#include "sections/sections.hpp"
#include "timing.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <fstream>

namespace bench {
namespace {

struct Section {
  const char *name;
  void (*run)(const Device &, const Options &);
  const char *subject;
  bool runs_by_default = true;
};

constexpr Section all_sections[] = {
    {"launch", launch_section, "the host's time for a launch"},
    {"sched", sched_section, "the host's time for choosing a shape"},
    {"pool", pool_section, "allocating and freeing"},
    {"shape", shape_section, "the chosen shape against the best of a sweep"},
    {"shape-check", shape_check_section, "the same for other kernels and sizes"},
    {"shape-nd", shape_nd_section, "the same for blocks of two and three dimensions"},
    {"tune", tune_section, "the tuned shape against the best of a sweep"},
    {"compile", compile_section, "cold, parallel and cached builds"},
    {"streams", streams_section, "kernels that overlap"},
    {"graph", graph_section, "record and replay"},
    {"transfer", transfer_section, "copies to and from ordinary host memory"},
    {"blas", blas_section, "matrix products"},
    {"collectives", collectives_section, "an all-reduce"},
    {"trace", trace_section, "the cost of tracing"},
    {"memory", memory_section, "the host's memory over many launches"},
    {"soak", soak_section, "memory under mixed work on several threads; runs only if named", false},
};

void print_usage() {
  std::puts("usage: gpuarray-bench [OPTION]... [SECTION]...\n"
            "Measures the library beside its peers. With no section named, all but soak run.\n\n"
            "  --device NAME      such as cuda0 or opencl0:0; may be repeated\n"
            "  --csv FILE         write every measurement of the shape sections\n"
            "  --launches COUNT   for the memory section (10 million on CUDA, else 1 million)\n"
            "  --seconds SECONDS  for the soak section (180)\n"
            "  --timeout SECONDS  give up on a section after this long (900)\n\nsections:");
  for (const Section &section : all_sections)
    std::printf("  %-18s %s\n", section.name, section.subject);
}

const Section &section_named(const std::string &name) {
  for (const Section &section : all_sections)
    if (name == section.name) return section;
  throw std::runtime_error("no section or option is called " + name + "; see --help");
}

unsigned int count_in(const std::string &text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos)
    throw std::runtime_error("expected a number of up to nine digits, got " + text);
  return static_cast<unsigned int>(std::stoul(text));
}

Options parse_options(const std::vector<std::string> &words) {
  Options options;
  for (size_t i = 0; i < words.size(); i++) {
    const std::string &word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::runtime_error(word + " needs a value");
      return words[i];
    };
    if (word == "--device")
      options.devices.push_back(value());
    else if (word == "--csv")
      options.csv = value();
    else if (word == "--launches")
      options.launches = count_in(value());
    else if (word == "--seconds")
      options.seconds = count_in(value());
    else if (word == "--timeout")
      options.timeout = count_in(value());
    else
      options.sections.emplace_back(section_named(word).name);
  }
  if (options.devices.empty()) options.devices.emplace_back();
  if (options.sections.empty())
    for (const Section &section : all_sections)
      if (section.runs_by_default) options.sections.emplace_back(section.name);
  return options;
}

int exit_code_of(const Work &work) {
  try {
    work();
    return 0;
  } catch (const std::exception &failure) {
    std::printf("  FAILED: %s\n", failure.what());
    return 1;
  }
}

/// Each section has a process of its own, so that a crash or a broken context stops only that one.
/// The parent never starts a driver, which would not survive the fork.
bool run_apart(const Section &section, const std::string &device_name, const Options &options) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(options.timeout);
    std::exit(exit_code_of([&] {
      std::filesystem::create_directory(options.scratch);
      setenv("GPUARRAY_CACHE_PATH", options.scratch.c_str(), 1);
      // No section may see the user's tuning results, or another section's.
      setenv("XDG_STATE_HOME", (options.scratch / std::to_string(getpid())).c_str(), 1);
      std::printf("\n%s: %s\n", section.name, section.subject);
      const Device device(device_name);
      std::printf("  on %s, %s\n", device.text(GA_DEVICE_ID).c_str(),
                  device.text(GA_DEVICE_NAME).c_str());
      print_heading();
      std::printf("  (took %.1f s)\n", seconds([&] { section.run(device, options); }));
    }));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    throw std::system_error(errno, std::generic_category(), "cannot run a section");
  if (WIFSIGNALED(status)) std::printf("  FAILED: %s\n", strsignal(WTERMSIG(status)));
  return status == 0;
}

void run_sections(Options options) {
  if (!options.csv.empty() && !std::ofstream(options.csv))
    throw std::runtime_error("cannot write " + options.csv);
  std::string folder = std::filesystem::temp_directory_path() / "gpuarray-bench-XXXXXX";
  if (!mkdtemp(folder.data())) throw std::system_error(errno, std::generic_category(), folder);
  options.scratch = folder + "/section";

  std::string failed;
  for (const std::string &device : options.devices) {
    for (const std::string &name : options.sections) {
      if (!run_apart(section_named(name), device, options)) failed += " " + name;
      // Each section starts with an empty cache of programs.
      std::filesystem::remove_all(options.scratch);
    }
  }
  std::filesystem::remove(folder);
  if (!failed.empty()) throw std::runtime_error("these sections did not finish:" + failed);
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  return bench::exit_code_of([&] {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (std::find(words.begin(), words.end(), "--help") != words.end())
      bench::print_usage();
    else if (words.size() == 4 && words[0] == bench::cached_build_command)
      bench::time_cached_build(bench::Device(words[1]), words[2], words[3]);
    else if (words.size() == 3 && words[0] == bench::second_rank_command)
      bench::run_second_rank(bench::Device(words[1]), words[2]);
    else
      bench::run_sections(bench::parse_options(words));
  });
}
