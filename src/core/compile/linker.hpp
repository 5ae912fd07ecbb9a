// A program of several sources: which of them builds what, and the backend's linker.
#pragma once

#include "core/compile/source.hpp"
#include "core/compile/unit.hpp"
#include "core/device/plugin.hpp"

#include <gpuarray/backend_link.h>

#include <span>
#include <string>
#include <vector>

namespace ga {

/// For each unit, the instances to build with it: those whose template it is the first to define.
std::vector<std::vector<std::string>> share_instances(const std::vector<std::string> &instances,
                                                      std::span<const Unit> units);

/// Keeps the sources that have been compiled. Its functions answer as a backend's do.
class Linker {
public:
  /// Fails if the backend has no linker.
  Linker(const Plugin &plugin, size_t source_count);
  Linker(const Linker &) = delete;
  Linker &operator=(const Linker &) = delete;
  ~Linker();

  int compile(const ga_build *build, const std::string &name, const ga_sink *sink);
  int link(const ga_sink *sink) const;

private:
  const ga_link_table *table_;
  std::vector<ga_object> objects_;
};

} // namespace ga
