#include "core/compile/binary_file.hpp"
#include "core/compile/build.hpp"

#include <gtest/gtest.h>

namespace {

struct ReachCase {
  const char *name;
  const char *params;
  const char *body;
  ga_reach reach;
};

constexpr const char *reach_prelude = R"(
  #include <cooperative_groups.h>
  struct Particle { double x, v; };
  struct View { float *data; size_t n; };
  __device__ float total, *target;
  __constant__ float factors[64];
  __device__ __noinline__ void apart(float *y) { *y += 1; }
  #define LOOP for (size_t i = threadIdx.x; i < n; i += blockDim.x)
)";

constexpr ReachCase reach_cases[] = {
    {"plain", "const float *x", "LOOP y[i] += x[i];", GA_REACH_ARGUMENTS},
    {"structs", "Particle *p, Particle q", "LOOP p[i].x += p[i].v * q.v;", GA_REACH_ARGUMENTS},
    {"gathers", "const long *at", "LOOP y[at[i]] = y[at[n]];", GA_REACH_ARGUMENTS},
    {"chooses", "float *x", "LOOP atomicAdd(i % 3 ? x + i : y - i, 1);", GA_REACH_ARGUMENTS},
    {"aligns", "char *x", "*(float4 *)((size_t)(x + n) & ~15UL) = {};", GA_REACH_ARGUMENTS},
    {"stages", "int k",
     "__shared__ float s[64]; float l[99]; LOOP l[i] = s[i] = y[i]; *y = l[k] + s[k];",
     GA_REACH_ARGUMENTS},
    {"prints", "double x", "printf(\"%g\", pow(x, x));", GA_REACH_ARGUMENTS},
    {"may_lack", "const float *x",
     "const float *p = x ? x + n : nullptr; __syncthreads(); LOOP y[i] += p ? p[i] : 0;",
     GA_REACH_ARGUMENTS},
    {"finds", "const float *x",
     "const float *best = nullptr; LOOP if (!best || x[i] > *best) best = x + i; *y = *best;",
     GA_REACH_ARGUMENTS},
    {"meets", "int", "*y = 1; cooperative_groups::this_grid().sync(); y[n] = *y;",
     GA_REACH_ARGUMENTS},
    {"scales", "int", "LOOP y[i] *= factors[i];", GA_REACH_READS_VARIABLES},
    {"reads", "int", "*y = total;", GA_REACH_READS_VARIABLES},
    {"adds", "int", "atomicAdd(&total, *y);", GA_REACH_WRITES_VARIABLES},
    {"either", "int k", "*(k ? &total : y) = 1;", GA_REACH_WRITES_VARIABLES},
    {"counts", "int", "static int calls; *y = calls++;", GA_REACH_WRITES_VARIABLES},
    {"views", "View v", "LOOP v.data[i] = 0;", GA_REACH_ANYWHERE},
    {"tables", "float **rows", "LOOP y[i] = rows[i][n];", GA_REACH_ANYWHERE},
    {"numbers", "size_t address", "LOOP ((float *)address)[i] = 0;", GA_REACH_ANYWHERE},
    {"bytes", "char *x", "(*(float **)x)[(size_t)y & 15] = 0;", GA_REACH_ANYWHERE},
    {"walks", "void **p", "LOOP p = (void **)*p; *p = 0;", GA_REACH_ANYWHERE},
    {"sums", "size_t *parts", "size_t at = 0; LOOP at += parts[i]; *(float *)at = 0;",
     GA_REACH_ANYWHERE},
    {"aimed", "int", "target[n] = 0;", GA_REACH_ANYWHERE},
    {"calls", "int", "apart(y);", GA_REACH_UNKNOWN}};

TEST(Reach, IsReadFromTheCompiledKernelAndSaved) {
  ga::Source source;
  source.text = reach_prelude;
  std::map<std::string, size_t> expected;
  for (const ReachCase &each : reach_cases) {
    *source.text += ga::formatted("__global__ void {}(size_t n, float *y, {}) {{ {} }}\n",
                                  each.name, each.params, each.body);
    expected[each.name] = each.reach;
  }
  const auto built = ga::build(ga::Target::named("sm_90"), source, ga::DiskCache());
  const ga::Binary saved = ga::decode_binary(ga::encode_binary(*built), "file");
  ASSERT_EQ(saved.kernels.size(), expected.size());
  for (const ga::Signature &kernel : saved.kernels)
    EXPECT_EQ(kernel.reach, expected.at(kernel.name)) << kernel.name;
}

TEST(Reach, FollowsCallsIntoLinkedSourcesAndChildKernels) {
  ga::Source source;
  source.text = R"(
    extern __device__ float total;
    __device__ void halve(float *y), count(), follow(float *y);
    __global__ void child(float *y) { *y = 1; }
    __global__ void halves(float *y) { halve(y); }
    __global__ void reads(float *y) { *y = total; }
    __global__ void counts() { count(); }
    __global__ void follows(float *y) { follow(y); }
    __global__ void launches(float *y) { child<<<1, 1>>>(y); })";
  source.headers["other.cu"] = R"(
    __device__ float total;
    __device__ void halve(float *y) { *y /= 2; }
    __device__ void count() { total += 1; }
    __device__ void follow(float *y) { **(float **)y = 0; })";
  source.link = {"other.cu"};
  const auto built = ga::build(ga::Target::named("sm_90"), source, ga::DiskCache());
  std::map<std::string, size_t> found;
  for (const ga::Signature &kernel : built->kernels) found[kernel.name] = kernel.reach;
  const std::map<std::string, size_t> expected{
      {"child", GA_REACH_ARGUMENTS},       {"halves", GA_REACH_ARGUMENTS},
      {"reads", GA_REACH_READS_VARIABLES}, {"counts", GA_REACH_WRITES_VARIABLES},
      {"follows", GA_REACH_ANYWHERE},      {"launches", GA_REACH_ANYWHERE}};
  EXPECT_EQ(found, expected);
}

TEST(Reach, TellsWhichPointersAreNotStoredThrough) {
  ga::Source source;
  source.text = R"(
    __global__ void f(int *read, int *stored, int *added, int *either, int *other, int *indices) {
      const int i = indices[threadIdx.x];
      stored[i] = read[i];
      atomicAdd(added + i, 1);
      (i % 2 ? either : other)[i] = 0;
    })";
  const auto built = ga::build(ga::Target::named("sm_90"), source, ga::DiskCache());
  EXPECT_EQ(ga::decode_binary(ga::encode_binary(*built), "file").kernels[0].unwritten & 0b111111,
            0b100001);
}

} // namespace
