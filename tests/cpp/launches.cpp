#include <gpuarray/gpuarray.hpp>

#include <gtest/gtest.h>

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iterator>

namespace {

constexpr const char *source = R"(#include "cluda.h"
typedef struct { float x; int count; } Pair;
KERNEL void offset(int n, ga_ubyte small, float a, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  int i = ga_global_id(0);
  if (i < n) y[i] = small + a * (x ? x[i] : 1);
}
KERNEL void pairs(Pair pair, GLOBAL_MEM Pair *out) { out[0] = pair; }
KERNEL void shape(GLOBAL_MEM int *out) {
  out[0] = GDIM_0, out[1] = GDIM_1, out[2] = LDIM_0, out[3] = LDIM_1;
})";

struct Pair {
  float x;
  int count;
};

const ga::Context &context() {
  static const ga::Context shared;
  return shared;
}

ga::Kernel kernel(const char *name) { return {context(), source, name}; }

template <class Action>
std::string refusal(Action action, int code = GA_VALUE_ERROR) {
  try {
    action();
  } catch (const ga::Error &error) {
    EXPECT_EQ(error.code(), code);
    return error.what();
  }
  return "no error";
}

TEST(launch, converts_numbers_that_fit) {
  const ga::Buffer<float> x(context(), {1.0F, 2.0F, 3.0F});
  ga::Buffer<float> y(context(), 4);
  kernel("offset")(ga::over(3), x.size(), 200, 0.5, x, y);
  EXPECT_EQ(y.read(), (std::vector<float>{200.5, 201, 201.5, 0}));
  kernel("offset")(ga::over(0), 0, 0, 0, x, y);
  kernel("offset")(ga::over(2), 2, true, 4, nullptr, y.get());
  EXPECT_EQ(y.read(), (std::vector<float>{5, 5, 201.5, 0}));
}

TEST(launch, takes_views_of_buffers) {
  const ga::Kernel take(context(), R"(#include "cluda.h"
    #include <gpuarray/view.cuh>
    typedef struct { float x; int count; } Pair;
    KERNEL void take(GA_VIEW(const float, 2, from), GA_VIEW(Pair, 1, to)) {
      GA_AT1(to, LID_0).x = GA_AT2(from, 1, LID_0);
    })",
                        "take");
  const ga::Buffer<float> from(context(), {1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F});
  ga::Buffer<Pair> to(context(), 2);
  const ga::Launch two = ga::grid(1).block(2);
  take(two, ga::View(from, {2, 3}), ga::View(to, {2}, {-1}, 1));
  EXPECT_EQ(to.read()[0].x, 5);
  EXPECT_EQ(to.read()[1].x, 4);
  take(two, ga::View(from, {3, 2}, {1, 3}), ga::View(to, {2}));
  EXPECT_EQ(to.read()[0].x, 2);
  EXPECT_EQ(to.read()[1].x, 5);

  const std::string subject = "take: argument 0 (from) is ga::view<const float, 2>, ";
  const auto with = [&](const auto &first) {
    return refusal([&] { take(two, first, ga::View(to, {2})); });
  };
  EXPECT_EQ(with(from), subject + "which takes a ga::View, got a buffer");
  EXPECT_EQ(with(ga::View(from, {6})), subject + "got an array with 1 axis");
  EXPECT_EQ(with(ga::View(to, {1, 2})), subject + "got a view of a type of 8 bytes");
  EXPECT_EQ(with(ga::View(from, {3, 3})),
            subject + "got an array that reaches outside its buffer of 24 bytes");
}

TEST(launch, refuses_a_wrong_argument_by_name) {
  const ga::Kernel offset = kernel("offset");
  const ga::Buffer<float> x(context(), 1);
  ga::Buffer<float> y(context(), 1);
  ga::Buffer<int> integers(context(), 1);
  const auto with = [&](auto &&...values) {
    return refusal([&] { offset(ga::over(1), values...); });
  };
  EXPECT_EQ(with(1, 1, 1, x), "offset takes 5 arguments, got 4");
  EXPECT_EQ(with(1.5, 1, 1, x, y), "offset: argument 0 (n) is int, got float64");
  EXPECT_EQ(with(size_t{1} << 31, 1, 1, x, y),
            "offset: argument 0 (n) is int, and 2147483648 does not fit in it");
  EXPECT_NE(with(1, -1, 1, x, y).find("-1 does not fit"), std::string::npos);
  EXPECT_NE(with(1, 1, 1e39, x, y).find("does not fit"), std::string::npos);
  EXPECT_EQ(with(y, 1, 1, x, y), "offset: argument 0 (n) is int, got a buffer");
  EXPECT_EQ(with(1, 1, 1, 0, y),
            "offset: argument 3 (x) is const float *, which takes a buffer, got int32");
  EXPECT_EQ(with(1, 1, 1, integers, y),
            "offset: argument 3 (x) is const float *, got a buffer of int32");
  EXPECT_EQ(with(1, 1, 1, y, x), "offset: argument 4 (y) is float *, got a const buffer");
  EXPECT_EQ(with(ga::local{4}, 1, 1, x, y), "offset: argument 0 (n) is int, got a ga::local");
  EXPECT_EQ(y.read(), std::vector<float>{0});
}

