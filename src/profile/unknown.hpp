// A profile that was read from a log has only the figures that the log printed.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace flopwatch::impl {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::int32_t unknown_rank = -1;

inline bool is_known(double value) { return !std::isnan(value); }
inline double known_or(double value, double otherwise) {
  return is_known(value) ? value : otherwise;
}

// Equal, or both unknown.
inline bool same(double a, double b) { return a == b || (!is_known(a) && !is_known(b)); }

}  // namespace flopwatch::impl
