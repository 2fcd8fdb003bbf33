#include "cli/commands.hpp"

namespace flopwatch::impl::cli {

ExitStatus scale(ScaleRequest request, const CommonOptions& common) {
  std::vector<Profile> profiles = load_all(request.inputs, common);
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    const Profile& profile = profiles[i];
    const auto refuse = [&](const char* why) {
      throw std::runtime_error{shown_path(request.inputs[i]) + ": " + why};
    };
    if (!profile.knows_ranks())
      refuse(
          "it does not say how many ranks ran; save it first with 'flopwatch view --assume-ranks N "
          "-o FILE.json'");
    if (profile.ranks() != profile.run.job_size && profile.states.empty())
      refuse("it covers only some of its job's ranks");
    if (!(Row{profile}.seconds() > 0)) refuse("it does not give the time of the run");
  }
  std::vector<std::string> notes;
  add_warning_of_disturbance(notes, profiles, request.inputs);
  if (request.warm_up)
    notes.push_back(reduce_to_one_step(profiles, request.inputs, *request.warm_up));
  Scaling scaling = scaling_of(std::move(profiles), request.study);
  scaling.warnings.insert(scaling.warnings.begin(), notes.begin(), notes.end());
  request.choices.style = style_of_output(common);
  deliver(scaling_report(scaling, request.choices), common);
  return done;
}

}  // namespace flopwatch::impl::cli
