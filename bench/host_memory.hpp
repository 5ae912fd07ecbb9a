/// How much of the host's memory this process uses.
#pragma once

namespace bench {

double resident_mebibytes();

/// What the allocator has handed out, and not got back.
double heap_mebibytes();

} // namespace bench
