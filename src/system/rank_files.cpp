#include "system/rank_files.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "profile/formatted.hpp"
#include "profile/numbers.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::string_view rank_infix = ".rank";

}  // namespace

bool is_a_default_name(std::string_view name) {
  return fnmatch("flopwatch-[0-9]*-[0-9]*.json", std::string{name}.c_str(), 0) == 0;
}

std::filesystem::path rank_file(const std::filesystem::path& folder, const JobAndRank& whose,
                                std::string_view ending) {
  return folder / formatted("{}{}{}{}", whose.job, rank_infix, whose.rank, ending);
}

std::string unused_job_name(const std::filesystem::path& folder, const JobAndRank& whose,
                            std::string_view ending) {
  JobAndRank tried = whose;
  for (int number = 2; file_version(rank_file(folder, tried, ending).c_str()) != 0; ++number)
    tried.job = whose.job + '-' + std::to_string(number);
  return tried.job;
}

std::optional<Rank> rank_at_end_of(const std::filesystem::path& file) {
  const std::string ending = file.extension();
  const auto rank = ending.empty() ? std::nullopt : number_from<Rank>(ending.substr(1));
  return rank >= 0 ? rank : std::nullopt;
}

std::optional<JobAndRank> job_and_rank_in(const std::filesystem::path& file,
                                          std::string_view ending) {
  const std::string name = file.stem();
  const std::size_t infix = name.rfind(rank_infix);
  if (file.extension() != ending || infix == std::string::npos) return std::nullopt;
  const auto rank = number_from<Rank>(std::string_view{name}.substr(infix + rank_infix.size()));
  if (!rank || *rank < 0) return std::nullopt;
  return JobAndRank{name.substr(0, infix), *rank};
}

std::map<std::string, FilesByRank> rank_files_by_job(const std::filesystem::path& folder,
                                                     std::string_view ending,
                                                     std::error_code& error) {
  std::map<std::string, FilesByRank> jobs;
  for (const std::string& name : names_in_folder(folder, error)) {
    const std::filesystem::path file = folder / name;
    const auto whose = job_and_rank_in(file, ending);
    if (std::error_code ignored; whose && std::filesystem::is_regular_file(file, ignored))
      jobs[whose->job][whose->rank] = file;
  }
  return jobs;
}

std::string choice_among_jobs(const std::vector<std::string>& jobs, std::size_t chosen) {
  constexpr std::size_t most_listed = 5;
  std::vector<std::string> listed;
  for (std::size_t i = jobs.size() - std::min(jobs.size(), most_listed); i < jobs.size(); ++i)
    listed.push_back(formatted("{} is {}", i + 1, jobs[i]));
  return formatted("it holds {} jobs, and this is number {}; for --log N, {}", jobs.size(),
                   chosen + 1, fmt::join(listed, ", "));
}

}  // namespace flopwatch::impl
