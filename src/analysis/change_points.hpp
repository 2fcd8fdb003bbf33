// Where a noisy series steps, and where it drifts.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace flopwatch::impl {

inline constexpr std::size_t fewest_values_for_a_step = 6;

// A stretch of the series, from `first` up to `last`, which is level or follows a line.
struct Segment {
  std::size_t first = 0;
  std::size_t last = 0;
  double start = 0;  // the fitted values at its two ends
  double end = 0;
  bool drifts = false;
  bool follows_step = false;  // and does not only bend away from the one before
  // Where that step may be, for 95% confidence.
  std::size_t earliest = 0;
  std::size_t latest = 0;
};

struct Segmentation {
  std::vector<Segment> segments;
  bool last_stands_out = false;  // from its segment, but is too recent to be a step
};

// Optimal partitioning (Jackson and others, 2005) into levels and lines, of logarithms where all
// values are above zero. A further parameter must gain as much as Student's t allows to chance, so
// that a series without any change has one at about that `risk`. A step must hold for three values.
// The values must be finite. It takes time with the square of their number.
Segmentation segments_of(std::span<const double> values, double risk);

// For a series that has no noise: each difference is a step.
Segmentation levels_of(std::span<const double> values);

}  // namespace flopwatch::impl
