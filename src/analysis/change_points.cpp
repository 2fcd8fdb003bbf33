#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "analysis/row.hpp"
#include "analysis/statistics.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::size_t shortest_level = fewest_values_for_a_step / 2;
constexpr std::size_t shortest_line = fewest_values_for_a_step;
// A line can pass for a small step, which is the likelier of the two.
constexpr double cost_of_a_slope = 1.5;
constexpr double outlying_deviations = 4.5;

// The standard deviation, from neighbours' differences, so that steps and outliers hardly count.
double noise_of(const std::vector<double>& values) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < values.size(); ++i)
    gaps.push_back(std::abs(values[i] - values[i - 1]));
  const double bound = 4.5 * median(gaps);
  std::erase_if(gaps, [=](double gap) { return gap > bound; });
  return std::sqrt(std::inner_product(gaps.begin(), gaps.end(), gaps.begin(), 0.0) /
                   static_cast<double>(2 * gaps.size()));
}

// Hampel's filter, with so many neighbours on each side.
std::vector<double> filtered(const std::vector<double>& values, double noise, std::size_t reach) {
  std::vector<double> kept = values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto near = std::span{values}.subspan(
        std::clamp(i, reach, values.size() - 1 - reach) - reach, 2 * reach + 1);
    const double usual = median({near.begin(), near.end()});
    if (std::abs(values[i] - usual) > outlying_deviations * noise) kept[i] = usual;
  }
  return kept;
}

// Where outliers are common, as with two kinds of machine, they come in a row by chance.
std::vector<double> without_outliers(const std::vector<double>& values, double noise, double risk) {
  std::vector<double> kept = filtered(values, noise, shortest_level - 1);
  const double outliers = std::inner_product(values.begin(), values.end(), kept.begin(), 0.0,
                                             std::plus{}, std::not_equal_to{});
  const auto count = static_cast<double>(values.size());
  if (outliers < std::max(3.0, count / 20)) return kept;
  const double reach = 2 * std::log(risk / count) / std::log(std::min(outliers / count, 0.5));
  return filtered(values, noise,
                  std::min(static_cast<std::size_t>(reach), (values.size() - 1) / 2));
}

struct Fit {
  double at(double place) const { return mean + slope * (place - centre); }
  // Of that, in units of the noise's.
  double variance_at(double place) const {
    return 1 / count + (slope != 0 ? 12 * std::pow(place - centre, 2) / std::pow(count, 3) : 0);
  }

  double count;
  double centre;
  double mean;
  double slope;
  double squares;  // of the residuals
};

// Least squares over any stretch, in constant time.
class Fitter {
 public:
  explicit Fitter(const std::vector<double>& values) : origin_{values.front()}, sums_(1) {
    for (const double value : values) {
      const auto [plain, weighted, squared] = sums_.back();
      const double y = value - origin_;
      sums_.push_back({plain + y, weighted + y * static_cast<double>(size()), squared + y * y});
    }
  }

  std::size_t size() const { return sums_.size() - 1; }

  Fit fit(std::size_t first, std::size_t last, bool has_slope) const {
    const auto count = static_cast<double>(last - first);
    const double centre = static_cast<double>(first + last - 1) / 2;
    const double sum = sums_[last].plain - sums_[first].plain;
    const double moment = sums_[last].weighted - sums_[first].weighted - centre * sum;
    const double slope = has_slope ? 12 * moment / (count * (count * count - 1)) : 0;
    return {count, centre, origin_ + sum / count, slope,
            sums_[last].squared - sums_[first].squared - sum * sum / count - slope * moment};
  }
  Fit fit(const Segment& segment) const { return fit(segment.first, segment.last, segment.drifts); }

 private:
  struct Sums {
    double plain = 0;
    double weighted = 0;
    double squared = 0;
  };

  double origin_;
  std::vector<Sums> sums_;
};

std::vector<Segment> best_partition(const Fitter& fitter, double penalty) {
  struct Best {
    double cost = std::numeric_limits<double>::infinity();
    Segment last;
  };
  std::vector<Best> best(fitter.size() + 1);
  best.front().cost = 0;
  for (std::size_t last = shortest_level; last <= fitter.size(); ++last) {
    for (std::size_t first = 0; first + shortest_level <= last; ++first) {
      for (const bool drifts : {false, true}) {
        if (drifts && last - first < shortest_line) continue;
        const double cost = best[first].cost + fitter.fit(first, last, drifts).squares +
                            penalty * (drifts ? 1 + cost_of_a_slope : 1);
        if (cost < best[last].cost)
          best[last] = {cost, {.first = first, .last = last, .drifts = drifts}};
      }
    }
  }
  std::vector<Segment> segments;
  for (std::size_t last = fitter.size(); last > 0; last = segments.back().first)
    segments.push_back(best[last].last);
  std::ranges::reverse(segments);
  return segments;
}

