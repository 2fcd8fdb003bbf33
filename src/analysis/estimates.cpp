#include "analysis/estimates.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/petsc_events.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl {
namespace {

double timed_share_of(const Row& event) {
  return event[metric::timed_calls].sum / event[metric::count].sum;
}

}  // namespace

double bias_of_time(const Row& row) {
  if (!is_estimate(row)) return 0;
  const double untimed =
      row.calls() / std::fmax(row[metric::threads].max, 1) * (1 - timed_share_of(row));
  return std::min(known_or(untimed, 0) * row.profile().run.seconds_per_clock_read,
                  error_of_time(row));
}

std::vector<Row> estimated_events(const Profile& profile) {
  std::vector<Row> rows;
  if (!profile.knows(metric::time_error)) return rows;
  for (const Row& stage : Row{profile}.stages())
    std::ranges::copy_if(stage.events(), std::back_inserter(rows), is_estimate);
  std::ranges::stable_sort(rows, std::greater{},
                           [](const Row& row) { return known_or(row.seconds(), 0); });
  return rows;
}

std::string words_on_estimate(const Row& event) {
  return formatted("{}, give or take {}, from timing {} of its {} calls",
                   say::duration(event.seconds()), say::duration(error_of_time(event)),
                   say::share(timed_share_of(event)), say::number(event.calls()));
}

// By `make bench`, the MPI layer doubles it, and PETSc's way to its handlers triples it.
double cost_of_counting(const Row& event) {
  if (!is_estimate(event) || event.mean(metric::mpi_wait_time) > event.mean(metric::time) / 2)
    return 0;
  const double calls = event.calls() / std::fmax(event[metric::threads].max, 1);
  const bool is_petscs = petsc_event(event.event_name()).kind != EventKind::not_petscs;
  const double factor = event.is_mpi_call() ? 2 : is_petscs ? 3 : 1;
  return known_or(calls * (1 - timed_share_of(event)), 0) * factor *
         event.profile().run.seconds_per_untimed_pair;
}

std::vector<std::string> notes_on_budget(const Profile& profile) {
  std::vector<std::string> notes;
  const Row run{profile};
  if (const double untimed = run[metric::untimed_file_calls].sum; untimed > 0)
    notes.push_back(formatted(
        "{} calls on files were counted but not timed, so a rank's time in files is an estimate, "
        "give or take {}.",
        say::number(untimed), say::duration(run[metric::io_time_error].max)));

  const std::vector<Row> events = estimated_events(profile);
  double cost = 0;
  for (const Row& event : events) cost += cost_of_counting(event);
  const double share = std::min(cost / run_seconds(profile), 1.0);
  if (!(share > profile.run.overhead_budget / 100)) return notes;
  const Row& dearest = *std::ranges::max_element(events, {}, cost_of_counting);
  notes.push_back(
      formatted("Counting calls alone took about {} of the run, which is more than the {}% of "
                "-log_overhead. {} {}.",
                say::share(share), profile.run.overhead_budget,
                cost_of_counting(dearest) > cost / 2 ? "Most of that went to"
                                                     : "That went to many events, led by",
                say::place(dearest)));
  return notes;
}

}  // namespace flopwatch::impl
