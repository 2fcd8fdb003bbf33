// Any bytes as a binary's unwind tables, for a seeded test and for the fuzzer.
#pragma once

#include <algorithm>
#include <span>

#include "features/sampling/unwind_table.hpp"

namespace flopwatch::impl::sampling {

inline constexpr Address fake_index = 1 << 20;

// The bytes stand at `fake_index`, with zeros up to a page's end and nothing else around them.
inline std::optional<UnwindRow> row_in(std::span<const std::byte> bytes, Address pc) {
  static std::span<const std::byte> content;
  content = bytes;
  ProcessMemory memory{[](Address from, std::span<std::byte> to) {
    if (from - fake_index >= content.size()) return false;
    const auto rest = content.subspan(from - fake_index);
    std::fill(std::copy_n(rest.begin(), std::min(rest.size(), to.size()), to.begin()), to.end(),
              std::byte{});
    return true;
  }};
  return find_unwind_row(memory, fake_index, pc);
}

}  // namespace flopwatch::impl::sampling
