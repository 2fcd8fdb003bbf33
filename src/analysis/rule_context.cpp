#include "analysis/rule_context.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace flopwatch::impl::rules {

StageContext::StageContext(const Row& its_stage)
    : stage{its_stage}, run_seconds{Row{stage.profile()}.seconds()}, events{stage.events()} {
  constexpr double least_share = 0.02;
  std::copy_if(events.begin(), events.end(), std::back_inserter(large),
               [this](const Row& row) { return row.seconds() >= least_share * run_seconds; });
  imbalance = imbalance_in(*this);
}

const Row* StageContext::event(std::string_view name) const {
  const auto found = std::find_if(events.begin(), events.end(),
                                  [&](const Row& row) { return row.event_name() == name; });
  return found != events.end() ? &*found : nullptr;
}

const Row& StageContext::solve() const {
  const Row* longest = nullptr;
  for (const char* name : {"KSPSolve", "SNESSolve", "TSStep", "TaoSolve"}) {
    const Row* solver = event(name);
    if (solver != nullptr && solver->seconds() > (longest != nullptr ? longest->seconds() : 0))
      longest = solver;
  }
  return longest != nullptr ? *longest : stage;
}

RunContext::RunContext(const Profile& its_profile)
    : profile{its_profile}, run{profile}, account{account_of(profile)} {
  for (const Row& stage : run.stages()) {
    if (!stage.is_of_shut_down()) stages.emplace_back(stage);
  }
  if (!profile.states.empty()) unfinished = situation_of(profile.states);
  if (unfinished && unfinished->is_finished()) unfinished.reset();
}

void RunContext::locate(Finding& finding, MetricId seconds) const {
  const auto part = [=](const Row& row) { return row.is_mpi_call() ? 0 : row[seconds].max; };
  double most = run[seconds].max / 2;
  for (const StageContext& stage : stages) {
    const Row* const event = innermost_of_the_worst(stage.large, part);
    const Row& row =
        event != nullptr && part(*event) > part(stage.stage) / 2 ? *event : stage.stage;
    if (!(part(row) > most)) continue;
    most = part(row);
    finding.stage = row.stage_name();
    finding.event = row.event_name();
  }
}

Finding finding_in(const Row& row, double seconds, std::string what, std::string evidence,
                   std::string advice, Rank rank) {
  Finding finding{seconds,
                  std::move(what),
                  std::move(evidence),
                  std::move(advice),
                  std::string{row.stage_name()},
                  std::string{row.event_name()}};
  if (rank != unknown_rank) finding.ranks.add(rank, rank);
  return finding;
}

bool waits_for_other_ranks(std::string_view event) {
  constexpr std::array<std::string_view, 14> starts{
      "VecNorm",          "VecDot",        "VecTDot",        "VecMDot",       "VecMTDot",
      "VecMax",           "VecMin",        "VecReduce",      "VecScatterEnd", "VecAssemblyBegin",
      "MatAssemblyBegin", "BuildTwoSided", "KSPGMRESOrthog", "SFSetUp"};
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return event.starts_with(start); }) ||
         event.ends_with("Barrier") || (event.starts_with("SF") && event.ends_with("End"));
}

}  // namespace flopwatch::impl::rules
