#include "backends/cpu/fiber.hpp"

// swapcontext makes a system call, and takes 40 times as long. Both functions push the registers
// that a call must keep, and leave the stack pointer in *from.
extern "C" {
void ga_cpu_switch(std::byte **from, std::byte *to);
/// When `run` returns, it switches to whatever *from is by then.
void ga_cpu_start(const void *first, const void *second, std::byte **from, std::byte *top,
                  decltype(ga::host_image::ImageKernel::run) run);
}

asm(R"(
  .pushsection .text
  .macro ga_cpu_leave_stack from
    .irp register, rbp, rbx, r12, r13, r14, r15
      push %\register
    .endr
    mov %rsp, (\from)
  .endm

  .type ga_cpu_switch, @function
ga_cpu_switch:
  ga_cpu_leave_stack %rdi
  mov %rsi, %rsp
.Lga_cpu_arrive:
  .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
  .endr
  ret
  .size ga_cpu_switch, . - ga_cpu_switch

  .type ga_cpu_start, @function
ga_cpu_start:
  .cfi_startproc
  .cfi_undefined rip
  ga_cpu_leave_stack %rdx
  mov %rdx, %rbx
  mov %rcx, %rsp
  call *%r8
  mov (%rbx), %rsp
  jmp .Lga_cpu_arrive
  .cfi_endproc
  .size ga_cpu_start, . - ga_cpu_start
  .popsection
)");

namespace ga::cpu {
namespace {

/// Kernels touch each page of a large frame, so they cannot step over it.
constexpr size_t guard_bytes = 16 * Pages::unit;

} // namespace

KernelStack::KernelStack() : pages_(guard_bytes + size) {
  pages_.protect_first(guard_bytes, PROT_NONE);
}

void KernelStack::start(const ImageKernel &kernel, const Block &block, const std::byte *arguments) {
  ga_cpu_start(&block, arguments, &host_pointer_, top(), kernel.run);
}

void KernelStack::resume(const Fiber &fiber) {
  std::memcpy(top() - fiber.size(), fiber.data(), fiber.size());
  ga_cpu_switch(&host_pointer_, top() - fiber.size());
}

void KernelStack::save(Fiber &fiber) const { fiber.assign(fiber_pointer_, top()); }

GPUARRAY_SUSPENDS void KernelStack::suspend() { ga_cpu_switch(&fiber_pointer_, host_pointer_); }

} // namespace ga::cpu
