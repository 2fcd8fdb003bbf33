#pragma once

#include <string>
#include <vector>

#include "features/timeline/command/job_index.hpp"

namespace flopwatch::impl::timeline {

// What whoever looks at the timeline should know, as printable sentences. A few, whatever the size
// of the job.
std::vector<std::string> caveats_of(const JobIndex& index);

}  // namespace flopwatch::impl::timeline
