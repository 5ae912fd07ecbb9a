// An object file, placed in memory and linked there, so that loading needs no tool and no file.
#pragma once

#include "backends/cpu/debugger.hpp"
#include "backends/cpu/pages.hpp"

#include <map>
#include <memory>
#include <optional>

namespace ga::cpu {

class Image {
public:
  struct Symbol {
    std::byte *address;
    size_t size;
  };

  explicit Image(std::string file);

  /// Null if the file exports no such thing.
  const Symbol *find(const std::string &name) const;

private:
  std::optional<Pages> pages_;
  std::map<std::string, Symbol> symbols_;
  std::optional<DebuggerEntry> debugger_entry_;
};

/// What a ga_module points to.
inline const std::shared_ptr<const Image> &image_of(ga_module module) {
  return *static_cast<const std::shared_ptr<const Image> *>(module);
}

} // namespace ga::cpu
