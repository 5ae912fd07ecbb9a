// Rewrites the few things in device code that NVRTC would read otherwise than nvcc does.
#pragma once

#include "core/compile/outline.hpp"
#include "core/compile/text_edits.hpp"

namespace ga {

/// For a declaration that stays.
void adapt_declaration(const Piece &piece, std::span<const CodeToken> tokens, bool is_member,
                       TextEdits &edits);

/// For a whole file, once its host code is blank. The new names are the backend's to define.
void adapt_words(TextEdits &edits);

} // namespace ga
