#include "readers/rank_file_search.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <set>

#include "profile/exit_status_field.hpp"
#include "profile/formatted.hpp"
#include "profile/json_text.hpp"
#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "readers/rank_merge.hpp"
#include "readers/words.hpp"
#include "system/earlier_run.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

using Nanoseconds = std::int64_t;

// 0 if there is no such file.
Nanoseconds time_of(const fs::path& file, timespec stat::*which = &stat::st_mtim) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return 0;
  return (status.*which).tv_sec * 1'000'000'000 + (status.*which).tv_nsec;
}

struct RankFile {
  fs::path path;
  JobAndRank whose;
  bool is_snapshot;
  Nanoseconds written = time_of(path);
};
using RankFiles = std::vector<RankFile>;

void add_snapshots(const fs::path& folder, RankFiles& found) {
  std::error_code ignored;
  for (const auto& [job, files] : rank_files_by_job(folder, snapshot_ending, ignored)) {
    for (const auto& [rank, file] : files) found.push_back({file, {job, rank}, true});
  }
}

// REPORT.ranks or REPORT.RANK.
void add_if_of_ranks(const fs::path& path, RankFiles& found) {
  std::error_code ignored;
  if (path.extension() == snapshot_folder_ending) return add_snapshots(path, found);
  const auto rank = rank_at_end_of(path);
  if (!rank || !fs::is_regular_file(path, ignored)) return;
  if (const auto job = job_named_in(path)) found.push_back({path, {*job, *rank}, false});
}

// Of the reports whose names pass the test.
template <class IsWanted>
RankFiles rank_files_in(const fs::path& folder, IsWanted is_wanted) {
  RankFiles found;
  std::error_code error;
  for (fs::directory_iterator entry{folder.empty() ? "." : folder, error};
       !error && entry != fs::directory_iterator{}; entry.increment(error)) {
    if (is_wanted(entry->path().stem().native())) add_if_of_ranks(entry->path(), found);
  }
  return found;
}

// A default name comes from the time at which a rank started. So the ranks of a mixed job may have
// several, and two jobs may have the same.
RankFiles rank_files_of(const fs::path& report) {
  const std::string name = report.filename();
  const bool is_default = is_a_default_name(name);
  RankFiles files = rank_files_in(report.parent_path(), [&](std::string_view other) {
    return is_default ? is_a_default_name(other) : other == name;
  });
  // A spool may let its users open their files, but not list them.
  if (files.empty()) add_snapshots(with_suffix(report, snapshot_folder_ending), files);
  if (!is_default) return files;
  std::set<std::string> jobs;
  for (const RankFile& file : files) {
    if ((file.is_snapshot ? file.path.parent_path() : file.path).stem() == name)
      jobs.insert(file.whose.job);
  }
  if (const auto job = job_named_in(report)) jobs = {*job};
  std::erase_if(files, [&](const RankFile& file) { return !jobs.contains(file.whose.job); });
  return files;
}

// A rank's snapshot comes after any report that it has written.
FilesByRank of_chosen_job(RankFiles files, const ReadOptions& options) {
  std::sort(files.begin(), files.end(), [](const RankFile& a, const RankFile& b) {
    return std::tie(a.written, a.is_snapshot) < std::tie(b.written, b.is_snapshot);
  });
  std::vector<std::string> jobs;  // by their last writing
  for (const RankFile& file : files) {
    std::erase(jobs, file.whose.job);
    jobs.push_back(file.whose.job);
  }
  if (jobs.empty()) return {};
  std::vector<std::string> names = jobs;
  for (std::string& name : names) name = printable(name);
  const std::size_t chosen = choose_job(names, jobs.size() - 1, options);
  FilesByRank by_rank;
  for (const RankFile& file : files) {
    if (file.whose.job == jobs[chosen]) by_rank[file.whose.rank] = file.path;
  }
  return by_rank;
}

// Renaming a file is a change of its status.
Nanoseconds start_of_latest_run(const fs::path& report) {
  Nanoseconds start = 0;
  for (const std::string_view suffix : {std::string_view{}, {".0"}, snapshot_folder_ending}) {
    const fs::path earlier = with_suffix(with_suffix(report, suffix), earlier_ending);
    start = std::max(start, time_of(earlier, &stat::st_ctim));
  }
  return start;
}

