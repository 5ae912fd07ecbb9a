// Tells gdb and lldb of code that no file holds, through gdb's interface for JIT compilers.
#pragma once

#include <cstdint>
#include <string>

namespace ga::cpu {

/// The layout is the debugger's.
struct JitCodeEntry {
  JitCodeEntry *next;
  JitCodeEntry *previous;
  const char *file;
  uint64_t size;
};

class DebuggerEntry {
public:
  /// `file` is an object file whose sections have their addresses.
  explicit DebuggerEntry(std::string file);
  DebuggerEntry(const DebuggerEntry &) = delete;
  DebuggerEntry &operator=(const DebuggerEntry &) = delete;
  ~DebuggerEntry();

private:
  std::string file_;
  JitCodeEntry entry_;
};

} // namespace ga::cpu
