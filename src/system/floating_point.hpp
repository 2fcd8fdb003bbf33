// Sets the program's floating-point environment aside: no trap fires, rounding is to nearest, and
// the flags are put back.
#pragma once

#include <cfenv>
#include <cstdint>

namespace flopwatch::impl {

class FloatingPointState {
 public:
  void hold() noexcept {
    is_held_quickly_ = hold_quickly();
    if (is_held_quickly_) return;
    std::feholdexcept(&whole_);
    if (std::fegetround() != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  }
  void restore() const noexcept {
    is_held_quickly_ ? restore_quickly() : void(std::fesetenv(&whole_));
  }

 private:
#if defined(__x86_64__)
  // Saving the x87 unit takes hundreds of cycles. With its usual settings, only its flags matter.
  bool hold_quickly() noexcept {
    constexpr std::uint16_t usual_x87_control = 0x37f;
    constexpr std::uint32_t usual_sse_control = 0x1f80;
    std::uint16_t control = 0;
    asm volatile("fnstcw %0" : "=m"(control));
    if (control != usual_x87_control) return false;
    x87_flags_ = x87_flags();
    asm volatile("stmxcsr %0; ldmxcsr %1" : "=m"(sse_) : "m"(usual_sse_control) : "memory");
    return true;
  }
  void restore_quickly() const noexcept {
    if (const int raised = x87_flags() & ~x87_flags_) std::feclearexcept(raised);
    asm volatile("ldmxcsr %0" : : "m"(sse_) : "memory");
  }
  static int x87_flags() noexcept {
    std::uint16_t status = 0;
    asm volatile("fnstsw %0" : "=a"(status) : : "memory");
    return status & FE_ALL_EXCEPT;
  }

  int x87_flags_ = 0;
  std::uint32_t sse_ = 0;
#else
  static bool hold_quickly() noexcept { return false; }
  static void restore_quickly() noexcept {}
#endif

  bool is_held_quickly_ = false;
  std::fenv_t whole_{};
};

}  // namespace flopwatch::impl
