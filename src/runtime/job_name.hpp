// Names that keep the snapshots of different jobs apart. They can stand in a file's name.
#pragma once

#include <string>

namespace flopwatch::impl {

// One that no other process makes.
std::string fresh_job_name();

// One that all ranks of a launch come to by themselves, for when they cannot agree on a fresh one.
// If the launcher says nothing of its job, only the ranks of one host do.
std::string job_name_from_launcher();

}  // namespace flopwatch::impl
