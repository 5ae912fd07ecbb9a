// Adds to a backend's cluda.h those parts of the dialect that a source names and does not define
// itself. So the rest costs no time, and takes no name away.
//
// The parts are in dialect/, in sections that begin with a line "//:". A section offers a name by a
// line "#define NAME", "typedef ... NAME;" or "__GA_OFFER(NAME)", which is left out unless the name
// is wanted. Its first line may list more names, which it serves as a whole: "float#" stands for
// the vectors of float, and "atom_min_*" for all that begin so. A section also brings the earlier
// ones whose __GA_ macros it uses, other than in a condition.
#pragma once

#include "core/compile/unit.hpp"

#include <span>

namespace ga {

/// The first call takes a millisecond, so a build that a cache answers does without it.
std::vector<Unit> with_additions(std::vector<Unit> units);

/// For OpenCL C, whose `long long` has 128 bits: a source in the dialect gets `long` in its place.
std::vector<Unit> with_long_long_of_64_bits(std::vector<Unit> units);

/// Differs whenever the additions to the same source might.
const std::string &additions_identity();

/// The units with the backend's cluda.h alone, for a source that defines a name in a way that
/// cannot be seen without preprocessing it. Empty if nothing was added.
std::optional<std::vector<Unit>> without_additions(std::span<const Unit> units);

} // namespace ga
