// Student's t, and what a few runs on each side say of the growth between them.
#pragma once

#include <span>

#include "profile/unknown.hpp"

namespace flopwatch::impl {

// The chance of exceeding `t`, and its inverse for chances up to a half.
double t_tail(double t, double degrees_of_freedom);
double t_exceeded_with(double chance, double degrees_of_freedom);

// Fractions by which a figure may have grown.
struct Interval {
  double low = unknown;
  double high = unknown;
};

// Welch's test, on logarithms where all values are above zero. With five or more on a side,
// Yuen's form, which leaves out the highest and the lowest fifth, is taken if it is twice as sure.
// Beside a single value, the other side's spread stands for both.
class WelchTest {
 public:
  // Neither may be empty.
  WelchTest(std::span<const double> before, std::span<const double> after);

  bool knows_noise() const { return degrees_ > 0; }
  // Each end is passed with that chance. It is unknown unless the noise is known.
  Interval interval(double chance) const;
  // Whether it is shown to be above or below a fraction, at that risk of being wrong. Where the
  // noise is not known, the values are taken at their word.
  bool is_above(double fraction, double risk) const;
  bool is_below(double fraction, double risk) const;

  // What so many values on each side would say, if they were like these.
  WelchTest with_runs(double runs) const;

 private:
  double scaled(double fraction) const;
  bool is_shown(double distance, double risk) const;

  bool is_logarithmic_;
  double base_ = 0;  // otherwise, what fractions are of
  double difference_ = 0;
  double error_ = 0;
  double degrees_ = 0;
  double runs_;  // the harmonic mean of the sides
};

}  // namespace flopwatch::impl
