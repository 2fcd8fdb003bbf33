// The form in which values travel between the ranks of one job. It is never stored, so it is free
// to change between versions, and it assumes that all ranks have the same byte order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

std::string to_bytes(const Profile& profile);
std::string to_bytes(const std::vector<Option>& options);

// These throw std::runtime_error if the bytes are cut short or come from another version.
Profile profile_from_bytes(std::string_view bytes);
std::vector<Option> options_from_bytes(std::string_view bytes);

}  // namespace flopwatch::impl
