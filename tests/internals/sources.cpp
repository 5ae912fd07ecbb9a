#include "core/compile/binary_file.hpp"
#include "core/compile/build.hpp"
#include "core/compile/declarations.hpp"
#include "core/compile/includes.hpp"
#include "core/file.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace {

using Names = std::vector<std::string>;

ga::Source source_of(const std::string &text, std::map<std::string, std::string> headers = {}) {
  ga::Source source;
  source.text = text;
  source.name = "main.cl";
  source.headers = std::move(headers);
  return source;
}

/// What becomes of an error at `word`, from a compiler that ignores #line.
std::string reported_place(const ga::Unit &unit, size_t file, const std::string &word) {
  const std::string before = unit.files[file].text.substr(0, unit.files[file].text.find(word));
  const auto line = 1 + std::count(before.begin(), before.end(), '\n');
  return unit.with_real_places(ga::Unit::header_name(file) + ":" + std::to_string(line) + ":");
}

TEST(Includes, PlacesSurviveJoiningAndACompilerThatIgnoresLineDirectives) {
  ga::Source source = source_of("first\n#if 0\n#include \"a\\b.h\"\n#else\nsecond\n#endif\n"
                                "# include \\\n\"a\\b.h\" /*\n*/\nthird",
                                {{"a\\b.h", "#pragma once\n\ninner"}});
  source.defines = {"ONE", "TWO=2"};
  const ga::Unit files = ga::resolve_includes(source, "", nullptr);
  const ga::Unit joined = files.joined().value();
  for (const ga::Unit *unit : {&files, &joined}) {
    EXPECT_EQ(reported_place(*unit, 0, "first"), "main.cl:1:");
    EXPECT_EQ(reported_place(*unit, 0, "second"), "main.cl:5:");
    EXPECT_EQ(reported_place(*unit, 0, "third"), "main.cl:10:");
    EXPECT_EQ(reported_place(*unit, unit->files.size() - 1, "inner"), "a\\b.h:3:");
  }
}

TEST(Includes, HeadersThatWouldMultiplyAreNotJoined) {
  std::map<std::string, std::string> headers{{"h60", ""}};
  for (int i = 0; i < 60; ++i) {
    const std::string next = "#include \"h" + std::to_string(i + 1) + "\"\n";
    headers["h" + std::to_string(i)].append("#pragma once\n").append(next).append(next);
  }
  const ga::Unit unit = ga::resolve_includes(source_of("#include \"h0\"", headers), "", nullptr);
  EXPECT_EQ(unit.files.size(), 62U);
  EXPECT_FALSE(unit.joined());
}

TEST(Declarations, NameTheParameters) {
  const auto found = ga::find_kernel_declarations(R"(
    // KERNEL void commented(int no) {}
    #define HIDDEN KERNEL void hidden(int no)
    namespace a::b { template <class T> __global__ void __launch_bounds__(64)
      scale(Pair<T, T> *__restrict__ pairs, unsigned int, float table[4], std::size_t n = 1) {} }
    KERNEL void plain(GLOBAL_MEM const float *x GA_DECL_SHARED_PARAM(float, spare)) {})");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(ga::param_names(found, "a::b::scale<float>", 4), (Names{"pairs", "", "table", "n"}));
  EXPECT_EQ(ga::param_names(found, "plain", 1), Names{"x"});
}

TEST(Declarations, MayComeFromAMacro) {
  const auto found = ga::find_kernel_declarations(R"(
    #define KERNEL(name, T) extern "C" __global__ void name##_of_##T(T *out, int n)
    namespace a { KERNEL(fill, float) {} }
    KERNEL(copy, int);)");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(ga::param_names(found, "a::fill_of_float", 2), (Names{"out", "n"}));
  EXPECT_TRUE(found[0].has_body);
  EXPECT_FALSE(found[1].has_body);
}

TEST(Declarations, ThatDisagreeNameNothing) {
  const auto found = ga::find_kernel_declarations(
      "#if A\nKERNEL void k(int a, int b) {}\n#else\nKERNEL void k(int b, int a) {}\n#endif\n");
  EXPECT_EQ(ga::param_names(found, "k", 2), Names{});
}

TEST(BinaryFile, EveryCutAndEveryChangedByteIsRefused) {
  ga::Binary binary{"key", "identity", "cuda", "sm_90", "log", "image", {}, {{"name", "symbol"}}};
  binary.kernels.emplace_back().params = {{"c", "char", 1, 1, GA_BYTE},
                                          {"d", "double", 8, 8, GA_DOUBLE}};
  const std::string bytes = ga::encode_binary(binary);
  EXPECT_EQ(ga::decode_binary(bytes, "file").kernels.at(0).params.at(1).offset, 8U);
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 1;
    EXPECT_THROW(ga::decode_binary(changed, "file"), ga::Error) << at;
    EXPECT_THROW(ga::decode_binary(bytes.substr(0, at), "file"), ga::Error) << at;
  }
}

