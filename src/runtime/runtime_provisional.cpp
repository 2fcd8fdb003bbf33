// The runtime's log for a plain program. It leaves the gate as it is, so the first call that
// records starts a real log as it would without this one.
#include <poll.h>

#include <cerrno>
#include <utility>

#include "runtime/boundary.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/runtime.hpp"
#include "system/diversion.hpp"
#include "system/run_variables.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

// Only a process with one thread may enter some namespaces, so the helper threads have to go. One
// that has returned still counts for a moment.
template <class... Arguments>
struct NamespaceCall {
  static inline int (*real)(Arguments...) = nullptr;

  static int call(Arguments... arguments) {
    int result = real(arguments...);
    const auto is_refused = [&] { return result != 0 && (errno == EINVAL || errno == EUSERS); };
    if (!is_refused() || !guarded(false, [] { return Runtime::instance().drop_provisional_log(); }))
      return result;
    for (int tries = 0; is_refused() && tries < 1000; ++tries) {
      poll(nullptr, 0, 1);
      result = real(arguments...);
    }
    return result;
  }
};

void make_way_for_namespaces() {
  Diversion diversion;
  NamespaceCall<int>::real = diversion.add("unshare", NamespaceCall<int>::call);
  NamespaceCall<int, int>::real = diversion.add("setns", NamespaceCall<int, int>::call);
  diversion.apply();
}

}  // namespace

void Runtime::start_provisional_log(bool has_mpi) {
  std::unique_lock lock{mutex_};
  if (started_ || !run_mode::is_free_to_claim() || !plain_program::may_be_a_computation()) return;
  Membership member;
  member.ask_launcher();
  member.choose_name();
  plain_program::note_start(has_mpi);
  exit_status::watch();
  make_way_for_namespaces();
  // A script may be keeping what its tools say.
  set_standard_error_private(name_of_standard_error() !=
                             environment_variable(run_variable::standard_error));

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

bool Runtime::drop_provisional_log() {
  std::unique_lock lock{mutex_};
  const Views none;
  const SessionEnd end{std::exchange(provisional_, nullptr), provisional_member_, none, false};
  lock.unlock();
  if (!end.session) return false;
  end.session->logger().close();
  for (const auto hook : {&Feature::stop, &Feature::after_reports}) {
    for (Feature* feature : features()) guarded([&] { (feature->*hook)(end); });
  }
  return true;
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
