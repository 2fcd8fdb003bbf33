#include "analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace flopwatch::impl {
namespace {

// The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22).
double incomplete_beta(double x, double a, double b) {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(1 - x, b, a);
  double fraction = 1;
  for (int m = 60; m >= 0; --m) {
    const double even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2));
    const double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
    fraction = 1 + odd / (1 + even / fraction);
  }
  return std::exp(a * std::log(x) + b * std::log1p(-x) + std::lgamma(a + b) - std::lgamma(a) -
                  std::lgamma(b)) /
         (a * fraction);
}

struct TrimmedMean {
  double mean;
  double variance;  // of that mean
  double kept;
};

TrimmedMean trimmed_mean(std::vector<double> values, bool trims) {
  std::ranges::sort(values);
  const std::size_t cut = trims ? values.size() / 5 : 0;
  const auto kept = std::span{values}.subspan(cut, values.size() - 2 * cut);
  const auto count = static_cast<double>(kept.size());
  const double least = kept.front();
  const double most = kept.back();
  if (least == most) return {least, 0, count};
  const double mean = std::reduce(kept.begin(), kept.end()) / count;
  for (double& value : values) value = std::clamp(value, least, most);
  const double centre =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return {mean, squares / (count * (count - 1)), count};
}

struct DifferenceOfMeans {
  DifferenceOfMeans(const TrimmedMean& a, const TrimmedMean& b) : value{b.mean - a.mean} {
    const double variance = a.variance + b.variance;
    if (a.kept == 1 || b.kept == 1 || variance == 0) {
      error = std::sqrt(variance * (a.kept + b.kept));
      degrees = a.kept + b.kept - 2;
    } else {
      error = std::sqrt(variance);
      degrees = 1 / (std::pow(a.variance / variance, 2) / (a.kept - 1) +
                     std::pow(b.variance / variance, 2) / (b.kept - 1));
    }
  }
  double margin() const { return error > 0 ? error * t_exceeded_with(0.05, degrees) : 0; }

  double value;
  double error;
  double degrees;
};

}  // namespace

// Past some thousands of degrees it is the normal distribution, and the fraction would be slow.
double t_tail(double t, double degrees_of_freedom) {
  const double degrees = std::min(degrees_of_freedom, 2000.0);
  const double tail = incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5) / 2;
  return t > 0 ? tail : 1 - tail;
}

double t_exceeded_with(double chance, double degrees_of_freedom) {
  double low = -10;  // logarithms
  double high = 40;
  for (int i = 0; i < 32; ++i) {
    const double middle = (low + high) / 2;
    (t_tail(std::exp(middle), degrees_of_freedom) > chance ? low : high) = middle;
  }
  return std::exp(high);
}

WelchTest::WelchTest(std::span<const double> before, std::span<const double> after)
    : is_logarithmic_{std::min(std::ranges::min(before), std::ranges::min(after)) > 0},
      runs_{2 / (1 / static_cast<double>(before.size()) + 1 / static_cast<double>(after.size()))} {
  const auto mean_of = [this](std::span<const double> side, bool trims) {
    std::vector<double> values{side.begin(), side.end()};
    for (double& value : values) value = is_logarithmic_ ? std::log(value) : value;
    return trimmed_mean(std::move(values), trims);
  };
  const DifferenceOfMeans welch{mean_of(before, false), mean_of(after, false)};
  const DifferenceOfMeans yuen{mean_of(before, true), mean_of(after, true)};
  const bool trims = yuen.error < welch.error && yuen.margin() < welch.margin() / 2;
  const DifferenceOfMeans& surer = trims ? yuen : welch;
  base_ = std::abs(mean_of(before, trims).mean);
  difference_ = surer.value;
  error_ = surer.error;
  degrees_ = surer.degrees;
}

double WelchTest::scaled(double fraction) const {
  return is_logarithmic_ ? std::log1p(fraction) : fraction * base_;
}

Interval WelchTest::interval(double chance) const {
  if (!knows_noise()) return {};
  const double margin = error_ > 0 ? error_ * t_exceeded_with(chance, degrees_) : 0;
  const auto fraction = [this](double difference) {
    return is_logarithmic_ ? std::expm1(difference) : difference == 0 ? 0 : difference / base_;
  };
  return {fraction(difference_ - margin), fraction(difference_ + margin)};
}

bool WelchTest::is_shown(double distance, double risk) const {
  return error_ == 0 || t_tail(distance / error_, degrees_) < risk;
}

bool WelchTest::is_above(double fraction, double risk) const {
  const double distance = difference_ - scaled(fraction);
  return distance > 0 && is_shown(distance, risk);
}

bool WelchTest::is_below(double fraction, double risk) const {
  const double distance = scaled(fraction) - difference_;
  return distance >= 0 && is_shown(distance, risk);
}

WelchTest WelchTest::with_runs(double runs) const {
  WelchTest more = *this;
  more.error_ = error_ * std::sqrt(runs_ / runs);
  more.degrees_ = degrees_ * (runs - 1) / (runs_ - 1);
  more.runs_ = runs;
  return more;
}

}  // namespace flopwatch::impl
