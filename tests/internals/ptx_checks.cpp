#include "ptx/checks/checks.hpp"
#include "ptx/checks/origins.hpp"
#include "ptx/checks/places.hpp"
#include "ptx/checks/products.hpp"
#include "ptx/checks/uses.hpp"
#include "ptx/checks/variables.hpp"

#include <gtest/gtest.h>

namespace {

/// Of %at, in a kernel that has loaded its parameters x and y into %x and %y.
std::string origin_after(const std::string &code) {
  const std::string body = "ld.param.u64 %x, [x]; ld.param.u64 %y, [y];" + code;
  const std::string_view objects[] = {"x", "y", "tile"};
  const ga::ptx::Origins origins(ga::ptx::read_instructions(body), objects);
  switch (const ga::ptx::Origin origin = origins.of("%at"); origin.kind) {
  case ga::ptx::Origin::Kind::object: return std::string(origin.name);
  case ga::ptx::Origin::Kind::changing: return "changing";
  case ga::ptx::Origin::Kind::driver: return "driver";
  default: return "unknown";
  }
}

ga::ptx::CheckedKernel checks_of(const std::string &code) {
  const std::string ptx =
      ".address_size 64\n.entry k(.param .u64 x) { ld.param.u64 %x, [x];" + code;
  const auto name = [](std::string_view symbol) { return std::string(symbol); };
  return ga::ptx::with_checks(ptx + "}", {{{{true}}}, [](auto) { return true; }, name}).kernels[0];
}

} // namespace

TEST(Origins, AnAddressKeepsItsObjectThroughArithmeticAndLoops) {
  EXPECT_EQ(origin_after("ld.global.u64 %i, [%y]; add.s64 %at, %i, %x;"), "x");
  EXPECT_EQ(origin_after("mov.u32 %t, tile; mad.lo.s32 %at, %tid.x, 4, %t;"), "tile");
  EXPECT_EQ(origin_after("add.s64 %a, %y, 15; and.b64 %at, %a, -16;"), "y");
  EXPECT_EQ(origin_after("and.b64 %low, %y, 15; add.s64 %at, %x, %low;"), "x");
  EXPECT_EQ(origin_after("mov.u64 %at, %x; L: add.s64 %at, %at, 4; @%p bra L;"), "x");
}

TEST(Origins, ADifferenceLeadsFromOneObjectToAnother) {
  EXPECT_EQ(origin_after("sub.s64 %d, %y, %x; add.s64 %a, %x, 8; add.s64 %at, %a, %d;"), "y");
  EXPECT_EQ(origin_after("sub.s64 %at, %y, %x;"), "unknown");
}

TEST(Origins, WhatOnlyTheRunningCodeKnowsIsLeftToIt) {
  EXPECT_EQ(origin_after("selp.b64 %a, %x, %y, %p; add.s64 %at, %a, 4;"), "changing");
  EXPECT_EQ(origin_after("mov.u64 %at, %x; mov.u64 %b, %y;"
                         "L: mov.u64 %t, %at; mov.u64 %at, %b; mov.u64 %b, %t; @%p bra L;"),
            "changing");
  EXPECT_EQ(origin_after("ld.global.u64 %at, [%x];"), "unknown");
  EXPECT_EQ(origin_after("ld.param.u64 %at, [x+8];"), "unknown");
  EXPECT_EQ(origin_after("mov.u32 %a, %envreg1; bfi.b64 %at, %a, %b, 32, 32;"), "driver");
}

TEST(Uses, TheSizeComesFromModifiersInAnyOrder) {
  const auto code = ga::ptx::read_instructions(
      "ld.global.nc.L2::128B.v4.f32 {a,b,c,d}, [%p+-16]; atom.add.noftz.bf16x2.global r, [%p], v;"
      "cp.async.ca.shared.global [%s], [%p+8], 8, 8;");
  const ga::ptx::Use load = ga::ptx::uses_of(code[0]).at(0);
  EXPECT_EQ(std::tuple(load.displacement, load.bytes, load.element), std::tuple(-16, 16U, 4U));
  EXPECT_EQ(ga::ptx::uses_of(code[1]).at(0).bytes, 4U);
  EXPECT_EQ(ga::ptx::uses_of(code[2]).at(1).space, "shared");
}

TEST(Variables, ThoseOfAFunctionAreNotTheModules) {
  const auto variables = ga::ptx::read_variables(
      ".global .attribute(.managed) .align 8 .v2 .u32 a[3][5] = {1}; .extern .shared .b8 b[];"
      ".entry k(.param .u64 .ptr .global .align 4 x) { .shared .b8 c[4]; }");
  ASSERT_EQ(variables.size(), 2U);
  EXPECT_EQ(std::pair(variables[0].name, variables[0].bytes),
            std::pair(std::string_view("a"), 120UL));
  EXPECT_EQ(std::pair(variables[1].name, variables[1].bytes),
            std::pair(std::string_view("b"), 0UL));
}

TEST(Places, ALibrarysCodeIsAtTheUsersLineThatCallsIt) {
  const std::string_view ptx = ".loc 1 9 1\n.loc 1 4 2, function_name f, inlined_at 1 9 1\n"
                               ".loc 2 70 3, function_name g, inlined_at 1 4 2\n"
                               ".loc 2 80 3, function_name h, inlined_at 2 70 3\n"
                               "trap;\n.file 1 \"caf\\303\\251.cu\"\n.file 2 \"library.h\"";
  const ga::ptx::Places places(ptx, [](std::string_view file) { return file != "library.h"; });
  const ga::ptx::Place place = places.of(ptx.substr(ptx.find("trap")));
  EXPECT_EQ(place.file, "caf\u00e9.cu");
  EXPECT_EQ(place.line, 4U);
}

TEST(Products, OneIsRepeatedOnlyWhereTheAssemblerWouldFuseIt) {
  const auto before_sum = [](const std::string &between, const std::string &sum = "sub.f32") {
    const std::string body = "mul.f32 %f3, %f1, %f2;" + between + sum + " %f5, %f4, %f3;";
    return ga::ptx::repeated_products(ga::ptx::read_instructions(body)).back();
  };
  EXPECT_EQ(before_sum("st.global.f32 [%p], %f1; bar.sync 0;"), "mul.f32 %f3, %f1, %f2;\n");
  EXPECT_EQ(before_sum("", "sub.rn.f32"), "");
  for (const char *between : {"st.global.f32 [%p], %f3;", "L:", "@%q bra L;",
                              "div.rn.f32 %f4, %f1, %f2;", "mov.f32 %f1, %f4;"})
    EXPECT_EQ(before_sum(between), "") << between;
}

TEST(Checks, AKernelSaysWhatItNeedsOrWhyItHasNone) {
  EXPECT_EQ(checks_of("st.global.u32 [%x], 1;").checks, GA_CHECKS_ALL);
  EXPECT_EQ(checks_of("ld.u64 %a, [%x]; st.u32 [%a], 1;").checks, GA_CHECKS_WITH_ALLOCATIONS);
  const auto refused = checks_of("cp.async.bulk.global.shared::cta.bulk_group [%x], [%s], 64;");
  EXPECT_EQ(refused.checks, GA_CHECKS_NONE);
  EXPECT_NE(refused.problem.find("cp.async.bulk"), std::string::npos);
}
