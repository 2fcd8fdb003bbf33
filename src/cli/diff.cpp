#include "analysis/per_step.hpp"
#include "cli/commands.hpp"

namespace flopwatch::impl::cli {

ExitStatus diff(DiffRequest request, const CommonOptions& common) {
  std::vector<std::string> paths = request.old_inputs;
  paths.insert(paths.end(), request.new_inputs.begin(), request.new_inputs.end());
  std::vector<Profile> profiles = load_all(paths, common);
  if (request.warm_up && request.gate) require_sure_steps(profiles);
  std::vector<std::string> notes;
  add_warning_of_disturbance(notes, profiles, paths);
  if (request.warm_up) notes.push_back(reduce_to_one_step(profiles, paths, *request.warm_up));
  Comparison comparison = compare(profiles, request.old_inputs.size(), request.gate);
  comparison.is_of_one_step = request.warm_up.has_value();
  comparison.warnings.insert(comparison.warnings.begin(), notes.begin(), notes.end());
  request.choices.style = style_of_output(common);
  deliver(comparison_report(comparison, profiles, request.choices), common);
  if (comparison.result.verdict == Verdict::inconclusive) return request.if_inconclusive;
  return comparison.result.verdict == Verdict::fail ? gate_failed : done;
}

}  // namespace flopwatch::impl::cli
