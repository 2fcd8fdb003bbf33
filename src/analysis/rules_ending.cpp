// Why a run did not finish.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/rules.hpp"
#include "analysis/situation.hpp"

namespace flopwatch::impl::rules {
namespace {

struct Diagnosis {
  std::string what;
  const char* advice;
};

bool is_stuck_in_mpi(const RankGroup& group, double run_seconds) {
  return group.is_in_mpi && group.seconds >= std::clamp(run_seconds / 4, 1.0, 30.0);
}

Diagnosis diagnose(const Situation& situation, double run_seconds) {
  const RankGroup& oddest = situation.groups.front();
  if (oddest.fate == Fate::failed)
    return {
        clause(oddest),
        "Look at that rank's own output or core dump. The others probably ended because it did."};
  if ((oddest.fate == Fate::vanished || oddest.fate == Fate::silent) &&
      oddest.ranks.size() < situation.groups.back().ranks.size() &&
      situation.groups.back().fate != oddest.fate)
    return {clause(oddest),
            "Look in its output for an error of MPI, and see whether its node ran out of memory or "
            "went down."};

  std::int64_t waiting = 0;
  std::vector<const RankGroup*> others;
  for (const RankGroup& group : situation.groups) {
    if (is_stuck_in_mpi(group, run_seconds)) {
      waiting += group.ranks.size();
    } else if (group.fate != Fate::finished) {
      others.push_back(&group);
    }
  }
  const auto finished =
      std::find_if(situation.groups.begin(), situation.groups.end(),
                   [](const RankGroup& group) { return group.fate == Fate::finished; });
  if (waiting > 0 && others.empty() && finished != situation.groups.end())
    return {
        fmt::format("ranks wait inside MPI, but {} went on to MPI_Finalize",
                    say::ranks(finished->ranks)),
        "Look there for an error or exception that skipped a call which the others are making."};
  if (waiting > 0 && others.empty() &&
      std::any_of(situation.groups.begin(), situation.groups.end(),
                  [](const RankGroup& group) { return group.is_starting_mpi; }))
    return {
        "MPI has not started on every rank",
        "That can take minutes in a large job. If it never ends, check that every rank was "
        "launched, that the launcher belongs to this MPI, and that the nodes reach each other."};
  if (waiting > 0 && others.empty() && situation.missing.size() == 0)
    return {"every rank that is left waits inside MPI",
            "Unless that call is a very long one, it looks like a deadlock. Check that their peers "
            "and tags match, and that all make "
            "the same collective calls."};
  if (waiting > 0 && !others.empty())
    return {
        fmt::format("ranks wait inside MPI for {}, in {}", say::ranks(others.front()->ranks),
                    others.front()->where),
        "Find out what takes so long there. The time of the ranks that wait is only its effect."};
  if (situation.has(Fate::running))
    return {"", "The figures are those so far. 'flopwatch top' follows the run."};
  return {"", "If it hit a limit of time or memory, the figures so far show where that went."};
}

}  // namespace

bool is_mostly_a_hang(const Profile& profile) {
  if (!is_unfinished(profile)) return false;
  const double run_seconds = Row{profile}.seconds();
  const auto groups = situation_of(profile.states).groups;
  return std::any_of(groups.begin(), groups.end(), [=](const RankGroup& group) {
    return is_stuck_in_mpi(group, run_seconds) && group.seconds >= run_seconds / 4;
  });
}

Result unfinished(const Profile& profile) {
  if (const std::string failure = failure_of(profile.run); !is_unfinished(profile)) {
    if (failure.empty()) return std::nullopt;
    return Finding{"", unknown, failure, "Its figures may cover only a part of its work.",
                   "Look at its output for the cause before you draw conclusions from them."};
  }
  constexpr std::size_t most_groups = 3;
  const Situation situation = situation_of(profile.states);
  const auto [cause, advice] = diagnose(situation, known_or(Row{profile}.seconds(), 0));
  return Finding{"", unknown, verdict(situation) + (cause.empty() ? "" : ": " + cause) + '.',
                 fmt::format("{} {}.", fmt::join(sentences(situation, most_groups), " "),
                             age_of_data(situation)),
                 advice};
}

}  // namespace flopwatch::impl::rules