// Steps of a batch job may share a name. One that ran beside the report's job does not replace it.
void leave_out_concurrent_jobs(RankFiles& files, const fs::path& report) {
  const std::optional<std::string> own = job_named_in(report);
  const double written = 1e-9 * static_cast<double>(time_of(report));
  std::map<std::string, bool> is_concurrent;
  std::erase_if(files, [&](const RankFile& file) {
    if (!file.is_snapshot || !own || own->empty() || file.whose.job == *own) return false;
    const auto [known, is_new] = is_concurrent.try_emplace(file.whose.job, false);
    try {
      if (is_new)
        known->second = std::ranges::any_of(
            read_whole_file(file.path).states,
            [=](const RankState& state) { return state.origin.started < written; });
    } catch (const ReadError&) {  // told of when the job is read
    }
    return known->second;
  });
}

// Users keep copies of whole profiles under such names too.
bool is_of_one_rank(const RankFile& file) {
  try {
    if (file.is_snapshot) return true;
    const Profile profile = read_whole_file(file.path);
    return profile.ranks() == 1 && profile.run.job_size != 1;
  } catch (const ReadError&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> job_named_in(const fs::path& file) {
  std::array<char, 256> buffer{};
  std::ifstream{file}.read(buffer.data(), buffer.size() - 1);
  const std::string_view start{buffer.data()};
  if (start.find(json_format_name) == std::string_view::npos) return std::nullopt;
  const std::size_t found = start.find(before_job_name);
  const std::string_view rest =
      found != std::string_view::npos ? start.substr(found + before_job_name.size()) : "";
  return std::string{rest.substr(0, rest.find('"'))};
}

std::vector<FilesByRank> jobs_among(const std::vector<std::string>& paths) {
  RankFiles files;
  for (const fs::path path : paths) add_if_of_ranks(path, files);
  std::ranges::stable_sort(files, {}, [](const RankFile& file) {
    return std::pair{file.is_snapshot, file.written};
  });
  // Programs that follow each other in one launch can have the same name for their job.
  std::map<std::string, std::vector<FilesByRank>> by_name;
  for (const auto& [path, whose, is_snapshot, written] : files) {
    std::vector<FilesByRank>& jobs = by_name[whose.job];
    const Rank rank = whose.rank;
    auto job =
        std::ranges::find_if(jobs, [=](const FilesByRank& each) { return !each.contains(rank); });
    if (job == jobs.end()) job = is_snapshot && !jobs.empty() ? std::prev(job) : jobs.emplace(job);
    (*job)[rank] = path;
  }
  std::vector<FilesByRank> all;
  for (auto& [name, jobs] : by_name) std::ranges::move(jobs, std::back_inserter(all));
  return all;
}

FilesByRank find_rank_files_for(const fs::path& report, const ReadOptions& options) {
  RankFiles files = rank_files_of(report);
  const Nanoseconds written = time_of(report);
  const Nanoseconds start = start_of_latest_run(report);
  std::erase_if(files,
                [=](const RankFile& file) { return file.written < std::max(written, start); });
  leave_out_concurrent_jobs(files, report);
  if (written != 0 && std::none_of(files.begin(), files.end(), is_of_one_rank)) return {};
  if (written == 0 && start != 0 && files.empty())
    throw ReadError{formatted("its latest run has saved nothing; an earlier one's is kept as {}*{}",
                              printable(report.filename().native()), earlier_ending)};
  return of_chosen_job(std::move(files), options);
}

FilesByRank find_rank_files_in(const fs::path& folder, const ReadOptions& options) {
  return of_chosen_job(rank_files_in(folder, [](std::string_view /*name*/) { return true; }),
                       options);
}

FilesByRank as_one_job(const std::vector<std::string>& paths, const ReadOptions& options) {
  RankFiles snapshots;
  FilesByRank files;
  std::optional<Run> first;
  for (const fs::path path : paths) {
    if (path.extension() == earlier_ending) continue;
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_snapshots(path, snapshots);
      continue;
    }
    const auto refuse = [&](const std::string& why) {
      return ReadError{printable(path.native()) + ": " + why};
    };
    Profile profile;
    try {
      profile = read_whole_file(path);
    } catch (const ReadError& error) {
      throw refuse(error.what());
    }
    if (profile.ranks() != 1 || !profile.run.read_from.empty())
      throw refuse(
          "several inputs must each be the saved profile of one rank; 'flopwatch diff' compares "
          "runs");
    if (!first) first = profile.run;
    const Rank rank = profile.total.bins.front().first_rank;
    if (!files.emplace(rank, path).second || profile.run.job_size != first->job_size)
      throw refuse("it is of another job than the ones before it; 'flopwatch diff' compares runs");
    if (std::exchange(first->job, profile.run.job) != profile.run.job)
      options.warn(
          refuse("it names another job than the one before it, and is merged all the same"));
  }
  for (const auto& [rank, file] : of_chosen_job(std::move(snapshots), options)) files[rank] = file;
  if (files.empty()) throw ReadError{"there is no rank's profile among them"};
  return files;
}

}  // namespace flopwatch::impl
