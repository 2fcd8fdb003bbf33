#pragma once

#include <cstddef>
#include <filesystem>

#include "features/timeline/command/job_index.hpp"

namespace flopwatch::impl::timeline {

// The files of one job in a folder: the nth to start, from 1, or for 0 the last. The path may also
// be one rank's file. Throws std::runtime_error.
FilesByRank files_of_job(const std::filesystem::path& path, std::size_t number, const Warn& warn);

}  // namespace flopwatch::impl::timeline
