// Which of the library's functions the user called where. Inlining leaves no trace of that.
#pragma once

#include "frontend/llvm.hpp"

#include <map>
#include <tuple>

namespace ga::frontend {

class LibraryCalls {
public:
  LibraryCalls() = default;
  /// Before anything is inlined.
  explicit LibraryCalls(LLVMModuleRef module);

  /// Such as "__shfl_down_sync", for an instruction that came from it. Else empty.
  std::string name_at(LLVMValueRef instruction) const;

private:
  using Spot = std::tuple<LLVMMetadataRef, unsigned, unsigned>;

  static Spot spot_of(LLVMValueRef instruction);

  std::map<Spot, std::string> symbols_;
};

} // namespace ga::frontend
