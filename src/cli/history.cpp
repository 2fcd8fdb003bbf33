#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "profile/formatted.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

// A folder stands for its saved profiles. One without any may hold one job's snapshots.
std::vector<std::string> with_folders_opened(const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::vector<std::string> inside;
    std::error_code not_a_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator{input, not_a_folder}) {
      const std::string name = entry.path().filename();
      if ((name.ends_with(".json") || name.ends_with(".json.gz")) && !name.starts_with('.'))
        inside.push_back(entry.path());
    }
    if (inside.empty() || has_snapshots(input)) inside = {input};
    std::ranges::sort(inside);
    paths.insert(paths.end(), inside.begin(), inside.end());
  }
  return paths;
}

}  // namespace

ExitStatus history(HistoryRequest request, const CommonOptions& common) {
  const std::vector<std::string> paths = with_folders_opened(request.inputs);
  if (paths.size() > most_runs_of_a_history)
    throw std::runtime_error{
        formatted("a history has at most {} runs, not {}", most_runs_of_a_history, paths.size())};
  HistoryBuilder builder{request.figures};
  for (const std::string& path : paths) {
    try {
      std::vector<Profile> run;
      run.push_back(load_one_of_many(path, common));
      if (request.warm_up) reduce_to_one_step(run, {path}, *request.warm_up);
      builder.add(path, run.front());
    } catch (const std::runtime_error& problem) {
      if (!common.reading.keep_going) throw;
      warn(problem.what(), "; it is left out");
    }
  }
  request.choices.style = style_of_output(common);
  deliver(history_report(std::move(builder).finish(), request.choices), common);
  return done;
}

}  // namespace flopwatch::impl::cli
