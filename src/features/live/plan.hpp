#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/session.hpp"

namespace flopwatch::impl {

// Everything that a helper thread needs. It never asks the runtime or the environment.
struct LivePlan {
  // What is special about snapshots that only stand in for a report, in case the run ends early.
  struct Backup {
    std::filesystem::path report;        // the folder is named after it
    std::filesystem::path first_folder;  // the program was in, for a report with no file
    std::vector<std::filesystem::path> spare_folders;
    bool is_periodic = false;
    bool has_company = false;  // other ranks keep theirs in the same folder
    std::string suffix;        // for the reports that this rank writes by itself
    std::string rank_suffix;   // and for its features' files

    bool operator==(const Backup&) const = default;
  };

  std::shared_ptr<const Session> session;
  std::filesystem::path folder;
  std::optional<double> interval;  // as the user chose it
  Rank rank = 0;
  Origin origin;
  Run process;  // as describe_process leaves it, with the job's size and whether MPI is counted
  std::optional<Backup> backup;

  // Seconds after the log's start, and between snapshots. Infinite if there is no schedule.
  double first_snapshot() const;
  double interval_after(double seconds) const;

  bool operator==(const LivePlan&) const = default;
};

// With no folder yet. The start is that of `earlier`, if there is one.
LivePlan plan_for(const std::shared_ptr<const Session>& session, const Membership& member,
                  const LivePlan* earlier = nullptr);

// One word, so that a signal handler can set it at once.
struct alignas(8) LastWords {
  Ending ending = Ending::none;
  std::uint8_t signal = 0;
  bool is_final = false;  // the process is sure to end, without writing its reports
  std::int32_t code = 0;  // of MPI_Abort
};

Profile take_snapshot(const LivePlan& plan, const LastWords& words);
// Where the threads of a snapshot that was just taken are, and how the rank has ended.
RankState state_of(const Profile& snapshot, const LivePlan& plan, const LastWords& words);

}  // namespace flopwatch::impl
