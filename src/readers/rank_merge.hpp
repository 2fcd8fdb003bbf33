// Making one profile of the files that a job's ranks wrote by themselves.
#pragma once

#include <filesystem>
#include <functional>

#include "readers/reading.hpp"
#include "readers/source.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {

Profile read_whole_file(const std::filesystem::path& file);

// A file for which `read` throws ReadError draws a warning, and its rank is missing. Throws
// ReadError if no rank is left.
void for_each_rank_file(const FilesByRank& files, const ReadOptions& options,
                        const std::function<void(Rank, const std::filesystem::path&)>& read);

// `check` may refuse a rank's profile in the same way.
Profile merge_rank_files(const FilesByRank& files, const ReadOptions& options,
                         const Progress& progress,
                         const std::function<void(Rank, Profile&)>& check);

// Fills in what depends on when and where a state is read.
void look_at_now(RankState& state);

}  // namespace flopwatch::impl
