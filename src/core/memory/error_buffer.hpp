// The eight bytes that GA_CTX_PROP_ERRBUF lends.
#pragma once

#include "core/memory/buffer.hpp"

namespace ga {

/// Zero when first asked for, and valid while the context has users.
Buffer &error_buffer(Context &context);

} // namespace ga
