#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "profile/formatted.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

// Its saved profiles, or else its logs. One with a job's snapshots or ranks' files is one run.
std::vector<std::string> runs_in(const std::string& input) {
  std::vector<std::string> files;
  std::error_code not_a_folder;
  for (const auto& entry : std::filesystem::directory_iterator{input, not_a_folder}) {
    if (entry.is_regular_file() && !entry.path().filename().native().starts_with('.'))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  const auto is_profile = [](std::string_view path) {
    return path.ends_with(".json") || path.ends_with(".json.gz");
  };
  const auto is_of_a_rank = [](std::string_view path) { return path.ends_with(".json.0"); };
  if (std::ranges::any_of(files, is_profile)) std::erase_if(files, std::not_fn(is_profile));
  if (files.empty() || has_snapshots(input) || std::ranges::any_of(files, is_of_a_rank))
    return {input};
  return files;
}

}  // namespace

ExitStatus history(HistoryRequest request, const CommonOptions& common) {
  std::vector<std::string> paths;
  std::set<std::filesystem::path> seen;
  for (const std::string& input : request.inputs) {
    std::ranges::copy_if(runs_in(input), std::back_inserter(paths),
                         [&](const std::filesystem::path& path) {
                           return seen.insert(path.lexically_normal()).second;
                         });
  }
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
