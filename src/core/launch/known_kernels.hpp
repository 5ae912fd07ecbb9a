// Clients of libgpuarray 0.7.6 may build one source again for each launch, and expect that to be
// nearly free. A binary from the cache would still have to be loaded each time.
#pragma once

#include "core/launch/kernel.hpp"

namespace ga {

/// A new handle to a kernel of `text`. `build` is called unless the context has built that lately.
Ref<Kernel> kernel_of_text(Context &context, std::string_view text, std::string_view name,
                           int flags, const std::function<Ref<Kernel>()> &build);

} // namespace ga
