#include <algorithm>

#include "analysis/over_time.hpp"
#include "analysis/per_step.hpp"
#include "cli/commands.hpp"

namespace flopwatch::impl::cli {

std::string reduce_to_one_step(std::vector<Profile>& runs, const std::vector<std::string>& paths,
                               std::int64_t warm_up) {
  std::string note = note_on_one_step(runs, warm_up);
  const bool have_spans = std::ranges::none_of(
      runs, [=](const Profile& run) { return spans_within_steps(run, warm_up).empty(); });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    try {
      runs[i] = of_one_step(runs[i], warm_up);
    } catch (const std::invalid_argument& problem) {
      throw std::runtime_error{shown_path(paths[i]) + ": " + problem.what()};
    }
  }
  // One run's would look new beside a run whose spans are too long to tell.
  if (have_spans) return note;
  for (Profile& run : runs)
    std::tie(run.stages, run.stacks) = std::pair{std::vector<StageProfile>{}, Stacks{}};
  return note + " A run has too few steps left to compare its events and functions.";
}

}  // namespace flopwatch::impl::cli
