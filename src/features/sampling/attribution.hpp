#pragma once

#include "profile/profile.hpp"

namespace flopwatch::impl::sampling {

// Makes one rank's sampled times agree with its exact ones. The own time of each stage and event in
// the profile's tree is shared out among the main thread's samples in it, as far as chance explains
// the difference. The rest stays with the stage or event, so the times add up to the run.
//
// `stretch` is the main thread's time on a core and waiting for one, over that on a core.
Stacks fitted_to_tree(Stacks sampled, const Profile& profile, double stretch);

// Gives each function the spread of one rank. Times become whole microseconds, which are shorter to
// write.
void note_own_times(Stacks& stacks, Rank rank);

}  // namespace flopwatch::impl::sampling
