// Finding and loading backend plugins.
#pragma once

#include "core/error.hpp"

#include <gpuarray/backend.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace ga {

class Device;

/// A plugin file, loaded or not. It is never unloaded.
class Plugin {
public:
  Plugin(std::string name, const std::string &path);
  /// One that is part of the core, and has no devices.
  Plugin(std::string name, const ga_backend &table) : name_(std::move(name)), table_(table) {}

  const std::string &name() const { return name_; }
  bool is_loaded() const { return table_.has_value(); }
  int rank() const { return table_ ? table_->rank : 0; }
  /// Fails with the reason if the plugin did not load.
  const ga_backend &backend() const;

  /// One of its optional tables, or null. The functions that are newer than the plugin are null.
  template <class Table>
  const Table *table(const char *name) const {
    return static_cast<const Table *>(padded_table(name, sizeof(Table)));
  }

  /// Throws the plugin's message for any code but GA_NO_ERROR.
  void check(int code) const {
    if (code != GA_NO_ERROR) fail(code, "{}", backend().error());
  }

  /// Starts the driver on first use. Empty if there is a problem().
  const std::vector<Device *> &devices();
  const std::optional<Error> &problem();
  /// Fails if the plugin or its driver did not load.
  unsigned platform_count();

private:
  void list_devices();
  const void *padded_table(const char *name, size_t size) const;

  std::string name_;
  std::optional<ga_backend> table_;
  mutable std::mutex padding_;
  mutable std::map<const void *, std::vector<std::byte>> padded_; ///< By the plugin's own table.
  std::mutex listing_;
  bool listed_ = false;
  unsigned platforms_ = 0;
  std::vector<Device *> devices_;
  std::optional<Error> problem_;
};

/// The one beside the library, or "" if the library cannot tell where it is.
std::string own_plugin_folder();

/// Every plugin on GPUARRAY_BACKEND_PATH and beside the library, highest rank first.
const std::vector<std::unique_ptr<Plugin>> &plugins();

/// For a message, when plugins() is empty.
std::string why_no_plugin();

/// GA_VALUE_ERROR lists the backends that there are.
Plugin &plugin_named(std::string_view name);

} // namespace ga
