#pragma once

#include <string>
#include <vector>

#include "readers/reading.hpp"
#include "readers/source.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {

bool has_snapshots(const std::string& folder);

// These throw ReadError. "-" is standard input.
Profile read_file(const std::string& path, const ReadOptions& options, const Progress& progress);
// A file or the ranks' files that stand in for it, or a folder of those or of live snapshots.
Profile read_path(const std::string& path, const ReadOptions& options, const Progress& progress);
// These merge the files of a job's ranks.
Profile read_ranks(const FilesByRank& files, const ReadOptions& options, const Progress& progress);
Profile read_paths(const std::vector<std::string>& paths, const ReadOptions& options,
                   const Progress& progress);

// The path as messages name it.
std::string shown_path(const std::string& path);
// "PATH:LINE: what is wrong".
std::string located(const std::string& path, const ReadError& error);

}  // namespace flopwatch::impl
