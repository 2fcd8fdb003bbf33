// Many jobs of any programs, by the core hours that their findings could save.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

inline constexpr std::size_t most_jobs = 200'000;

// Its words are raw, but for `status` and `finding`.
struct JobRow {
  std::string path;
  std::string job;  // the scheduler's
  std::string user;
  std::string started;
  std::string program;
  std::string status;  // "finished", or the id of its Gap
  std::int32_t ranks;
  double cores;  // ranks times busy threads, or the CPUs that they may use if those are fewer
  double seconds;
  double core_hours;
  double efficiency;       // with the threads' where that is known; may be unknown
  double at_stake;         // core hours, of all its findings
  std::string_view cause;  // the first finding's id and sentence; empty if there is none
  std::string finding;
};

// Of a program or a cause.
struct JobTotal {
  std::string name;
  std::size_t jobs = 0;
  double core_hours = 0;
  double at_stake = 0;
};

struct UnreadFile {
  std::string path;
  std::string problem;  // a printable message, which names the path
};

// The lists fall by the core hours at stake.
struct Jobs {
  JobTotal all;
  std::vector<JobRow> rows;
  std::vector<JobTotal> by_program;
  std::vector<JobTotal> by_cause;  // of all findings, so a job may count under several
  std::vector<UnreadFile> unread;
};

// Keeps only a row of each profile.
class JobsBuilder {
 public:
  // A job that has come before, as in a copy or in its own snapshots, does not count again.
  void add(const std::string& path, const Profile& profile);
  void pass_over(UnreadFile file) { jobs_.unread.push_back(std::move(file)); }
  Jobs finish() &&;

 private:
  Jobs jobs_;
  std::map<std::string, JobTotal> programs_;
  std::map<std::string, JobTotal> causes_;
  std::unordered_set<std::string> seen_;
};

}  // namespace flopwatch::impl
