// Names that keep the files of different jobs apart. They can stand in a file's name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace flopwatch::impl {

// Unlike std::hash, it is the same in every program of a job.
std::uint64_t digest_of(std::string_view text);

// One that no other process makes.
std::string fresh_job_name();

// One that all ranks of a launch come to by themselves, for when they cannot agree on a fresh one.
// If neither the environment nor `identity` tells of the job, only the ranks of one host do.
std::string job_name_from_launcher(const std::string& identity = {});

}  // namespace flopwatch::impl