TEST(launch, takes_structs_of_the_right_size) {
  const ga::Kernel pairs = kernel("pairs");
  ga::Buffer<Pair> out(context(), 1);
  pairs(ga::over(1).block(1), Pair{1.5, 7}, out);
  EXPECT_EQ(out.read()[0].count, 7);
  ga::Buffer<double> numbers(context(), 1);
  EXPECT_NE(refusal([&] { pairs(ga::over(1), Pair{}, numbers); }).find("buffer of float64"),
            std::string::npos);
  EXPECT_NE(refusal([&] { pairs(ga::over(1), 1.0, out); }).find("got float64"), std::string::npos);
  EXPECT_NE(refusal([&] { pairs(ga::over(1), std::array<int, 3>{}, out); }).find("12 bytes"),
            std::string::npos);
}

TEST(launch, has_the_shape_and_stream_that_it_names) {
  const ga::Kernel shape = kernel("shape");
  const ga::Stream stream(context());
  ga::Buffer<int> out(context(), 4);
  const ga::Event start = stream.record();
  shape(ga::grid(3, 2).block(4).on(stream), out);
  EXPECT_GE(stream.record().seconds_since(start), 0);
  EXPECT_EQ(out.read(), (std::vector<int>{3, 2, 4, 1}));
  shape(ga::over(9, 5).block(4, 2), out);
  EXPECT_EQ(out.read(), (std::vector<int>{3, 3, 4, 2}));
  EXPECT_NE(refusal([&] { shape(ga::grid(3), out); }).find("block"), std::string::npos);
  EXPECT_EQ(refusal([] { ga::over(1).block(0); }), "a block must not be empty");
}

TEST(handles, outlive_their_context_and_check_their_ranges) {
  ga::Buffer<int> first(ga::Context(), 3);
  ga::Buffer<int> second = std::move(first);
  const int value = 9;
  second.write(&value, 1, 2);
  EXPECT_EQ(second.read(), (std::vector<int>{0, 0, 9}));
  EXPECT_NE(refusal([&] { second.write(&value, 1, 3); }), "no error");
  EXPECT_NE(refusal([] { ga::Buffer<int>(context(), SIZE_MAX / 2); }, GA_XLARGE_ERROR), "no error");
}

TEST(program, throws_the_compilers_log) {
  const ga::Program program(context(), "#error stop at STEP\n");
  EXPECT_THROW(ga::Kernel(program, "f"), ga::CompileError);
  EXPECT_NE(refusal([&] { program.wait(); }, GA_IMPL_ERROR).find("stop at"), std::string::npos);
}

TEST(program, loads_the_first_image_that_suits) {
  const std::string path = testing::TempDir() + "cpp_layer_" + std::to_string(getpid());
  ga::Program(context(), source).save(path);
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  ASSERT_EQ(std::remove(path.c_str()), 0);

  const gpuimage cut{bytes.data(), bytes.size() - 1};
  const gpuimage both[] = {cut, {bytes.data(), bytes.size()}, {}};
  ga::Buffer<float> y(context(), 1);
  ga::Kernel(ga::Program(context(), both), "offset")(ga::over(1), 1, 2, 3, nullptr, y);
  EXPECT_EQ(y.read(), std::vector<float>{5});

  const gpuimage neither[] = {cut, cut, {}};
  EXPECT_NE(refusal([&] { ga::Program(context(), neither); }).find("image 1: it is truncated"),
            std::string::npos);
  EXPECT_NE(refusal([&] { ga::Program(context(), neither + 2); }).find("empty"), std::string::npos);
}

TEST(version, is_that_of_the_headers) { EXPECT_STREQ(gpuarray_version(), GPUARRAY_VERSION); }

} // namespace
