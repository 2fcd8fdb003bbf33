#include "reports/text.hpp"

#include "analysis/estimates.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/layout.hpp"
#include "reports/situation.hpp"
#include "reports/text_parts.hpp"

namespace flopwatch::impl {
namespace {

void add_box(std::string& out, std::string_view first, std::string_view second) {
  print(out, "      {0:#<72}\n      #{1:^70}#\n      #{2:^70}#\n      {0:#<72}\n\n", "", first,
        second);
}

void add_heading(std::string& out, const Profile& profile) {
  const Run& run = profile.run;
  print(out, "{:*<160}\n***{:^154}***\n{:*<160}\n\n", "",
        "This report has long lines: read it in a wide window, or with 'less -S'", "");
  print(out, "{:-^160}\n\n", " flopwatch Performance Summary: ");
  if (run.debug_build)
    add_box(out, "PETSc was built for debugging.",
            "Such a build is two or three times slower, so these times mislead.");
  if (has_added_barriers(profile))
    add_box(out, "-log_sync put barriers before events.",
            "They show imbalance, but the run is slower than it would be.");
  if (run.waits_for_gpu)
    add_box(out, "-log_view_gpu_time made PETSc wait for each kernel.",
            "Their times are true, but the run is slower than it would be.");
  const std::string processes = !profile.knows_ranks() ? "an unknown number of processes"
                                                       : formatted("{} process{}", profile.ranks(),
                                                                   profile.ranks() > 1 ? "es" : "");
  print(out, "{} on a {} named {} with {}, by {} on {}\n", printable(run.program),
        printable(run.architecture), printable(run.host), processes, printable(run.user),
        printable(run.date));
  print(out, "Using {} {}\n", printable(run.producer), printable(run.version));
  if (const std::string failure = failure_of(run); !failure.empty()) out += failure + '\n';
  if (!run.read_from.empty())
    return print(out, "Redrawn from its {}. What that does not hold is n/a.\n",
                 printable(run.read_from));
  if (is_unfinished(profile))
    return void(out += '\n' + situation_text(situation_of(profile.states), {}, 20));
  if (profile.ranks() == run.job_size || profile.ranks() == 0) return;
  const std::string job = run.job_size > 0 ? counted(run.job_size, "rank") : "several ranks";
  if (profile.ranks() == 1) {
    print(out, "This report covers only rank {} of a job of {}.\n", profile.total.first_rank(),
          job);
  } else {
    print(out,
          "This report covers only {} of {}. The others were not recording, or memory ran out.\n",
          profile.ranks(), job);
  }
}

void add_own_cost(std::string& out, const Profile& profile) {
  const Run& run = profile.run;
  const double overhead = profile.total[metric::overhead].max;
  print(out, "Clock: {}, {:.1f} ns a reading\n", printable(run.clock),
        1e9 * run.seconds_per_clock_read);
  print(out,
        "Estimated cost of flopwatch: {:.2e} s on the rank that paid most, {:.3f}% of the run "
        "({:.1f} ns for a begin and its end)\n",
        overhead, percent(overhead, profile.total[metric::time].max), 1e9 * run.seconds_per_pair);
  for (const std::string& note : notes_on_budget(profile)) out += note + '\n';
  constexpr std::size_t most_estimates = 20;
  const std::vector<Row> estimates = estimated_events(profile);
  for (const Row& event : std::span{estimates}.first(std::min(estimates.size(), most_estimates)))
    print(out, "Estimated time of {}: {}\n", say::place(event), words_on_estimate(event));
  if (estimates.size() > most_estimates)
    print(out, "Estimated too: {} shorter events\n", estimates.size() - most_estimates);
  if (const Spread wait = profile.total[metric::timeline_wait]; wait.max > 0)
    print(out,
          "Waiting for the timeline to be written: {:.2e} s on rank {}, which waited longest\n",
          wait.max, wait.max_rank);
  if (const double dropped = profile.total[metric::timeline_dropped].sum; dropped > 0)
    print(out, "The timeline stopped early, and dropped {:.0f} calls, sends and receives\n",
          dropped);
  if (!run.counts_mpi && run.job_size != 1) {
    out += "MPI was not counted: that takes the package flopwatch-mpi, and MPI_Init through it.\n";
  }
}

void add_trailer(std::string& out, const Profile& profile) {
  const Run& run = profile.run;
  print(out, "\n{:=<120}\n", "");
  if (run.read_from.empty()) add_own_cost(out, profile);
  out += "#flopwatch Option Table entries:\n";
  for (const Option& option : run.options) {
    out += printable(option.name + (option.value.empty() ? "" : ' ' + option.value));
    out += option.source.empty() ? "\n" : " # (source: " + printable(option.source) + ")\n";
  }
  out += "#End of flopwatch Option Table entries\n";
}

}  // namespace

std::string text_report(const Profile& profile) {
  using namespace text;
  constexpr std::size_t usual_bytes_per_event = 256;
  std::size_t rows = 0;
  for (const StageProfile& stage : profile.stages) rows += stage.events.size();
  std::string out;
  out.reserve(rows * usual_bytes_per_event);
  for (const auto add :
       {add_heading, add_run_totals, add_stage_summary, add_event_table, add_object_table,
        add_balance, add_other_threads, add_traffic, add_gpu_work, add_counters, add_gauges,
        add_unfinished, add_misuse, add_metadata, add_trailer}) {
    add(out, profile);
  }
  return out;
}

}  // namespace flopwatch::impl
