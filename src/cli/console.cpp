#include "cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "analysis/setup.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "cli/progress_bar.hpp"
#include "cli/source_lines.hpp"
#include "profile/printable.hpp"
#include "readers/live_folder.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "system/files.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

// Calls `read`, and puts the input's name before its warnings and errors.
template <class Read>
auto reading(const std::string& path, ReadOptions options, Read read) {
  ProgressBar bar{shown_path(path)};
  options.warn = [&, left = 20](const ReadError& warning) mutable {
    bar.erase();
    if (left >= 0)
      warn(left-- > 0 ? located(path, warning)
                      : shown_path(path) + ": further warnings are left out");
  };
  try {
    return read(options, [&](std::uint64_t bytes, std::uint64_t size) { bar.show(bytes, size); });
  } catch (const ReadError& error) {
    throw std::runtime_error{located(path, error)};
  } catch (const std::bad_alloc&) {
    throw std::runtime_error{shown_path(path) + ": there is not enough memory to read it"};
  }
}

bool goes_to_a_file(const CommonOptions& common) {
  return !common.output.empty() && common.output != "-";
}

void refuse_if_output(const std::string& path, const CommonOptions& common) {
  if (std::error_code none;
      goes_to_a_file(common) && std::filesystem::equivalent(path, common.output, none))
    throw std::invalid_argument{shown_path(path) + ": it is the output too, and would be lost"};
}

}  // namespace

Profile load(const std::vector<std::string>& paths, const CommonOptions& common) {
  for (const std::string& path : paths) refuse_if_output(path, common);
  return reading(paths.size() == 1 ? paths.front() : "the inputs", common.reading,
                 [&](const ReadOptions& options, const Progress& progress) {
                   Profile profile = read_paths(paths, options, progress);
                   add_source_lines(profile);
                   return profile;
                 });
}

Profile load_one_of_many(const std::string& path, const CommonOptions& common) {
  refuse_if_output(path, common);
  return reading(path, common.reading, [&](const ReadOptions& options, const Progress& progress) {
    std::error_code none;
    return (std::filesystem::is_regular_file(path, none) ? read_file : read_path)(path, options,
                                                                                  progress);
  });
}

Profile load_ranks(const std::string& name, const FilesByRank& files, const CommonOptions& common) {
  return reading(name, common.reading, [&](const ReadOptions& options, const Progress& progress) {
    return read_ranks(files, options, progress);
  });
}

std::vector<RankState> load_states(const std::string& folder, std::size_t job) {
  return reading(folder, {.log = job},
                 [&](const ReadOptions& options, const Progress& /*progress*/) {
                   std::vector<RankState> states = read_live_states(folder, options);
                   add_source_lines(states);
                   return states;
                 });
}

void warn_if_unfinished(const std::string& path, const Profile& profile) {
  if (const std::string failure = failure_of(profile.run); !failure.empty())
    warn(shown_path(path) + ": " + failure);
  if (!is_unfinished(profile)) return;
  constexpr std::size_t most_groups = 6;
  const Situation situation = situation_of(profile.states);
  warn(shown_path(path) + ": " + headline(situation));
  for (const std::string& sentence : sentences(situation, most_groups)) warn("  ", sentence);
}

std::vector<Profile> load_all(const std::vector<std::string>& paths, const CommonOptions& common) {
  if (std::count(paths.begin(), paths.end(), "-") > 1)
    throw std::runtime_error{"standard input can be read only once"};
  std::vector<Profile> profiles(paths.size());
  std::transform(paths.begin(), paths.end(), profiles.begin(), [&](const std::string& path) {
    Profile profile = load({path}, common);
    warn_if_unfinished(path, profile);
    return profile;
  });
  return profiles;
}

// A reader such as `head` may stop early, which is no error.
void deliver(std::string_view report, const CommonOptions& common) {
  const bool to_file = goes_to_a_file(common);
  if (to_file && format_name_of_file(common.output) == "gzip")
    throw std::runtime_error{"reports are not compressed: leave out .gz, or use '| gzip'"};
  const std::error_code error = to_file ? write_file(common.output, report, WriteMode::replace)
                                        : write_all(STDOUT_FILENO, report);
  if (error && error != std::errc::broken_pipe)
    throw std::runtime_error{"cannot write to " +
                             (to_file ? quote(common.output) : "standard output") + ": " +
                             error.message()};
}

void add_warning_of_disturbance(std::vector<std::string>& warnings,
                                const std::vector<Profile>& runs,
                                const std::vector<std::string>& paths) {
  std::vector<std::string> disturbed;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (const std::optional<double> share = disturbance_of(runs[i]))
      disturbed.push_back(formatted("{} for {} of its time", quote(paths[i]), say::share(*share)));
  }
  if (!disturbed.empty())
    warnings.push_back(
        "Some runs were disturbed, and waited for a core: " + say::some_of(disturbed) + '.');
}

Style style_of_output(const CommonOptions& common) {
  return goes_to_a_file(common) ? Style{} : style_of(STDOUT_FILENO);
}

}  // namespace flopwatch::impl::cli
