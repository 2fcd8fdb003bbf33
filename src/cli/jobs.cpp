#include "reports/jobs.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "profile/flag.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "readers/rank_file_search.hpp"
#include "system/earlier_run.hpp"
#include "system/files.hpp"
#include "system/rank_files.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;

// The files below a folder, by their kind. Links to folders are not followed.
class Spool {
 public:
  explicit Spool(const fs::path& folder) { search(folder); }

  std::vector<std::string> runs;      // profiles, and the folders of -log_live
  std::vector<std::string> of_ranks;  // their files, and folders of snapshots
  std::vector<std::string> others;    // which may be PETSc's logs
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
    std::error_code ignored;
    const std::string ending = path.extension();
    if (fs::is_directory(fs::symlink_status(path, ignored))) {
      if (!has_snapshots(path)) return search(path);
      (ending == snapshot_folder_ending ? of_ranks : runs).push_back(path);
    } else if (!fs::is_regular_file(path, ignored)) {
      return;
    } else if (const std::string name = lower_case(path.filename().native());
               name.ends_with(".json") || name.ends_with(".json.gz")) {
      runs.push_back(path);
    } else if (!job_named_in(path)) {
      (path.stem().extension() == ".json" && rank_at_end_of(path) ? runs : others).push_back(path);
    } else {
      (rank_at_end_of(path) ? of_ranks : runs).push_back(path);
    }
    if (runs.size() > most_jobs)
      throw std::runtime_error{
          formatted("jobs reads at most {} profiles; give it a part of the folder", most_jobs)};
  }
};

// What `view` takes for the job that these files are of.
std::string path_of(const FilesByRank& files) {
  const fs::path& first = files.begin()->second;
  return first.extension() == snapshot_ending ? first.parent_path()
                                              : fs::path{first}.replace_extension();
}

}  // namespace

ExitStatus jobs(JobsRequest request, const CommonOptions& common) {
  if (std::error_code ignored; !fs::is_directory(request.folder, ignored))
    throw std::runtime_error{shown_path(request.folder) + ": it is not a folder"};
  Spool spool{request.folder};
  if (spool.runs.empty() && spool.of_ranks.empty()) spool.runs = std::move(spool.others);

  JobsBuilder builder;
  auto pass_over = [&builder, left = 20](UnreadFile file) mutable {
    if (left-- > 0) warn(file.problem, "; it is passed over");
    builder.pass_over(std::move(file));
  };
  const auto add = [&](const std::string& name, auto load) {
    try {
      builder.add(name, load());
    } catch (const std::runtime_error& problem) {
      pass_over({name, problem.what()});
    }
  };
  std::ranges::for_each(spool.unread, std::ref(pass_over));
  for (const std::string& path : spool.runs)
    add(path, [&] { return load_one_of_many(path, common); });
  for (const FilesByRank& files : jobs_among(spool.of_ranks))
    add(path_of(files), [&] { return load_ranks(path_of(files), files, common); });

  const Jobs found = std::move(builder).finish();
  if (found.rows.empty())
    throw std::runtime_error{shown_path(request.folder) + ": it holds no profile that can be read"};
  request.choices.style = style_of_output(common);
  deliver(jobs_report(found, request.choices), common);
  return done;
}

}  // namespace flopwatch::impl::cli
