#include "features/timeline/command/folder.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl::timeline {
namespace {

struct FoundJob {
  std::string name;
  FilesByRank files;
  Identity identity;
};

Identity identity_in(const FilesByRank& files) {
  for (const auto& [rank, path] : files) {
    try {
      return RankFile{path, first_line.size() + 1}.identity;
    } catch (const Damage&) {  // told of when the job is read
    }
  }
  return {};
}

}  // namespace

FilesByRank files_of_job(const std::filesystem::path& path, std::size_t number, const Warn& warn) {
  std::error_code error;
  if (std::filesystem::is_regular_file(path, error))
    return {{job_and_rank_in(path, timeline_ending).value_or(JobAndRank{}).rank, path}};
  std::vector<FoundJob> jobs;
  for (auto& [name, files] : rank_files_by_job(path, timeline_ending, error))
    jobs.push_back({name, files, identity_in(files)});
  if (error) throw std::runtime_error{error.message()};
  if (jobs.empty()) throw std::runtime_error{"it holds no files of -log_timeline"};
  if (number > jobs.size())
    throw std::runtime_error{formatted("there is no job {}; it holds {}", number, jobs.size())};

  std::stable_sort(jobs.begin(), jobs.end(), [](const FoundJob& a, const FoundJob& b) {
    return a.identity.start.nanoseconds_since_1970 < b.identity.start.nanoseconds_since_1970;
  });
  if (number == 0 && jobs.size() > 1) {
    std::vector<std::string> names;
    names.reserve(jobs.size());
    for (const FoundJob& job : jobs)
      names.push_back(formatted("{} ({})", printable(job.identity.program), printable(job.name)));
    warn(choice_among_jobs(names, jobs.size() - 1));
  }
  return jobs[number > 0 ? number - 1 : jobs.size() - 1].files;
}

}  // namespace flopwatch::impl::timeline
