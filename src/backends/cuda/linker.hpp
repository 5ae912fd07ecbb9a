// Makes one image of sources that were compiled as relocatable device code.
#pragma once

#include "backends/cuda/signature.hpp"

#include <gpuarray/backend_link.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ga::cuda {

struct Object {
  std::string name;
  std::vector<std::string> options; ///< NVRTC's.
  std::string ptx;
  std::vector<KernelEntry> kernels; ///< With their types.
  bool reports_unused_variables = true;
  bool is_checked = false;
  std::string lto_ir{}; ///< Needed only among several objects.
};

/// Whether the PTX calls a function that neither it nor the driver has.
bool needs_linking(std::string_view ptx);

/// Reports the log, the image, the kernels and the variables.
void link(std::span<const Object *const> objects, const ga_sink &sink);

const ga_link_table &link_table();

} // namespace ga::cuda
