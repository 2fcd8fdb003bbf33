#include "record/clock.hpp"

#include <gtest/gtest.h>

namespace flopwatch::impl {
namespace {

// No time passes on purpose here: the system's clock brackets whatever time did pass.
TEST(Clock, MeasuresItsRateAgainstTheSystemAndThenKeepsIt) {
  const TickSource system = TickSource::system();
  const Clock clock{TickSource::best()};
  const Ticks outer_start = system.now();
  const Ticks start = clock.now();
  const Ticks inner_start = system.now();
  Ticks inner_end = inner_start;
  while (inner_end - inner_start < 11'000'000) inner_end = system.now();
  const Ticks end = clock.now();
  const Ticks outer_end = system.now();

  const double rate = clock.seconds_per_tick();
  const double nanoseconds = 1e9 * rate * static_cast<double>(end - start);
  EXPECT_GE(nanoseconds, 0.999 * static_cast<double>(inner_end - inner_start));
  EXPECT_LE(nanoseconds, 1.001 * static_cast<double>(outer_end - outer_start));
  EXPECT_EQ(clock.seconds_per_tick(), rate);
}

TEST(Clock, TheFallbackCountsNanoseconds) {
  EXPECT_EQ(Clock{TickSource::system()}.seconds_per_tick(), 1e-9);
}

}  // namespace
}  // namespace flopwatch::impl
