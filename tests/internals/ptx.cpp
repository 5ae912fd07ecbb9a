#include "ptx/instructions.hpp"
#include "ptx/module.hpp"

#include <gtest/gtest.h>

namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view handwritten_ptx =
    "\xEF\xBB\xBF.version 8.0 // .entry commented() {\r\n"
    ".file 1 \"a{b.cu\"\r\n"
    ".extern .global .u32 foreign;\r\n"
    ".global .attribute(.managed) .align 4 .b8 table[8] = {1, 2}; .const .f32 factor;\r\n"
    ".func (.param .b32 result) helper(.param .u64 .ptr .global p) { ld.global.u32 a, [p]; }\r\n"
    ".entry first(.param .u8 a);\r\n"
    "  .visible .entry first(.param .u8 a, .param .u64 .ptr .global .align 4 b,\r\n"
    "    .param .align 8 .b8 c[24]) .reqntid 0x10, 4 { /* } */ { ret; } }\r\n"
    ".entry second .maxntid 64, 1, 1 {}";

TEST(Ptx, ModuleIsReadWhateverItsLayout) {
  const ga::ptx::Module module = ga::ptx::read_module(handwritten_ptx);
  EXPECT_EQ(module.variables, (Words{"table", "factor"}));
  ASSERT_EQ(module.kernels.size(), 2U);
  const ga::ptx::Kernel &first = module.kernels[0];
  EXPECT_EQ(first.symbol, "first");
  std::vector<size_t> layout;
  for (const ga::ptx::Param &param : first.params)
    layout.insert(layout.end(), {param.size, param.align});
  EXPECT_EQ(layout, (std::vector<size_t>{1, 1, 8, 8, 24, 8}));
  EXPECT_EQ(first.required_block, (std::array<size_t, 3>{16, 4, 1}));
  EXPECT_EQ(first.body, " /* } */ { ret; } ");
  EXPECT_EQ(module.kernels[1].largest_block[0], 64U);
}

TEST(Ptx, TextThatIsCutShortGivesNoMoreThanItHolds) {
  for (size_t size = 0; size < handwritten_ptx.size(); ++size) {
    const std::string_view cut = handwritten_ptx.substr(0, size);
    for (const ga::ptx::Kernel &kernel : ga::ptx::read_module(cut).kernels) {
      EXPECT_LE(kernel.body.data() + kernel.body.size(), cut.data() + size);
      EXPECT_LE(ga::ptx::read_instructions(kernel.body).size(), 1U);
    }
  }
}

TEST(Ptx, InstructionsHaveTheirOperandsAndLoops) {
  const auto code = ga::ptx::read_instructions(R"(
    .reg .b32 %r<4>;
    .loc 1 2 3
    outer: ld.shared::cta.v2.f32 {%f1, %f2}, [%rd1+-8];
    inner: .pragma "nounroll"; add.s32 %r1, %r1, -1; @!%p1 bra inner;
    @%p2 bra outer;
    bra done; done: st.global.u8 [%rd2], %r1;)");
  std::vector<size_t> depths;
  depths.reserve(code.size());
  for (const ga::ptx::Instruction &instruction : code) depths.push_back(instruction.loop_depth);
  ASSERT_EQ(depths, (std::vector<size_t>{1, 2, 2, 1, 0, 0}));
  EXPECT_TRUE(code[0].has("shared") && code[0].has_result());
  EXPECT_EQ(ga::ptx::value_size(code[0].opcode), 8U);
  EXPECT_EQ(code[0].operands[0].words, (Words{"%f1", "%f2"}));
  EXPECT_EQ(code[0].address()->first(), "%rd1");
  EXPECT_TRUE(code[1].operands.at(2).is_negative);
  EXPECT_FALSE(code[5].has_result());
}

} // namespace
