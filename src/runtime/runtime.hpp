#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "record/clock.hpp"
#include "record/registry.hpp"
#include "runtime/delivery.hpp"
#include "runtime/log.hpp"
#include "runtime/membership.hpp"

namespace flopwatch::impl {

// When the process's one log starts, what options it gets, and when it finishes.
// Safe from any thread, under a HostGuard. It is never destroyed, since calls can come at any time.
class Runtime {
 public:
  static Runtime& instance();

  Registry& registry() { return registry_; }
  // The first call starts it. Null after a finish.
  std::shared_ptr<Log> log();
  // To be called after anything that may have changed what the log needs delivered.
  void update_gate();

  Status init(const Words& arguments);
  Status set_options(std::string_view text);
  Status view(std::string_view spec, bool whole_job);
  Status finish() { return end_log(Occasion::finish); }

  // See AdapterHost.
  void expect_job(bool (*was_bypassed)());
  void join_job(Job& job);
  void leave_job();

  // Writes what has not been written, without communicating.
  void on_exit();

 private:
  Runtime();

  // These need the lock.
  Status start_log();
  Status configure(const std::vector<Option>& options, Problems problems);
  void set_gate() const;

  Delivery prepare_delivery(const Log* log, bool whole_job);
  Status end_log(Occasion occasion, bool files_only = false);
  void after_fork_in_child();

  std::mutex mutex_;
  Registry registry_;
  Clock clock_;
  Membership membership_;
  std::shared_ptr<Log> log_;
  bool started_ = false;
};

}  // namespace flopwatch::impl
