#include "backends/cpu/debugger.hpp"

#include <mutex>

// A debugger looks for these two names in the symbol table of each library, exported or not.
extern "C" {

struct JitDescriptor {
  enum Action : uint32_t { none, added, removed };
  uint32_t version;
  Action action;
  ga::cpu::JitCodeEntry *relevant;
  ga::cpu::JitCodeEntry *first;
};

[[gnu::used]] JitDescriptor __jit_debug_descriptor{1, JitDescriptor::none, nullptr, nullptr};

[[gnu::used, gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}

namespace ga::cpu {
namespace {

std::mutex debugger_mutex;

void tell_debugger(JitDescriptor::Action action, JitCodeEntry &entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_register_code();
}

} // namespace

DebuggerEntry::DebuggerEntry(std::string file)
    : file_(std::move(file)), entry_{nullptr, nullptr, file_.data(), file_.size()} {
  const std::lock_guard lock(debugger_mutex);
  entry_.next = __jit_debug_descriptor.first;
  if (entry_.next) entry_.next->previous = &entry_;
  __jit_debug_descriptor.first = &entry_;
  tell_debugger(JitDescriptor::added, entry_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::lock_guard lock(debugger_mutex);
  (entry_.previous ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
  if (entry_.next) entry_.next->previous = entry_.previous;
  tell_debugger(JitDescriptor::removed, entry_);
}

} // namespace ga::cpu
