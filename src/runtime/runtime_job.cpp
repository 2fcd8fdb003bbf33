// How the runtime joins a job, and finds out whether its ranks can report together.
#include <utility>

#include "ports/gate.hpp"
#include "runtime/before_start.hpp"
#include "runtime/boundary.hpp"
#include "runtime/report_output.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/runtime.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

void Runtime::expect_job(bool (*was_bypassed)()) {
  const std::lock_guard lock{mutex_};
  membership_.expect(was_bypassed);
  if (!started_) prepare_for_failure_before_start();
}

// It must not start the log, whose time is to leave out MPI's start.
Options Runtime::options_so_far() {
  const std::lock_guard lock{mutex_};
  return session_ ? session_->options() : options_in_environment();
}

// Several children that each start a job without a launcher must not share a file.
bool Runtime::about_to_start_job() {
  std::unique_lock lock{mutex_};
  if (membership_.become_rank(session_ || (!run_mode::is_on() && !place_from_launcher())) &&
      !session_) {
    run_mode::inherit();
    started_ = false;
    gate::set(gate::calls | gate::work | gate::unknown);
  }
  lock.unlock();
  drop_provisional_log();
  set_standard_error_private(false);
  for (Feature* feature : features()) feature->before_joining_job();
  return has_announced_itself_ = !keeps_to_itself([this] { return options_so_far(); });
}

void Runtime::join_job(Launch& job, bool is_late) {
  std::unique_lock lock{mutex_};
  membership_.take_place_in(job);
  if (!started_) guarded([this] { start_session(); });
  if (!is_late) {
    lock.unlock();
    return meet_ranks(RollCall::at_start);
  }
  if (!session_) return;
  configure({}, {});
  unlock_and_start_features(lock);
}

void Runtime::meet_ranks(RollCall occasion) {
  const std::lock_guard one_at_a_time{roll_call_};
  std::unique_lock lock{mutex_};
  Launch* const job = membership_.unmet_job();
  if (job == nullptr || !job->is_open_to_this_thread() ||
      (occasion == RollCall::at_init && std::exchange(has_tried_at_init_, true)))
    return;
  const bool is_recording = (gate::get() & gate::asked_for) != 0;
  lock.unlock();

  const auto own_options = [this] { return options_so_far(); };
  const bool is_willing =
      occasion == RollCall::at_start ? has_announced_itself_ : !keeps_to_itself(own_options);
  // A rank that only imports flopwatch, and has nothing to report, is not held up.
  const double seconds = is_recording || occasion == RollCall::at_init ? 5 : 0;
  Attendance attendance{Attendance::only_some};
  is_willing ? void(attendance = job->call_roll(occasion, seconds)) : job->decline();
  if (is_willing && occasion == RollCall::at_init && attendance.kind == Attendance::only_some)
    return;  // the others may only be slow

  // With no way to know, only options that all ranks are likely to have can make them meet now.
  const bool may_all_come =
      attendance.kind == Attendance::in_doubt &&
      (occasion != RollCall::at_report || !environment_variable("FLOPWATCH_OPTIONS").empty());
  std::optional<RootConfig> config;
  if (attendance.kind == Attendance::all || may_all_come)
    config = share_root_config(*job, attendance.kind == Attendance::all, own_options);
  for (std::size_t i = 0; config && i < features().size(); ++i) {
    if (config->communicating_features[i]) guarded([&] { features()[i]->join_job(*job, clock_); });
  }

  lock.lock();
  if (config) {
    membership_.connect(std::move(*config));
  } else if (is_willing) {
    membership_.part_from_mixed_job(attendance.is_first);
  } else {
    membership_.part();
  }
  if (!session_) return;
  if (config && job->rank() != 0)
    session_->forget_options_that_communicate(membership_.from_root());
  if (membership_.is_mixed()) session_->stop_synchronising();
  if (membership_.speaks_of_mixed_job()) set_reports_of_whole_jobs_aside(session_->views());
  configure(membership_.from_root().options, {});
  session_->set_speculating(false);
  unlock_and_start_features(lock);
}

void Runtime::confine_to(Job& part) {
  if (keeps_to_itself([this] { return options_so_far(); })) return;
  part.connect();
  const std::lock_guard lock{mutex_};
  membership_.confine_to(&part);
}

std::vector<PendingReceive> Runtime::pending_receives() const {
  std::array<Envelope, 8> first_ones;
  ListReceives* const list = list_receives_;
  std::vector<PendingReceive> receives;
  for (const Envelope& each : std::span{first_ones}.first(list != nullptr ? list(first_ones) : 0))
    receives.push_back({each.peer(), each.tag(), each.in_world()});
  return receives;
}

void Runtime::barrier() {
  std::unique_lock lock{mutex_};
  Job* const job = membership_.reporting_job();
  lock.unlock();
  if (job != nullptr && job->is_open_to_this_thread()) job->barrier();
}

}  // namespace flopwatch::impl
