#include "analysis/rule_context.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace flopwatch::impl::rules {

StageContext::StageContext(const Row& its_stage)
    : stage{its_stage}, run_seconds{impl::run_seconds(stage.profile())}, events{stage.events()} {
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

double StageContext::mean_seconds(std::string_view event_name) const {
  const Row* const row = event(event_name);
  return row != nullptr ? known_or(row->mean(metric::time), known_or(row->seconds(), 0)) : 0;
}

double StageContext::seconds_of_work(const Row& event) const {
  double in_forests = 0;
  for (const Row& row : events) {
    if (row.event_name().starts_with("SF") &&
        (row.event_name().ends_with("Begin") || row.event_name().ends_with("End")))
      in_forests += mean_seconds(row.event_name());
  }
  const double exchanging = std::max(in_forests, mean_seconds("VecScatterEnd")) *
                            std::fmin(known_or(event.messages() / stage.messages(), 0), 1);
  const double in_mpi = stage.profile().run.counts_mpi ? event.mean(metric::mpi_time) : unknown;
  return std::max(mean_seconds(event.event_name()) - known_or(in_mpi, exchanging), 0.0);
}

std::vector<Row> StageContext::events_of_kind(EventKind kind) const {
  std::vector<Row> rows;
  std::ranges::copy_if(events, std::back_inserter(rows),
                       [=](const Row& row) { return petsc_event(row.event_name()).kind == kind; });
  return rows;
}

// Depending on PETSc's version and on the program, the set-up is a part of the solve or comes
// before it. The solve's time tells, since it has the iterations too.
bool StageContext::runs_inside_another(const Row& event) const {
  const PetscEvent* known = &petsc_event(event.event_name());
  double seconds = known_or(event.mean(metric::time), known_or(event.seconds(), 0));
  for (; !known->inside.empty(); known = &petsc_event(known->inside)) {
    const double beside = known->kind == EventKind::set_up
                              ? std::max(mean_seconds("PCApply"), mean_seconds("MatMult"))
                              : 0;
    const double of_outer = mean_seconds(known->inside);
    if (of_outer > 0 && of_outer >= 0.9 * (seconds + beside)) return true;
  }
  return false;
}

const Row& StageContext::solve() const {
  const Row* longest = nullptr;
  for (const Row& row : large) {
    if (petsc_event(row.event_name()).kind == EventKind::solver &&
        row.seconds() > (longest != nullptr ? longest->seconds() : 0))
      longest = &row;
  }
  return longest != nullptr ? *longest : stage;
}

RunContext::RunContext(const Profile& its_profile)
    : profile{its_profile},
      run{profile},
      account{account_of(profile)},
      functions{functions_of(profile.stacks)} {
  for (const Row& stage : run.stages()) {
    if (!stage.is_of_shut_down()) stages.emplace_back(stage);
  }
  if (!profile.states.empty()) unfinished = situation_of(profile.states);
  if (unfinished && unfinished->is_finished()) unfinished.reset();
}

void RunContext::locate(Finding& finding, MetricId seconds) const {
  const auto part = [=](const Row& row) { return row.is_mpi_call() ? 0 : row[seconds].max; };
  double most = run[seconds].max / 2;
  finding.metric = seconds;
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

void place_in(Finding& finding, const std::vector<CodePlace>& places) {
  double all = 0;
  for (const CodePlace& place : places) all += place.seconds;
  if (places.empty() || places.front().seconds < all / 3 ||
      places.front().scope->kind == ScopeKind::unnamed)
    return;
  finding.function = places.front().scope->name;
  finding.line = places.front().line.text();
}

}  // namespace flopwatch::impl::rules
