// Reading a binary's .eh_frame, which says for each instruction how to find the caller's frame.
//
// libgcc and libunwind can do that, but not in a handler that may have interrupted anything: both
// can take a lock that the thread holds, and both fault on a bad table or stack.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "features/sampling/process_memory.hpp"
#include "features/sampling/registers.hpp"

namespace flopwatch::impl::sampling {

// Where a value is: at a register plus an offset, or in the memory there.
struct ValueRule {
  static constexpr std::uint8_t frame_address = reg::count;  // as a base: DWARF's CFA
  static constexpr std::uint8_t undefined = reg::count + 1;
  static constexpr std::uint8_t unsupported = reg::count + 2;

  std::uint8_t base = unsupported;
  bool is_in_memory = false;
  std::int32_t offset = 0;

  bool operator==(const ValueRule&) const = default;
};

struct UnwindRules {
  ValueRule frame_address;
  std::array<ValueRule, reg::followed.size()> saved;
};

// What holds for the instructions from `begin` up to `end`.
struct UnwindRow {
  Address begin = 0;
  Address end = 0;
  Address function = 0;
  UnwindRules rules;
  bool is_signal_frame = false;  // then the caller was interrupted, and made no call
};

// `index` is the address of the binary's .eh_frame_hdr. Whatever the memory holds, this takes a
// bounded time, no lock and no memory.
std::optional<UnwindRow> find_unwind_row(ProcessMemory& memory, Address index, Address pc);

}  // namespace flopwatch::impl::sampling
