// Why a run did not finish.
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/rules.hpp"
#include "analysis/situation.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

enum class Cause : std::uint8_t {
  rank_failed,
  rank_lost,
  early_finalize,
  mpi_not_started,
  deadlock,
  hang,
  still_running,
  not_known,
};

struct Diagnosis {
  Cause cause;
  std::string what;
  const char* advice;
  RankSet ranks{};
};

bool is_stuck_in_mpi(const RankGroup& group, double run_seconds) {
  return group.is_in_mpi && group.seconds >= std::clamp(run_seconds / 4, 1.0, 30.0);
}

Diagnosis diagnose(const Situation& situation, double run_seconds) {
  const RankGroup& oddest = situation.groups.front();
  if (oddest.status == RankStatus::failed)
    return {
        Cause::rank_failed, clause(oddest),
        "Look at that rank's own output or core dump. The others probably ended because it did.",
        oddest.ranks};
  if ((oddest.status == RankStatus::vanished || oddest.status == RankStatus::silent) &&
      oddest.ranks.size() < situation.groups.back().ranks.size() &&
      situation.groups.back().status != oddest.status)
    return {Cause::rank_lost, clause(oddest),
            "Look in its output for an error of MPI, and see whether its node ran out of memory or "
            "went down.",
            oddest.ranks};

  std::int64_t waiting = 0;
  std::vector<const RankGroup*> others;
  for (const RankGroup& group : situation.groups) {
    if (is_stuck_in_mpi(group, run_seconds)) {
      waiting += group.ranks.size();
    } else if (group.status != RankStatus::finished) {
      others.push_back(&group);
    }
  }
  const auto finished =
      std::find_if(situation.groups.begin(), situation.groups.end(),
                   [](const RankGroup& group) { return group.status == RankStatus::finished; });
  if (waiting > 0 && others.empty() && finished != situation.groups.end())
    return {Cause::early_finalize,
            formatted("ranks wait inside MPI, but {} went on to MPI_Finalize",
                      say::ranks(finished->ranks)),
            "Look there for an error or exception that skipped a call which the others are making.",
            finished->ranks};
  if (waiting > 0 && others.empty() &&
      std::any_of(situation.groups.begin(), situation.groups.end(),
                  [](const RankGroup& group) { return group.is_starting_mpi; }))
    return {
        Cause::mpi_not_started, "MPI has not started on every rank",
        "That can take minutes in a large job. If it never ends, check that every rank was "
        "launched, that the launcher belongs to this MPI, and that the nodes reach each other."};
  if (waiting > 0 && others.empty() && situation.missing.size() == 0)
    return {Cause::deadlock, "every rank that is left waits inside MPI",
            "Unless that call is a very long one, it looks like a deadlock. Check that their peers "
            "and tags match, and that all make the same collective calls."};
  if (waiting > 0 && !others.empty())
    return {
        Cause::hang,
        formatted("ranks wait inside MPI for {}, in {}", say::ranks(others.front()->ranks),
                  others.front()->where),
        "Find out what takes so long there. The time of the ranks that wait is only its effect.",
        others.front()->ranks};
  if (situation.has(RankStatus::running))
    return {Cause::still_running, "",
            "The figures are those so far. 'flopwatch top' follows the run."};
  return {Cause::not_known, "",
          "If it hit a limit of time or memory, the figures so far show where that went."};
}

bool is_mostly_a_hang(const Situation& situation, double run_seconds) {
  return std::any_of(situation.groups.begin(), situation.groups.end(), [=](const RankGroup& group) {
    return is_stuck_in_mpi(group, run_seconds) && group.seconds >= run_seconds / 4;
  });
}

template <Cause cause>
Result if_cause_is(const RunContext& context) {
  if (!context.unfinished) return std::nullopt;
  const Situation& situation = *context.unfinished;
  const Diagnosis diagnosis = diagnose(situation, known_or(context.run.seconds(), 0));
  if (diagnosis.cause != cause) return std::nullopt;
  constexpr std::size_t most_groups = 3;
  return Finding{
      .what = verdict(situation) + (diagnosis.what.empty() ? "" : ": " + diagnosis.what) + '.',
      .evidence = formatted("{} {}.", fmt::join(sentences(situation, most_groups), " "),
                            age_of_data(situation)),
      .advice = diagnosis.advice,
      .ranks = diagnosis.ranks,
      .hides_others = is_mostly_a_hang(situation, context.run.seconds())};
}

// Snapshots say more than the run's end does.
Result bad_end(const RunContext& context) {
  std::string failure = failure_of(context.profile.run);
  if (context.unfinished || failure.empty()) return std::nullopt;
  return Finding{unknown, std::move(failure), "Its figures may cover only a part of its work.",
                 "Look at its output for the cause before you draw conclusions from them."};
}

Result failed(const RunContext& context) {
  return context.profile.run.exit_status.value_or(0) != 0 ? bad_end(context) : std::nullopt;
}

Result cut_short(const RunContext& context) {
  return context.profile.run.exit_status.value_or(0) == 0 ? bad_end(context) : std::nullopt;
}

}  // namespace

Rules ending_rules() {
  return {
      {"failed", failed, Priority::first},
      {"cut-short", cut_short, Priority::first},
      {"rank-failed", if_cause_is<Cause::rank_failed>, Priority::first},
      {"rank-lost", if_cause_is<Cause::rank_lost>, Priority::first},
      {"early-finalize", if_cause_is<Cause::early_finalize>, Priority::first},
      {"mpi-not-started", if_cause_is<Cause::mpi_not_started>, Priority::first},
      {"deadlock", if_cause_is<Cause::deadlock>, Priority::first},
      {"hang", if_cause_is<Cause::hang>, Priority::first},
      {"still-running", if_cause_is<Cause::still_running>, Priority::first},
      {"unfinished", if_cause_is<Cause::not_known>, Priority::first},
  };
}

}  // namespace flopwatch::impl::rules
