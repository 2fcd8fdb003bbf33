#pragma once

#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/text_sink.hpp"

namespace flopwatch::impl {

// The saved profile, from which the whole profile can be read back. It is a stored format: see
// docs/profile-format.md before changing it.
std::string json_report(const Profile& profile);
// The same in pieces, since the text is larger than the profile.
void write_json_report(const Profile& profile, const TextSink& sink);
// With these in place of the profile's own states, which saves copying it.
void write_json_report(const Profile& profile, const std::vector<RankState>& states,
                       const TextSink& sink);

}  // namespace flopwatch::impl
