#include "cli/commands.hpp"

namespace flopwatch::impl::cli {

ExitStatus diff(DiffRequest request, const CommonOptions& common) {
  std::vector<std::string> paths = request.old_inputs;
  paths.insert(paths.end(), request.new_inputs.begin(), request.new_inputs.end());
  const std::vector<Profile> profiles = load_all(paths, common);
  const Comparison comparison = compare(profiles, request.old_inputs.size(), request.gate);
  request.choices.style = style_of_output(common);
  deliver(comparison_report(comparison, profiles, request.choices), common);
  return comparison.failures() > 0 ? gate_failed : done;
}

}  // namespace flopwatch::impl::cli
