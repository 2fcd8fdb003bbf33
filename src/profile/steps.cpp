#include "profile/steps.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "profile/costliest.hpp"
#include "profile/metrics.hpp"

namespace flopwatch::impl {
namespace {

void widen_groups(Steps& steps, std::int64_t width) {
  for (; steps.width < width; steps.width *= 2) {
    for (std::vector<double>* sums : {&steps.steps, &steps.seconds}) {
      std::vector<double> wider(sums->size() / 2 + 1);
      for (std::size_t group = 0; group < sums->size(); ++group)
        wider[(group + 1) / 2] += (*sums)[group];
      *sums = std::move(wider);
    }
  }
}

void join_slowest(std::vector<SlowStep>& into, std::vector<SlowStep>& from) {
  for (SlowStep& theirs : from) {
    const auto ours = std::ranges::find(into, theirs.step, &SlowStep::step);
    if (ours == into.end()) {
      into.push_back(std::move(theirs));
      continue;
    }
    const double seconds = std::max(ours->seconds, theirs.seconds);
    if (theirs.seconds - theirs.more_in_mpi > ours->seconds - ours->more_in_mpi)
      *ours = std::move(theirs);
    ours->more_in_mpi += seconds - std::exchange(ours->seconds, seconds);
  }
  std::ranges::stable_sort(into, std::greater{}, &SlowStep::seconds);
  into.resize(std::min(into.size(), Steps::max_slowest));
}

// The snapshots of a job that was killed differ in age.
bool are_the_same_steps(const Steps& a, const Steps& b) {
  if (a.are_inferred() != b.are_inferred()) return false;
  return !a.are_inferred() || 3 * std::max(a.most, b.most) <= 4 * std::min(a.most, b.most);
}

}  // namespace

StepRange::StepRange(std::size_t place, std::int64_t width, std::int64_t all)
    : first{place == 0 ? 0 : 1 + static_cast<std::int64_t>(place - 1) * width},
      count{std::clamp<std::int64_t>(all - first, 0, place == 0 ? 1 : width)} {}

void join_part(Steps& into, Steps& from) {
  if (into.ranks == 0) std::swap(into, from);
  if (from.ranks == 0) return;
  if (!are_the_same_steps(into, from)) {
    if (into.are_inferred() && (!from.are_inferred() || from.ranks > into.ranks))
      std::swap(into, from);
    return;
  }
  into.source = std::max(into.source, from.source);
  into.ranks += from.ranks;
  into.least = std::min(into.least, from.least);
  into.most = std::max(into.most, from.most);
  widen_groups(into, from.width);
  widen_groups(from, into.width);
  add_by_place(into.steps, from.steps);
  add_by_place(into.seconds, from.seconds);
  for (double& seconds : into.seconds) seconds = rounded_to_nanoseconds(seconds);
  join_slowest(into.slowest, from.slowest);
}

void keep_rank_of_part(Steps& part, Rank /*rank*/) { part = {}; }

}  // namespace flopwatch::impl
