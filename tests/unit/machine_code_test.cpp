#include "features/sampling/machine_code.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace flopwatch::impl::sampling {
namespace {

using Code = std::vector<std::uint8_t>;

// A frame, then so many times `mov eax, [rbp - 4]`, then other instructions, and the return.
Code function_with(const Code& saves, int loads, std::size_t other_bytes) {
  Code code{0x55, 0x48, 0x89, 0xe5};
  code.insert(code.end(), saves.begin(), saves.end());
  for (int i = 0; i < loads; ++i) code.insert(code.end(), {0x8b, 0x45, 0xfc});
  code.insert(code.end(), other_bytes, 0x90);
  code.insert(code.end(), {0x5d, 0xc3});
  return code;
}

TEST(MachineCode, UnoptimisedCodeLoadsFromItsFrameThoughRegistersAreFree) {
  EXPECT_TRUE(looks_unoptimised(function_with({}, 8, 60)));
  EXPECT_FALSE(looks_unoptimised(function_with({0x41, 0x57}, 8, 60)));
  EXPECT_FALSE(looks_unoptimised(function_with({}, 8, 400)));
  EXPECT_FALSE(looks_unoptimised(function_with({}, 1, 0)));
  EXPECT_FALSE(looks_unoptimised({}));
}

TEST(MachineCode, TheNextFunctionDoesNotCount) {
  Code code = function_with({}, 0, 4);
  const Code next = function_with({}, 20, 0);
  code.insert(code.end(), next.begin(), next.end());
  EXPECT_FALSE(looks_unoptimised(code));
}

}  // namespace
}  // namespace flopwatch::impl::sampling
