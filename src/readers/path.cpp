#include "readers/path.hpp"

#include <filesystem>

#include "profile/printable.hpp"
#include "readers/live_folder.hpp"
#include "readers/rank_file_search.hpp"
#include "readers/rank_merge.hpp"
#include "readers/read.hpp"

namespace flopwatch::impl {

Profile read_ranks(const FilesByRank& files, const ReadOptions& options, const Progress& progress) {
  return merge_rank_files(files, options, progress, [](Rank /*rank*/, Profile& /*profile*/) {});
}

bool has_snapshots(const std::string& folder) {
  std::error_code none;
  return !rank_files_by_job(folder, snapshot_ending, none).empty();
}

Profile read_file(const std::string& path, const ReadOptions& options, const Progress& progress) {
  Profile profile = read_profile(open_source(path, progress), options);
  for (RankState& state : profile.states) look_at_now(state);
  return profile;
}

Profile read_path(const std::string& path, const ReadOptions& options, const Progress& progress) {
  if (std::error_code none; std::filesystem::is_directory(path, none)) {
    const FilesByRank files =
        has_snapshots(path) ? FilesByRank{} : find_rank_files_in(path, options);
    return files.empty() ? read_live_folder(path, options, progress)
                         : read_ranks(files, options, progress);
  }
  if (const FilesByRank files = path != "-" ? find_rank_files_for(path, options) : FilesByRank{};
      !files.empty())
    return read_ranks(files, options, progress);
  return read_file(path, options, progress);
}

Profile read_paths(const std::vector<std::string>& paths, const ReadOptions& options,
                   const Progress& progress) {
  if (paths.size() == 1) return read_path(paths.front(), options, progress);
  return read_ranks(as_one_job(paths, options), options, progress);
}

std::string shown_path(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

std::string located(const std::string& path, const ReadError& error) {
  return shown_path(path) + (error.line > 0 ? ':' + std::to_string(error.line) : "") + ": " +
         error.what();
}

}  // namespace flopwatch::impl
