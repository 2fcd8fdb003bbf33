#include "analysis/findings.hpp"

#include <algorithm>
#include <iterator>

#include "analysis/rules.hpp"

namespace flopwatch::impl {
namespace rules {

Subject::Subject(const Row& its_stage)
    : stage{its_stage}, run_seconds{Row{stage.profile()}.seconds()}, events{stage.events()} {
  constexpr double least_share = 0.02;
  std::copy_if(events.begin(), events.end(), std::back_inserter(large),
               [this](const Row& row) { return row.seconds() >= least_share * run_seconds; });
}

const Row* Subject::event(std::string_view name) const {
  const auto found = std::find_if(events.begin(), events.end(),
                                  [&](const Row& row) { return row.event_name() == name; });
  return found != events.end() ? &*found : nullptr;
}

const Row& Subject::solve() const {
  const Row* longest = nullptr;
  for (const char* name : {"KSPSolve", "SNESSolve", "TSStep", "TaoSolve"}) {
    const Row* solver = event(name);
    if (solver != nullptr && solver->seconds() > (longest != nullptr ? longest->seconds() : 0))
      longest = solver;
  }
  return longest != nullptr ? *longest : stage;
}

}  // namespace rules

namespace {

double stake_of(const rules::Result& result) { return result ? known_or(result->seconds, 0) : 0; }

// Then the ranks' times differ for that reason alone.
bool has_snapshots_of_different_ages(const Profile& profile) {
  return !profile.states.empty() && ratio_of(profile.total[metric::time]) > 1.05;
}

// Several rules can see the same seconds. The one that names their cause speaks for the others.
std::vector<rules::Result> examine(const rules::Subject& subject) {
  using namespace rules;
  std::vector<Result> results{gpu_copies(subject), left_on_the_cpu(subject), costly_setup(subject),
                              too_small_to_time(subject)};
  double explained = 0;
  if (subject.stage.profile().ranks() > 1) {
    for (const auto rule : {uneven_ranks, tiny_messages, bound_by_communication, waiting}) {
      if ((rule == uneven_ranks || rule == waiting) &&
          has_snapshots_of_different_ages(subject.stage.profile()))
        continue;
      Result result = rule(subject);
      if (rule == waiting && stake_of(result) < 2 * explained) continue;
      explained = std::max(explained, stake_of(result));
      results.push_back(std::move(result));
    }
  }
  if (Result callbacks = costly_callbacks(subject); stake_of(callbacks) > 2 * explained)
    results.push_back(std::move(callbacks));
  return results;
}

}  // namespace

std::vector<Finding> findings_of(const Profile& profile) {
  if (rules::is_mostly_a_hang(profile)) return {*rules::unfinished(profile)};
  constexpr double least_stake = 0.03;
  const Row run{profile};
  std::vector<rules::Result> results{rules::outside_any_event(profile),
                                     rules::outside_the_solvers(profile),
                                     rules::disturbed_by_timeline(profile)};
  for (const Row& stage : run.stages()) {
    for (rules::Result& result : examine(rules::Subject{stage}))
      results.push_back(std::move(result));
  }
  std::erase_if(results, [&](const rules::Result& result) {
    return !(stake_of(result) > least_stake * run.seconds());
  });

  for (const auto caveat : {rules::added_barriers, rules::added_gpu_waits,
                            rules::withheld_gpu_times, rules::dropped_from_timeline})
    results.push_back(caveat(profile));
  std::stable_sort(results.begin(), results.end(),
                   [](const auto& a, const auto& b) { return stake_of(a) > stake_of(b); });
  results.insert(results.begin(), {rules::unfinished(profile), rules::debug_build(profile)});

  std::vector<Finding> findings;
  for (rules::Result& result : results) {
    if (result) findings.push_back(std::move(*result));
  }
  return findings;
}

}  // namespace flopwatch::impl
