#include "system/host_guard.hpp"

#include <gtest/gtest.h>

namespace flopwatch::impl {
namespace {

// On x86-64, a long double is worked on by another unit, with flags of its own.
template <class Number>
Number divide(Number a, Number b) {
  const volatile Number divisor = b;
  const volatile Number quotient = a / divisor;
  return quotient;
}

TEST(HostGuards, OnlyTheProgramsFlagsStay) {
  std::feclearexcept(FE_ALL_EXCEPT);
  divide(1.0L, 0.0L);
  divide(0.0, 0.0);
  {
    const HostGuard guard;
    divide(1.0L, 3.0L);
    divide(1e300, 1e-300);
  }
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO | FE_INVALID);
}

TEST(HostGuards, RoundingIsToNearestMeanwhile) {
  const double third = divide(1.0, 3.0);
  std::fesetround(FE_UPWARD);
  {
    const HostGuard guard;
    EXPECT_EQ(divide(1.0, 3.0), third);
  }
  EXPECT_GT(divide(1.0, 3.0), third);
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace flopwatch::impl
