// Folders in which each rank of each job has a file: JOB.rankN.ENDING.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "profile/rank_state.hpp"
#include "system/environment.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl {

inline constexpr std::string_view snapshot_ending = ".json";
inline constexpr std::string_view timeline_ending = ".timeline";
// Added to the name of a report, it gives the folder of the snapshots that stand in for it.
inline constexpr std::string_view snapshot_folder_ending = ".ranks";

// What `flopwatch run` calls a profile unless it is told, as a format of strftime.
inline constexpr const char* default_profile_name = "flopwatch-%Y%m%d-%H%M%S.json";
bool is_a_default_name(std::string_view name);

struct JobAndRank {
  std::string job;
  Rank rank = 0;
};
using FilesByRank = std::map<Rank, std::filesystem::path>;

std::filesystem::path rank_file(const std::filesystem::path& folder, const JobAndRank& whose,
                                std::string_view ending);
// An empty file that the first rank to end early makes, so that the others know.
inline std::filesystem::path end_marker(const std::filesystem::path& folder,
                                        const std::string& job) {
  return folder / ('.' + job + ".ended");
}
// An empty file by which a `flopwatch run` inside another tells that one's processes that it has
// taken over. Their first process removes it.
inline std::filesystem::path inner_run_marker() {
  const std::filesystem::path file{environment_variable(run_variable::file)};
  return file.parent_path() / ('.' + file.filename().native() + ".inside-" +
                               std::string{environment_variable(run_variable::leader)});
}
// A quiet run into a spool has nothing to say, and would leave the marker there if it is killed.
inline bool has_use_for_inner_run_marker() {
  return !(is_set(run_variable::quiet) && is_set(run_variable::spool)) &&
         !environment_variable(run_variable::file).starts_with("/dev/");
}
// If an earlier program of the same launch has used the job's name there, this is another.
std::string unused_job_name(const std::filesystem::path& folder, const JobAndRank& whose,
                            std::string_view ending);

// For REPORT.RANK.
std::optional<Rank> rank_at_end_of(const std::filesystem::path& file);
std::optional<JobAndRank> job_and_rank_in(const std::filesystem::path& file,
                                          std::string_view ending);
std::map<std::string, FilesByRank> rank_files_by_job(const std::filesystem::path& folder,
                                                     std::string_view ending,
                                                     std::error_code& error);

// Tells the user that there are several jobs, described in the order of their starts.
std::string choice_among_jobs(const std::vector<std::string>& jobs, std::size_t chosen);

}  // namespace flopwatch::impl
