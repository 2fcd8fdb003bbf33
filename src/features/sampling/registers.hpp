// The registers that unwinding needs, by their numbers in DWARF.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>

#include "system/loaded_object.hpp"

namespace flopwatch::impl::sampling {

namespace reg {
#if defined(__aarch64__)
inline constexpr std::uint8_t stack_pointer = 31;
inline constexpr std::uint8_t frame_pointer = 29;
inline constexpr std::uint8_t return_address = 30;
inline constexpr std::uint8_t spare = 19;
#else
inline constexpr std::uint8_t stack_pointer = 7;
inline constexpr std::uint8_t frame_pointer = 6;
inline constexpr std::uint8_t return_address = 16;
inline constexpr std::uint8_t spare = 3;
#endif
inline constexpr std::uint8_t count = 32;

// Those that are followed from frame to frame. The dynamic linker finds its frame from `spare`.
inline constexpr std::array followed{return_address, frame_pointer, spare};
}  // namespace reg

// 0 stands for a value that is not known.
struct Registers {
  Address pc = 0;
  std::array<Address, reg::count> values{};
};

#if defined(__x86_64__)
inline constexpr bool knows_processor = true;

inline Registers registers_in(const ucontext_t& context) {
  constexpr std::array order{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                             REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                             REG_R12, REG_R13, REG_R14, REG_R15};
  Registers registers{static_cast<Address>(context.uc_mcontext.gregs[REG_RIP])};
  for (std::size_t i = 0; i < order.size(); ++i)
    registers.values[i] = static_cast<Address>(context.uc_mcontext.gregs[order[i]]);
  return registers;
}
#elif defined(__aarch64__)
inline constexpr bool knows_processor = true;

inline Registers registers_in(const ucontext_t& context) {
  Registers registers{context.uc_mcontext.pc};
  for (std::size_t i = 0; i < reg::stack_pointer; ++i)
    registers.values[i] = context.uc_mcontext.regs[i];
  registers.values[reg::stack_pointer] = context.uc_mcontext.sp;
  return registers;
}
#else
inline constexpr bool knows_processor = false;

inline Registers registers_in(const ucontext_t& /*context*/) { return {}; }
#endif

}  // namespace flopwatch::impl::sampling
