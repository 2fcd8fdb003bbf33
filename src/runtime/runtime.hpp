#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/clock.hpp"
#include "record/registry.hpp"
#include "runtime/adapter.hpp"
#include "runtime/exchange.hpp"
#include "runtime/log.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl {

// The process's one log: when it starts and finishes, and its place in a job.
// Safe from any thread, under a HostGuard. It is never destroyed, since calls can come at any time.
class Runtime {
 public:
  static Runtime& instance();

  Registry& registry() { return registry_; }
  // The first call starts it. Null after a finish.
  std::shared_ptr<Log> log();
  bool log_has_started();

  Status init(const Words& arguments);
  Status set_options(std::string_view text);
  Status start_summary();
  Status view(std::string_view spec, bool whole_job);
  Status finish() { return end_log(Occasion::finish); }

  // See AdapterHost.
  void expect_job(bool (*was_bypassed)());
  void join_job(Job& job);
  void leave_job();

  // Writes what has not been written, without communicating.
  void on_exit();

 private:
  // What is needed to write reports, so that no lock is held while waiting for other ranks.
  struct Delivery {
    Profile profile;
    Job* job = nullptr;  // set if the ranks are to meet
    std::string own_suffix;
    bool per_rank = false;
  };

  Runtime();

  // These need the lock.
  Log* running_log();
  Status start_log();
  Status configure(const std::vector<Option>& options, Problems problems);
  void update_gate();
  Delivery prepare_delivery(const Log* log) const;
  bool is_part_of_one_report(const Log& log) const;
  std::string own_suffix(bool per_rank) const;
  Rank rank() const { return place_ ? place_->rank : 0; }

  Status end_log(Occasion occasion);
  static Status deliver(const Delivery& delivery, const Views& views, Occasion occasion);
  void after_fork_in_child();

  std::mutex mutex_;
  Registry registry_;
  Clock clock_;
  std::shared_ptr<Log> log_;
  bool started_ = false;

  std::optional<Place> place_;
  bool (*job_was_bypassed_)() = nullptr;  // set while a job is expected
  bool joined_ = false;
  Job* job_ = nullptr;  // set while it is connected
  bool forked_ = false;
  std::vector<Option> root_options_;
  std::vector<Option> root_arguments_;  // in force once this rank, too, takes its command line
};

}  // namespace flopwatch::impl
