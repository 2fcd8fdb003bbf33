#pragma once

#include <cstdint>
#include <span>

namespace flopwatch::impl::sampling {

// Whether the first bytes of an x86-64 function are like those that GCC and Clang make without
// optimisation. Debugging information would tell too, but a build that lacks -O often lacks -g.
bool looks_unoptimised(std::span<const std::uint8_t> code);

}  // namespace flopwatch::impl::sampling
