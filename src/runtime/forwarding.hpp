#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/job/membership.hpp"
#include "runtime/log.hpp"
#include "tools/mpe.hpp"

namespace flopwatch::impl {

// Starts and stops the handlers that pass events on to other profilers. Safe from any thread.
// It runs their code, which may call flopwatch or wait for other ranks, so callers hold no lock.
class Forwarding {
 public:
  static bool is_type(std::string_view type);

  // The options that a profiler's own environment implies. All others override them.
  static std::vector<Option> implied_options();
  static bool is_implied(const Option& option);

  // Acts on those of the log's options that have changed since the last time.
  void follow_options(Log& log, const Membership& member);

  // These give FLOPWATCH_UNAVAILABLE or null, after a warning, if the tool cannot be used.
  // For "mpe" they are collective.
  Status start(const std::string& type, Log& log, const Membership& member);
  std::shared_ptr<Handler> make(const std::string& type, Log& log, const Membership& member);

  // Collective. With no name, it takes that of -log_mpe or else the program's.
  Status finish_mpe(const char* name, const Membership& member);
  // The same at the end of the job, if it is still to be done.
  void leave_job(const Membership& member);

  // Before any other thread runs.
  void offer(const MpeCalls& calls) { mpe_.emplace(calls); }

  // flopwatch's own PerfStubs tool has been initialised. It needs to be told nothing.
  void note_own_tool() { own_tool_is_loaded_ = true; }

 private:
  std::unique_ptr<Tool> open(const std::string& type, const Log& log, const Membership& member);
  MpeLog& usable_mpe(const Membership& member);

  std::optional<MpeLog> mpe_;
  std::mutex mutex_;
  std::string mpe_name_;
  std::atomic<bool> own_tool_is_loaded_{false};
};

}  // namespace flopwatch::impl