// The sample must never be made again: users have files like it.
TEST(BinaryFile, OfVersionOneIsStillRead) {
  const std::string path = SAMPLES "../../conformance/kernels/saved_v1.bin";
  const ga::Binary binary = ga::decode_binary(ga::read_file(path, 1 << 20), path);
  EXPECT_EQ(binary.backend + " " + binary.architecture, "cuda compute_75");
  EXPECT_NE(binary.image.find(".entry value("), std::string::npos);
  EXPECT_NE(binary.log.find("frozen"), std::string::npos);
  EXPECT_EQ(binary.variables.at(0).name, "answer");
  ASSERT_EQ(binary.kernels.size(), 2U);
  const ga::Signature &kernel = binary.kernels[0];
  EXPECT_EQ(kernel.name + " " + kernel.symbol, "ns::total _ZN2ns5totalEcNS_4PairEPKdPf");
  EXPECT_EQ(kernel.attributes.max_threads, 64U);
  EXPECT_EQ(kernel.merging, GA_MERGES_PER_THREAD);
  Names params;
  for (const ga::Param &p : kernel.params)
    params.push_back(ga::formatted("{} {}: {} at {}, type {}, flags {}", p.type, p.name, p.size,
                                   p.offset, p.typecode, p.flags));
  EXPECT_EQ(params, (Names{"char tag: 1 at 0, type 1, flags 0",
                           ga::formatted("ns::Pair pair: 8 at 4, type {}, flags 0", int{GA_OPAQUE}),
                           "const double * in: 8 at 16, type 12, flags 3",
                           "float * out: 8 at 24, type 11, flags 1"}));
}

TEST(Architecture, NewerThanNvrtcGetsPtxForTheDriverToCompile) {
  ga::Target target = ga::Target::named("sm_90");
  const auto future = std::make_shared<ga_device_info>(*target.info);
  std::strcpy(future->architecture, "sm_990");
  target.info = future;
  const auto binary = ga::build(target, source_of("__global__ void k(int) {}"), ga::DiskCache());
  EXPECT_NE(binary->image.find("\n.target sm_"), std::string::npos);
  EXPECT_FALSE(binary->image.starts_with("\177ELF"));
  EXPECT_EQ(binary->kernels.at(0).params.at(0).type, "int");
}

TEST(Merging, IsReadFromTheCompiledKernel) {
  const std::map<std::string, std::pair<const char *, int>> kernels{
      {"plain", {"LOOP y[i] = x[i];", GA_MERGES_NOTHING}},
      {"scatter", {"atomicAdd(y + threadIdx.x, *x);", GA_MERGES_NOTHING}},
      {"each_element", {"LOOP if (x[i] > 0) atomicAdd(y, x[i]);", GA_MERGES_NOTHING}},
      {"floats", {"float s = 0; LOOP s += x[i]; atomicAdd(y + 1, s);", GA_MERGES_PER_THREAD}},
      {"integers", {"int s = 0; LOOP s += x[i]; atomicAdd((int *)y, s);", GA_MERGES_PER_WARP}},
      {"shuffled", {"atomicAdd(y, __shfl_down_sync(~0U, x[threadIdx.x], 1));", GA_MERGES_PER_WARP}},
      {"block",
       {"SHARED s[threadIdx.x] = *x; __syncthreads(); atomicAdd(y, s[n]);", GA_MERGES_PER_BLOCK}},
      {"table",
       {"SHARED LOOP atomicAdd(s + (int)x[i], 1); atomicAdd(y + threadIdx.x, s[n]);",
        GA_MERGES_TABLES}}};
  std::string text = "#define LOOP for (size_t i = threadIdx.x; i < n; i += blockDim.x)\n"
                     "#define SHARED __shared__ int s[256];\n";
  for (const auto &[name, kernel] : kernels)
    text += ga::formatted("__global__ void {}(size_t n, const float *x, float *y) {{ {} }}\n", name,
                          kernel.first);
  const auto binary = ga::build(ga::Target::named("sm_90"), source_of(text), ga::DiskCache());
  ASSERT_EQ(binary->kernels.size(), kernels.size());
  for (const ga::Signature &kernel : binary->kernels)
    EXPECT_EQ(kernel.merging, kernels.at(kernel.name).second) << kernel.name;
}

} // namespace