// The likeliest place is more often far off than the one with most likelihood around it.
void place_step(const Fitter& fitter, double variance, Segment& before, Segment& after) {
  const std::size_t first = before.first + shortest_level;
  const auto squares_at = [&](std::size_t place) {
    return fitter.fit(before.first, place, before.drifts).squares +
           fitter.fit(place, after.last, after.drifts).squares;
  };
  std::vector<double> costs;
  for (std::size_t place = first; place + shortest_level <= after.last; ++place)
    costs.push_back(squares_at(place));
  const double least = std::ranges::min(costs);
  std::vector<double> chances{0};  // with a zero at each end
  for (const double cost : costs) chances.push_back(std::exp((least - cost) / (2 * variance)));
  chances.push_back(0);

  const double total = std::reduce(chances.begin(), chances.end());
  double best = 0;
  double so_far = 0;
  for (std::size_t i = 1; i + 1 < chances.size(); ++i) {
    const std::size_t place = first + i - 1;
    if (const double near = chances[i - 1] + 1.01 * chances[i] + chances[i + 1]; near > best) {
      best = near;
      before.last = after.first = place;
    }
    if (so_far < 0.025 * total) after.earliest = place;
    if (so_far < 0.975 * total) after.latest = place;
    so_far += chances[i];
  }
  after.earliest = std::min(after.earliest, after.first);
  after.latest = std::max(after.latest, after.first);
}

}  // namespace

Segmentation segments_of(std::span<const double> values, double risk) {
  const std::size_t size = values.size();
  if (size < fewest_values_for_a_step) {
    const double usual = median({values.begin(), values.end()});
    return {{{0, size, usual, usual}}};
  }
  const bool is_logarithmic = std::ranges::min(values) > 0;
  std::vector<double> scaled{values.begin(), values.end()};
  const double unit = std::max({-std::ranges::min(values), std::ranges::max(values), 1e-300});
  for (double& value : scaled) value = is_logarithmic ? std::log(value) : value / unit;
  const auto unscaled = [=](double value) {
    return is_logarithmic ? std::exp(value) : value * unit;
  };

  constexpr double least_noise = 1e-3;
  const double noise = std::max(noise_of(scaled), least_noise);
  const Fitter fitter{without_outliers(scaled, noise, risk)};
  const auto count = static_cast<double>(size);
  const double critical = t_exceeded_with(risk / count, count - 2);

  // The residuals tell the noise better than neighbours do, once there is a fit.
  double variance = noise * noise;
  std::vector<Segment> segments;
  for (int round = 0; round < 2; ++round) {
    segments = best_partition(fitter, critical * critical * variance);
    double squares = 0;
    for (const Segment& segment : segments) squares += fitter.fit(segment).squares;
    variance = std::max(squares / (count - 2 * static_cast<double>(segments.size()) + 1),
                        least_noise * least_noise);
  }

  for (std::size_t i = 1; i < segments.size(); ++i) {
    place_step(fitter, variance, segments[i - 1], segments[i]);
    const Fit before = fitter.fit(segments[i - 1]);
    const Fit after = fitter.fit(segments[i]);
    const double place = static_cast<double>(segments[i].first) - 0.5;
    const double error =
        std::sqrt(variance * (before.variance_at(place) + after.variance_at(place)));
    segments[i].follows_step = !(segments[i - 1].drifts || segments[i].drifts) ||
                               std::abs(after.at(place) - before.at(place)) > critical * error;
  }
  for (Segment& segment : segments) {
    segment.start = unscaled(fitter.fit(segment).at(static_cast<double>(segment.first)));
    segment.end = unscaled(fitter.fit(segment).at(static_cast<double>(segment.last - 1)));
  }
  const double surprise = std::abs(scaled.back() - fitter.fit(segments.back()).at(count - 1));
  return {std::move(segments), surprise > critical * std::sqrt(variance)};
}

Segmentation levels_of(std::span<const double> values) {
  std::vector<Segment> segments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i == 0 || std::abs(values[i] - values[i - 1]) > 1e-9 * std::abs(values[i]))
      segments.push_back({i, i, values[i], values[i], false, i > 0, i, i});
    ++segments.back().last;
  }
  return {std::move(segments)};
}

}  // namespace flopwatch::impl
