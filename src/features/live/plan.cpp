#include "features/live/plan.hpp"

#include <unistd.h>

#include <limits>

#include "features/live/file.hpp"
#include "features/live/options.hpp"
#include "features/live/thread_states.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/process.hpp"
#include "runtime/runtime.hpp"
#include "system/processes.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl {

double LivePlan::first_snapshot() const {
  if (backup && !backup->is_periodic) return std::numeric_limits<double>::infinity();
  if (backup && !interval) return seconds_before_first_backup(rank, origin.job_size);
  return seconds_before_first_snapshot(rank, origin.job_size, interval_after(0));
}

double LivePlan::interval_after(double seconds) const {
  if (interval) return *interval;
  return backup ? backup_interval(seconds, origin.job_size)
                : default_live_interval(origin.job_size);
}

LivePlan plan_for(const std::shared_ptr<const Session>& session, const Membership& member,
                  const LivePlan* earlier) {
  LivePlan plan;
  plan.session = session;
  if (earlier != nullptr) {
    plan.process = earlier->process;
    plan.origin = earlier->origin;
  } else {
    describe_process(plan.process);
    plan.origin = {"",
                   1,
                   plan.process.program,
                   plan.process.host,
                   getpid(),
                   process_space(),
                   seconds_since_1970()};
  }
  plan.interval = session->options().given(option::live_interval);
  plan.rank = member.rank();
  plan.origin.job = plan.process.job = member.name();
  plan.origin.job_size = plan.process.job_size = member.size();
  plan.process.counts_mpi = member.has_joined();
  return plan;
}

RankState state_of(const Profile& snapshot, const LivePlan& plan, const LastWords& words) {
  const Logger& logger = plan.session->logger();
  RankState state;
  state.rank = plan.rank;
  state.origin = plan.origin;
  state.taken = seconds_since_1970();
  state.interval = plan.interval_after(state.taken - state.origin.started);
  state.ending = words.ending;
  if (words.signal != 0) state.signal = signal_watch::name_of(words.signal);
  state.abort_code = words.code;
  state.threads = thread_states(snapshot, logger);
  // The latest sample says where a rank hangs, but not where it has crashed or exited.
  const bool was_interrupted =
      words.ending == Ending::none ||
      (words.ending == Ending::signal && !signal_watch::is_fault(words.signal));
  if (was_interrupted) state.threads.front().stack = snapshot.stacks.current;
  const std::string& call = state.threads.front().mpi.function;
  if (was_interrupted && (call.starts_with("MPI_Wait") || is_mpi_poll(call)))
    state.pending_receives = Runtime::instance().pending_receives();
  return state;
}

Profile take_snapshot(const LivePlan& plan, const LastWords& words) {
  Profile snapshot = plan.session->snapshot(plan.rank, plan.process);
  if (words.ending == Ending::exit || words.ending == Ending::finished)
    snapshot.run.exit_status = exit_status::known();
  return snapshot;
}

}  // namespace flopwatch::impl
