// Finding the files that ranks write in place of one profile of their job: PATH.RANK if they cannot
// meet, and snapshots in PATH.ranks if the run ends early.
#pragma once

#include <filesystem>
#include <vector>

#include "readers/reading.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {

// These give the files of the latest run, or nothing if that left none.
FilesByRank find_rank_files_for(const std::filesystem::path& report, const ReadOptions& options);
FilesByRank find_rank_files_in(const std::filesystem::path& folder, const ReadOptions& options);

// Of files, and folders of snapshots, that the user has named. Throws ReadError unless they can be
// the ranks of one job.
FilesByRank as_one_job(const std::vector<std::string>& paths, const ReadOptions& options);

}  // namespace flopwatch::impl
