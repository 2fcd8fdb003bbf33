#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "ports/mpe_calls.hpp"
#include "record/clock.hpp"
#include "record/registry.hpp"
#include "runtime/feature.hpp"
#include "runtime/job/delivery.hpp"
#include "runtime/job/membership.hpp"
#include "runtime/session.hpp"
#include "runtime/shut_down.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl {

// A program that checks its calls must not fail because flopwatch is switched off.
inline Status status_without_a_log() {
  return is_switched_off() ? FLOPWATCH_OK : FLOPWATCH_NOT_RECORDING;
}

// When the process's one log starts, what options it gets, and when it finishes.
// Safe from any thread, under a HostGuard. It is never destroyed, since calls can come at any time.
class Runtime {
 public:
  static Runtime& instance();

  Registry& registry() { return registry_; }
  // The first call starts it. Null after a finish.
  std::shared_ptr<Session> session();
  // The log that begins and ends go to: that one, or else the one after MPI_Finalize.
  std::shared_ptr<Session> session_for_events();
  // To be called after anything that may have changed what the log needs delivered.
  void update_gate();

  Status init(const Words& arguments);
  Status set_options(std::string_view text);
  void use_petsc_options();
  // `views` is asked for only on the ranks that write. With `only`, just that handler is shown.
  Status view(const std::function<Views(Problems&)>& views, bool whole_job,
              const std::shared_ptr<Handler>& only = nullptr);
  // Takes this rank's snapshot, if there is a log.
  Delivery prepare_delivery(const Session* session, bool whole_job,
                            const std::shared_ptr<Handler>& only = nullptr);
  Membership membership();
  // Collective. Does nothing unless the ranks can meet.
  void barrier();
  Status finish();

  // The types that the program has registered, which outlive any one log. Empty if unknown.
  using MakeHandler = std::function<HandlerId()>;
  MakeHandler handler_type(const std::string& name);
  void set_handler_type(const std::string& name, MakeHandler make);

  // See AdapterHost.
  void expect_job(bool (*was_bypassed)());
  bool about_to_start_job();
  void join_job(Launch& job, bool is_late);
  void meet_job() { meet_ranks(RollCall::at_init); }
  void confine_to(Job& part);
  void leave_job();
  void begin_shut_down();

  // What adapters have told of themselves. The first comes before any other thread runs.
  void offer_mpe(const MpeCalls& calls) { mpe_calls_ = calls; }
  const std::optional<MpeCalls>& mpe_calls() const { return mpe_calls_; }
  void offer_pending_receives(ListReceives* list) { list_receives_ = list; }
  void offer_traffic(const TrafficSource& source) { traffic_source_ = &source; }
  // Null until a job is joined.
  const TrafficSource* traffic_source() const { return traffic_source_; }
  // It takes no lock.
  std::vector<PendingReceive> pending_receives() const;
  void note_serving_as_perfstubs_tool() { is_perfstubs_tool_ = true; }
  bool is_perfstubs_tool() const { return is_perfstubs_tool_; }

  // See plain_program.hpp. The second makes the provisional log the real one, if it is to report.
  void start_provisional_log(bool has_mpi);
  bool confirm_provisional_log();
  // Returns whether there was one.
  bool drop_provisional_log();

  // Writes what has not been written, without communicating.
  void on_exit();

 private:
  Runtime();

  // These need the lock.
  Status start_session();
  Status configure(const std::vector<Option>& options, Problems problems);
  std::vector<Option> petsc_options(Problems& problems) const;
  void set_gate() const;
  std::shared_ptr<Session> unlock_and_start_features(std::unique_lock<std::mutex>& lock);

  // Does nothing once the ranks have met, or have found that they cannot.
  void meet_ranks(RollCall occasion);
  Options options_so_far();

  // `is_early` if the rank exits before MPI_Finalize.
  Status end_session(Occasion occasion, bool is_early = false);
  void after_fork_in_child();

  std::mutex mutex_;
  std::mutex roll_call_;
  Registry registry_;
  Clock clock_;
  Membership membership_;
  std::optional<MpeCalls> mpe_calls_;
  std::atomic<ListReceives*> list_receives_{nullptr};
  std::atomic<const TrafficSource*> traffic_source_{nullptr};
  std::atomic<bool> is_perfstubs_tool_{false};
  std::shared_ptr<Session> session_;
  std::shared_ptr<Session> provisional_;
  Membership provisional_member_;
  std::shared_ptr<ShutDown> shut_down_;
  Paths saved_;  // the final profiles of all logs so far
  std::map<std::string, MakeHandler> handler_types_;
  bool started_ = false;
  bool uses_petsc_options_ = false;
  bool has_announced_itself_ = false;
  bool has_tried_at_init_ = false;
};

}  // namespace flopwatch::impl
