// The result of a build: the driver's image, and the signatures of its kernels.
#pragma once

#include <gpuarray/backend.h>

#include <array>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

/// Of one kernel. The bytes are what CUDA allows.
constexpr size_t max_params = 4096;
constexpr size_t max_param_bytes = 32764;

struct Field {
  std::string name;
  size_t offset = 0;
  size_t size = 0;
  int typecode = GA_OPAQUE;
};

struct Param {
  std::string name;
  std::string type;
  size_t size = 0; ///< On the device.
  size_t align = 1;
  int typecode = GA_OPAQUE;
  int flags = 0;
  size_t struct_bytes = 0;
  std::vector<Field> fields{};

  size_t host_size = 0; ///< What the caller passes. This and the rest are derived by lay_out().
  size_t offset = 0;    ///< In a packed buffer.
  std::shared_ptr<const gpufield> first_field{}; ///< It owns the list, and the names.

  bool is_pointer() const { return (flags & GA_PARAM_POINTER) != 0; }
  bool is_local() const { return (flags & GA_PARAM_LOCAL) != 0; }
  bool is_view() const { return (flags & GA_PARAM_VIEW) != 0; }
  bool is_split() const { return (flags & GA_PARAM_SPLIT_VIEW) != 0; }
  size_t rank() const { return is_view() ? size / (2 * sizeof(int64_t)) - 1 : 0; }
  /// Whether a checked kernel is given a ga_bounds for it.
  bool has_bounds() const { return is_pointer() || is_local(); }
};

/// What a kernel has that was translated to OpenCL C. The rest is as in a ga_translated_kernel.
struct Translated {
  std::string entry; ///< Empty for any other kernel.
  std::vector<std::string> variables;
  std::string needs_doubles;
  std::string needs_warps; ///< Built for a device, it keeps this only if it runs on sub-groups.
  std::string needs_extension;
  size_t may_fail = 0;

  bool operator==(const Translated &) const = default;
};

struct Signature {
  std::string name;
  std::string symbol;
  std::string problem; ///< Why it cannot be launched, if it cannot.
  std::array<size_t, 3> required_block{};
  ga_function_info attributes{sizeof(ga_function_info),
                              GA_UNKNOWN,
                              GA_UNKNOWN,
                              GA_UNKNOWN,
                              GA_UNKNOWN,
                              GA_UNKNOWN,
                              GA_UNKNOWN,
                              {}};
  int merging = GA_MERGES_NOTHING;
  size_t reach = GA_REACH_UNKNOWN;
  size_t unwritten = 0; ///< As in a ga_kernel_info.
  ga_traffic traffic{};
  Translated translated;
  size_t checks = GA_CHECKS_NONE;
  int has_compact_form = 0; ///< In its binary's compact_image.
  std::vector<Param> params;
  size_t listed_count = 0; ///< The parameters in a list or a packed buffer: all but a last local.
  size_t packed_size = 0;
  size_t split_count = 0; ///< The arguments that a backend takes, beyond one for each parameter.

  size_t native_count() const { return params.size() + split_count; }
  bool is_translated() const { return !translated.entry.empty(); }
  /// Places the parameters as a C compiler would the members of a struct.
  void lay_out();
  /// Such as "axpy: argument 2 (x) is const float *", to begin a message.
  std::string describe(size_t index) const;
};

struct Variable {
  std::string name;
  std::string symbol;
};

/// A variable that is no part of the driver's image.
struct StoredVariable {
  std::string symbol;
  size_t size = 0;
  std::string initial; ///< Zeros follow it.

  bool operator==(const StoredVariable &) const = default;
};

struct Binary {
  std::string key;      ///< Equal for equal builds. Hexadecimal.
  std::string identity; ///< Equal for the same code, wherever and whenever it was built.
  std::string backend;
  std::string architecture; ///< Empty for a file from the vendor's tools.
  std::string log;
  std::string image;
  std::vector<Signature> kernels; ///< Sorted by name.
  std::vector<Variable> variables;
  int is_translated = 0; ///< From CUDA C++ to OpenCL C.
  std::vector<StoredVariable> storage{};
  std::vector<std::string> texts{}; ///< What the reports of its checked kernels name.
  std::string compact_image{};      ///< See compact_views.hpp.
};

/// Fills a binary from a backend's reports.
class BinarySink {
public:
  explicit BinarySink(Binary &binary);
  const ga_sink *get() const { return &sink_; }
  static Binary &binary_of(const ga_sink &sink) {
    return static_cast<BinarySink *>(sink.self)->binary_;
  }
  /// Throws what could not cross the backend, and puts the kernels in order.
  void finish();

private:
  template <class Action>
  static void receive(void *self, Action action) noexcept;

  Binary &binary_;
  ga_sink sink_{};
  std::exception_ptr failure_;
};

} // namespace ga
