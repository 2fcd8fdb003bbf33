#include "readers/live_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <utility>

#include "profile/formatted.hpp"
#include "profile/json_text.hpp"
#include "profile/printable.hpp"
#include "readers/json_states.hpp"
#include "readers/rank_merge.hpp"
#include "readers/words.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

struct LiveJob {
  std::string name;
  FilesByRank files;
  RankState first{};  // of the lowest rank that can be read
};

// Anything but a file as this version writes it is read whole.
std::vector<RankState> states_at_start_of(const fs::path& file) {
  std::ifstream stream{file};
  std::string head;
  std::string line;
  for (int lines = 0; lines < 4 && std::getline(stream, line); ++lines) head += line;
  simdjson::dom::parser parser;
  simdjson::dom::element document;
  std::int64_t version = 0;
  const bool is_usual =
      head.ends_with("}],") &&
      parser.parse(head.replace(head.size() - 1, 1, "}")).get(document) == simdjson::SUCCESS &&
      document["version"].get(version) == simdjson::SUCCESS && version == json_format_version;
  return is_usual ? states_in(JsonValue{document}) : read_whole_file(file).states;
}

void require_state_of(std::vector<RankState>& states, const LiveJob& job, Rank rank) {
  if (states.size() != 1 || states.front().rank != rank || states.front().origin.job != job.name)
    throw ReadError{"it is not the snapshot that its name says"};
  look_at_now(states.front());
}

RankState first_state_of(const LiveJob& job) {
  for (const auto& [rank, file] : job.files) {
    try {
      std::vector<RankState> states = states_at_start_of(file);
      require_state_of(states, job, rank);
      return states.front();
    } catch (const ReadError&) {  // told of when the job is read
    }
  }
  return {};
}

std::vector<std::string> names_of_jobs(const std::vector<LiveJob>& jobs) {
  std::vector<std::string> names;
  names.reserve(jobs.size());
  for (const LiveJob& job : jobs)
    names.push_back(formatted("{} ({})", printable(job.first.origin.program), printable(job.name)));
  return names;
}

LiveJob chosen_job(const fs::path& folder, const ReadOptions& options) {
  std::vector<LiveJob> jobs;
  std::error_code error;
  for (auto& [name, files] : rank_files_by_job(folder, snapshot_ending, error)) {
    jobs.push_back({name, std::move(files)});
    jobs.back().first = first_state_of(jobs.back());
  }
  if (error) throw ReadError{error.message()};
  if (jobs.empty() && !rank_files_by_job(folder, timeline_ending, error).empty())
    throw ReadError{"it holds a timeline, which 'flopwatch timeline' converts"};
  if (jobs.empty()) throw ReadError{"it is a folder, and holds no snapshots or ranks' profiles"};
  std::stable_sort(jobs.begin(), jobs.end(), [](const LiveJob& a, const LiveJob& b) {
    return known_or(a.first.origin.started, 0) < known_or(b.first.origin.started, 0);
  });

  // A later one that has already finished may be a helper that the running one started.
  std::size_t usual = jobs.size() - 1;
  for (std::size_t i = 0; i < jobs.size() && jobs.back().first.ending == Ending::finished; ++i) {
    if (jobs[i].first.seems_to_run()) usual = i;
  }
  return std::move(jobs[choose_job(names_of_jobs(jobs), usual, options)]);
}

}  // namespace

Profile read_live_folder(const fs::path& folder, const ReadOptions& options,
                         const Progress& progress) {
  const LiveJob job = chosen_job(folder, options);
  return merge_rank_files(job.files, options, progress, [&](Rank rank, Profile& profile) {
    require_state_of(profile.states, job, rank);
  });
}

std::vector<RankState> read_live_states(const fs::path& folder, const ReadOptions& options) {
  const LiveJob job = chosen_job(folder, options);
  std::vector<RankState> all;
  for_each_rank_file(job.files, options, [&](Rank rank, const fs::path& file) {
    std::vector<RankState> states = states_at_start_of(file);
    require_state_of(states, job, rank);
    all.push_back(std::move(states.front()));
  });
  return all;
}

}  // namespace flopwatch::impl
