#include "core/compile/sub_groups.hpp"

#include "core/compile/attempt.hpp"

#include <array>

namespace ga {
namespace {

constexpr const char *warp_trial =
#include "sub_groups.cl.inc"
    ;

uint32_t answer_of_a_gpu(uint32_t thread) {
  constexpr uint32_t low_lanes_but_thirds = 0b10110110;
  const uint32_t warp = thread / 32;
  const uint32_t lane = thread % 32;
  uint32_t seen = warp == 1 ? 7 * (thread ^ 3) : (warp + 1) * (thread ^ 1);
  if (lane % 3 != 0) seen ^= low_lanes_but_thirds << 16;
  return lane < 4 ? seen ^ 0xfU << 24 : seen;
}

} // namespace

bool sub_groups_are_warps(const Target &target) {
  const Attempt made =
      attempt(target, {}, {{{"<a trial of warps>", warp_trial, false}}}, {}, 0, nullptr);
  if (made.code != GA_NO_ERROR || made.binary.kernels.empty()) return false;
  Context &context = *target.context;
  const ga_backend &backend = context.backend();
  Resource module(context.resources(), backend.module_free);
  Resource function(context.resources(), backend.function_free);
  Resource memory(context.resources(), backend.memory_free[GA_MEMORY_DEVICE]);
  Resource stream(context.resources(), backend.stream_free);
  const auto alive = context.keep_alive();
  ga_function_info info{};
  info.struct_size = sizeof info;
  std::array<uint32_t, 128> seen{};
  void *host = nullptr;
  context.call(&ga_backend::module_load, target.info->architecture, made.binary.image.data(),
               made.binary.image.size(), module.out());
  context.call(&ga_backend::function_get, module.get(), "try_warps", 1, function.out(), &info);
  if (info.max_threads < seen.size()) return false;
  context.call(&ga_backend::memory_new, GA_MEMORY_DEVICE, sizeof seen, memory.out(), &host);
  context.call(&ga_backend::stream_new, 0, false, stream.out());
  void *argument = memory.out();
  constexpr size_t argument_size = sizeof(ga_memory);
  constexpr std::pair<size_t, size_t> blocks[] = {{128, 1}, {72, 1}, {32, 4}, {64, 2}};
  for (const auto &[width, height] : blocks) {
    const ga_launch launch{sizeof launch, function.get(), 2, 0, {1, 1, 1}, {width, height, 1}, 0, 1,
                           &argument,     &argument_size};
    context.call(&ga_backend::fill, stream.get(), memory.get(), 0, sizeof seen, 0);
    context.call(&ga_backend::launch, stream.get(), &launch);
    context.call(&ga_backend::read, stream.get(), seen.data(), memory.get(), 0, sizeof seen, true);
    for (uint32_t thread = 0; thread < width * height; ++thread)
      if (seen[thread] != answer_of_a_gpu(thread)) return false;
  }
  return true;
}

} // namespace ga
