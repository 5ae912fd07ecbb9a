// From a kernel's source, through NVRTC and the saved format, to the block that it gets.
#include "core/compile/binary_file.hpp"
#include "core/compile/build.hpp"
#include "core/launch/scheduler.hpp"

#include <gtest/gtest.h>

#include <map>

namespace {

struct Layout {
  const char *body;
  ga::Extent block; ///< Its last size is 0 for a launch in two dimensions.
};

const std::map<std::string, Layout> layouts{
    {"rows", {"out[y * n + x] = in[y * n + x];", {32, 8, 0}}},
    {"columns", {"out[x * n + y] = in[x * n + y];", {1, 256, 0}}},
    {"fixed_columns", {"out[x * 4096 + y] = in[x * 4096 + y];", {1, 256, 0}}},
    {"backwards", {"out[x * n + (n - y)] = in[x * n - y];", {1, 256, 0}}},
    {"clamped", {"out[x * n + y] = in[max(x - 1, 0) * n + min(y + 1, n)];", {1, 256, 0}}},
    {"wrapped", {"out[x * n + y] = in[x * n + (y + 1) % n] + in[x / 3 * n + y / 3];", {1, 256, 0}}},
    {"scaled", {"out[x * n + y] = in[int(x * *in) * n + int(y * *in)];", {1, 256, 0}}},
    {"channels", {"for (int c = 0; c < m; c++) out[(x * n + y) * m + c] = 1;", {1, 256, 0}}},
    {"looping",
     {"for (int j = y; j < n; j += gridDim.y * blockDim.y) out[x * n + j] = 1;", {1, 256, 0}}},
    {"scatters_stores", {"out[x * n + y] = in[y * n + x];", {4, 64, 0}}},
    {"scatters_loads", {"out[y * n + x] = in[x * n + y];", {16, 16, 0}}},
    {"row_by_row",
     {"float s = 0; for (int k = 0; k < n; k++) s += in[x * n + k] * in[y * n + k + m];"
      "out[y * n + x] = s;",
      {8, 32, 0}}},
    {"any_strides", {"out[x * m + y * n] = in[x * n + y * m];", {32, 8, 0}}},
    {"looked_up", {"out[int(in[y]) * n + int(in[x])] = 1;", {32, 8, 0}}},
    {"x_alone", {"out[x * n + blockIdx.y] = 1;", {32, 8, 0}}},
    {"shuffles", {"out[x * n + y] = __shfl_xor_sync(~0U, in[x * n + y], 1);", {32, 8, 0}}},
    {"tiles",
     {"__shared__ float s[8][32]; s[threadIdx.y][threadIdx.x] = in[x * n + y]; __syncthreads();"
      "out[x * n + y] = s[0][threadIdx.x];",
      {32, 8, 0}}},
    {"x_fastest", {"out[(z * m + y) * n + x] = 1;", {32, 4, 2}}},
    {"y_fastest", {"out[(z * m + x) * n + y] = 1;", {1, 32, 8}}},
    {"z_fastest", {"out[(x * m + y) * n + z] = 1;", {1, 4, 64}}},
    {"x_to_z", {"out[(x * m + y) * n + z] = in[(z * m + y) * n + x];", {4, 1, 64}}}};

TEST(Traffic, WarpLiesAlongTheIndexThatMovesThroughMemory) {
  ga::Source source;
  source.text.emplace();
  for (const auto &[name, layout] : layouts)
    *source.text += ga::formatted("__global__ void {}(int m, int n, const float *in, float *out) {{"
                                  "  const int x = blockIdx.x * blockDim.x + threadIdx.x;"
                                  "  const int y = blockIdx.y * blockDim.y + threadIdx.y;"
                                  "  const int z = blockIdx.z * blockDim.z + threadIdx.z; {} }}\n",
                                  name, layout.body);
  const ga::Target target = ga::Target::named("sm_90");
  const ga::Binary saved =
      ga::decode_binary(ga::encode_binary(*ga::build(target, source, ga::DiskCache())), "saved");
  ASSERT_EQ(saved.kernels.size(), layouts.size());
  ga_device_info device = *target.info;
  device.multiprocessors = 1;
  for (size_t d = 0; d < 3; ++d) {
    device.max_block[d] = d == 2 ? 64 : 1024;
    device.max_grid[d] = UINT16_MAX;
  }
  for (const ga::Signature &kernel : saved.kernels) {
    const ga::KernelFacts facts =
        ga::kernel_facts(device, {"kernel", {}, false, kernel.merging, kernel.traffic},
                         kernel.attributes, {}, [](size_t block) { return 2048 / block; });
    ga::Extent expected = layouts.at(kernel.name).block;
    const size_t flat = expected[2] == 0 ? 1 : 0;
    expected[2] += flat;
    const ga::Shape open{flat ? 2U : 3U, {0, 0, flat}, {0, 0, flat}};
    EXPECT_EQ(ga::schedule(device, facts, {1000, 1000, 1000}, open).block, expected) << kernel.name;
  }
}

} // namespace
