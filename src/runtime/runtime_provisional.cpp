// The runtime's log for a plain program. It leaves the gate as it is, so the first call that
// records starts a real log as it would without this one.
#include <utility>

#include "runtime/boundary.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/runtime.hpp"

namespace flopwatch::impl {

void Runtime::start_provisional_log(bool has_mpi) {
  std::unique_lock lock{mutex_};
  if (started_ || !run_mode::is_free_to_claim() || !plain_program::may_be_a_computation()) return;
  Membership member;
  member.ask_launcher();
  if (has_mpi && member.size() != 1) return;
  member.choose_name();
  plain_program::note_start(has_mpi);
  exit_status::watch();

  const auto session = std::make_shared<Session>(registry_, clock_);
  session->make_provisional();
  Problems for_a_real_log_to_tell;
  session->take_options(run_mode::prepare_for_plain_program(*session, member), member,
                        for_a_real_log_to_tell, for_a_real_log_to_tell);
  session->logger().main_thread().updated();
  provisional_ = session;
  provisional_member_ = member;
  lock.unlock();
  for (Feature* feature : features()) feature->start(session, member);
}

void Runtime::drop_provisional_log() {
  std::unique_lock lock{mutex_};
  const Views none;
  const SessionEnd end{std::exchange(provisional_, nullptr), provisional_member_, none, false};
  lock.unlock();
  if (!end.session) return;
  end.session->logger().close();
  for (const auto hook : {&Feature::stop, &Feature::after_reports}) {
    for (Feature* feature : features()) guarded([&] { (feature->*hook)(end); });
  }
}

bool Runtime::confirm_provisional_log() {
  std::unique_lock lock{mutex_};
  if (!provisional_ || started_) return false;
  if (provisional_->is_to_stay_silent(true) || !run_mode::claim()) {
    lock.unlock();
    drop_provisional_log();
    return false;
  }
  plain_program::take_name();
  provisional_->confirm();
  session_ = std::exchange(provisional_, nullptr);
  membership_ = provisional_member_;
  return started_ = true;
}

}  // namespace flopwatch::impl
