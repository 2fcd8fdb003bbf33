#include "analysis/per_step.hpp"
#include "cli/commands.hpp"

namespace flopwatch::impl::cli {

std::string reduce_to_one_step(std::vector<Profile>& runs, const std::vector<std::string>& paths,
                               std::int64_t warm_up) {
  std::string note = note_on_one_step(runs, warm_up);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    try {
      runs[i] = of_one_step(runs[i], warm_up);
    } catch (const std::invalid_argument& problem) {
      throw std::runtime_error{shown_path(paths[i]) + ": " + problem.what()};
    }
  }
  return note;
}

}  // namespace flopwatch::impl::cli
