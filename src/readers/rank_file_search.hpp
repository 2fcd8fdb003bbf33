// Finding the files that ranks write in place of one profile of their job: PATH.RANK if they cannot
// meet, and snapshots in PATH.ranks if the run ends early.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "readers/reading.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {

// A saved profile names its job in its first bytes, if at all. Nothing for any other file.
std::optional<std::string> job_named_in(const std::filesystem::path& file);

// Sorts the files of ranks, and those in folders of snapshots, by the job that they name.
std::vector<FilesByRank> jobs_among(const std::vector<std::string>& paths);

// These give the files of the latest run, or nothing if that left none.
FilesByRank find_rank_files_for(const std::filesystem::path& report, const ReadOptions& options);
FilesByRank find_rank_files_in(const std::filesystem::path& folder, const ReadOptions& options);

// Of files, and folders of snapshots, that the user has named. Throws ReadError unless they can be
// the ranks of one job.
FilesByRank as_one_job(const std::vector<std::string>& paths, const ReadOptions& options);

}  // namespace flopwatch::impl
