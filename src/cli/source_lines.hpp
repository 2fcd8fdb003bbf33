// Files, lines and inlined functions, from the debugging information of the binaries that a job
// ran. A binary that is gone, or is no longer the same build, adds nothing. So does a second call.
#pragma once

#include <span>

#include "profile/profile.hpp"

namespace flopwatch::impl::cli {

void add_source_lines(Profile& profile);
void add_source_lines(std::span<RankState> states);

}  // namespace flopwatch::impl::cli
