#pragma once

#include <optional>
#include <string>

#include "features/live/file.hpp"
#include "features/live/plan.hpp"

namespace flopwatch::impl {

// Writes a rank's snapshots, on one thread.
class LiveWriter {
 public:
  // Returns why it failed, if that is worth a warning.
  std::string write(const LivePlan& plan, const Profile& snapshot, RankState state);
  // Takes back the snapshot, and the folder if that was its last.
  void remove();

  // Where the last snapshot was to go.
  const std::optional<LiveFile>& file() const { return file_; }

 private:
  std::error_code write_to_file(const LivePlan& plan, const Profile& snapshot, RankState state);

  std::optional<LiveFile> file_;
  // The file may have had to take others.
  std::string planned_job_;
  std::filesystem::path planned_folder_;
  bool has_made_folder_ = false;
  Activity so_far_;
};

}  // namespace flopwatch::impl
