#include "reports/jobs.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/commands.hpp"
#include "profile/formatted.hpp"
#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "system/earlier_run.hpp"
#include "system/files.hpp"
#include "system/rank_files.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;

// The files below a folder, by the job that they are of. Links to folders are not followed.
class Spool {
 public:
  explicit Spool(const fs::path& folder) { search(folder); }

  std::vector<std::string> profiles;
  std::map<std::string, std::vector<std::string>> of_ranks;  // by the profile that they stand for
  std::vector<std::string> others;                           // which may be PETSc's logs
  std::vector<UnreadFile> unread;

 private:
  void search(const fs::path& folder) {
    std::error_code error;
    std::vector<std::string> names = names_in_folder(folder, error);
    if (error) unread.push_back({folder, shown_path(folder) + ": " + error.message()});
    std::ranges::sort(names);
    for (const std::string& name : names) {
      if (!name.starts_with('.') && !name.ends_with(earlier_ending)) take(folder / name);
    }
  }

  void take(const fs::path& path) {
    if (profiles.size() + of_ranks.size() > most_jobs)
      throw std::runtime_error{
          formatted("jobs reads at most {} profiles; give it a part of the folder", most_jobs)};
    std::error_code ignored;
    const std::string ending = path.extension();
    const std::string report = fs::path{path}.replace_extension();
    if (fs::is_directory(fs::symlink_status(path, ignored))) {
      if (!has_snapshots(path)) return search(path);
      of_ranks[ending == snapshot_folder_ending ? report : path.native()].push_back(path);
    } else if (!fs::is_regular_file(path, ignored)) {
      return;
    } else if (report.ends_with(".json") && number_from<Rank>(ending.substr(1))) {
      of_ranks[report].push_back(path);
    } else {
      (ending == ".json" || report.ends_with(".json") ? profiles : others).push_back(path);
    }
  }
};

}  // namespace

ExitStatus jobs(JobsRequest request, const CommonOptions& common) {
  if (std::error_code ignored; !fs::is_directory(request.folder, ignored))
    throw std::runtime_error{shown_path(request.folder) + ": it is not a folder"};
  Spool spool{request.folder};
  if (spool.profiles.empty() && spool.of_ranks.empty()) spool.profiles = std::move(spool.others);

  JobsBuilder builder;
  auto pass_over = [&builder, left = 20](UnreadFile file) mutable {
    if (left-- > 0) warn(file.problem, "; it is passed over");
    builder.pass_over(std::move(file));
  };
  const auto add = [&](const std::string& name, const std::vector<std::string>& paths) {
    try {
      builder.add(name, load_one_of_many(paths, common));
    } catch (const std::runtime_error& problem) {
      pass_over({name, problem.what()});
    }
  };
  std::ranges::for_each(spool.unread, std::ref(pass_over));
  for (const std::string& path : spool.profiles) add(path, {path});
  for (const auto& [name, paths] : spool.of_ranks) add(name, paths);

  const Jobs found = std::move(builder).finish();
  if (found.rows.empty())
    throw std::runtime_error{shown_path(request.folder) + ": it holds no profile that can be read"};
  request.choices.style = style_of_output(common);
  deliver(jobs_report(found, request.choices), common);
  return done;
}

}  // namespace flopwatch::impl::cli
