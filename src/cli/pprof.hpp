#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl::cli {

// The sampled stacks as pprof's profile.proto, which its readers also take uncompressed. Throws
// std::invalid_argument if there are none, or if flopwatch was built without protozero.
std::string pprof_report(const Profile& profile);

}  // namespace flopwatch::impl::cli
