#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "runtime/live/file.hpp"
#include "runtime/log.hpp"

namespace flopwatch::impl {

// Everything that the helper thread needs. It never asks the runtime or the environment.
struct LivePlan {
  std::shared_ptr<const Log> log;
  std::filesystem::path folder;
  double interval = 0;
  Rank rank = 0;
  Origin origin;
  Run process;  // as describe_process leaves it, with the job's size and whether MPI is counted

  bool operator==(const LivePlan&) const = default;
};

// One word, so that a signal handler can set it at once.
struct alignas(8) LastWords {
  Ending ending = Ending::none;
  std::uint8_t signal = 0;
  std::int32_t abort_code = 0;
};

// Takes snapshots and writes them, on one thread.
class LiveWriter {
 public:
  // Returns why it failed, if that is worth a warning.
  std::string write(const LivePlan& plan, const LastWords& words);

 private:
  Profile snapshot(const LivePlan& plan, const LastWords& words);

  std::optional<LiveFile> file_;
  std::string planned_job_;  // the file may have had to take another
  Activity so_far_;
};

}  // namespace flopwatch::impl
