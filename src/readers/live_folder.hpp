// Reading the snapshots that -log_live keeps.
//
// Of several jobs in a folder, these read the one that `options.log` names, counted by their
// start. A file that cannot be read draws a warning, and its rank is missing. They throw ReadError
// if no rank is left.
#pragma once

#include <filesystem>
#include <vector>

#include "readers/reading.hpp"
#include "readers/source.hpp"

namespace flopwatch::impl {

Profile read_live_folder(const std::filesystem::path& folder, const ReadOptions& options,
                         const Progress& progress);

// Much quicker, since it reads only the start of each file.
std::vector<RankState> read_live_states(const std::filesystem::path& folder,
                                        const ReadOptions& options);

}  // namespace flopwatch::impl
