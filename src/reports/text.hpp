#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The -log_view summary: PETSc's tables, then flopwatch's own sections.
std::string text_report(const Profile& profile);

}  // namespace flopwatch::impl
