#include "runtime/live/live.hpp"

#include <unistd.h>

#include <atomic>
#include <forward_list>
#include <mutex>
#include <new>

#include "runtime/boundary.hpp"
#include "runtime/job/name.hpp"
#include "runtime/live/helper.hpp"
#include "runtime/process.hpp"
#include "system/helper_thread.hpp"
#include "system/processes.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl::live {
namespace {

constinit std::mutex changing;
constinit std::atomic<LiveHelper*> current{nullptr};

// None is ever destroyed, since a signal handler may be using it.
LiveHelper& new_helper() {
  static auto* const all = new std::forward_list<LiveHelper>;
  return all->emplace_front();
}

void watch_signals() {
  signal_watch::start({[](int signal) noexcept {
                         if (LiveHelper* helper = current)
                           helper->say({Ending::signal, static_cast<std::uint8_t>(signal)});
                       },
                       []() noexcept {
                         if (LiveHelper* helper = current) helper->carry_on();
                       }});
}

// Programs and libraries go on installing handlers of their own.
void keep_watching_signals() {
  const std::unique_lock lock{changing, std::try_to_lock};
  if (lock && current != nullptr) watch_signals();
}

// What can change: the options, and the rank's place once MPI has started.
LivePlan revised(LivePlan plan, const LiveSettings& settings, const Membership& member) {
  plan.folder = settings.folder;
  plan.interval = settings.interval.value_or(default_live_interval(member.size()));
  plan.rank = member.rank();
  plan.origin.job_size = plan.process.job_size = member.size();
  plan.process.counts_mpi = member.has_joined();
  if (!member.job_name().empty()) plan.origin.job = member.job_name();
  return plan;
}

LivePlan first_plan(const std::shared_ptr<const Log>& log, const Membership& member) {
  LivePlan plan;
  plan.log = log;
  describe_process(plan.process);
  plan.origin = {member.has_peers() ? job_name_from_launcher() : fresh_job_name(),
                 1,
                 plan.process.program,
                 plan.process.host,
                 getpid(),
                 process_space(),
                 seconds_since_1970()};
  return plan;
}

void stop() {
  LiveHelper* const helper = current.exchange(nullptr);
  if (helper == nullptr) return;
  signal_watch::stop();
  helper->follow(nullptr);
}

}  // namespace

void follow_options(const std::shared_ptr<const Log>& log, const Membership& member) {
  const LiveSettings settings = log->live_settings();
  const std::lock_guard lock{changing};
  if (settings.folder.empty() || log->logger().closed()) return stop();
  if (LiveHelper* const helper = current) {
    const auto earlier = helper->plan();
    if (LivePlan plan = revised(*earlier, settings, member); plan != *earlier)
      helper->follow(std::make_shared<const LivePlan>(std::move(plan)));
  } else {
    LiveHelper& fresh = new_helper();
    const auto plan =
        std::make_shared<const LivePlan>(revised(first_plan(log, member), settings, member));
    fresh.follow(plan);
    if (const auto error =
            start_helper_thread([&fresh] { guarded([&] { fresh.run(keep_watching_signals); }); }))
      return fresh.warn_once(*plan, "no thread could be started: " + error.message());
    current = &fresh;
    if (on_main_thread()) signal_watch::lend_stack();
  }
  watch_signals();
}

void end(Ending ending) {
  if (current != nullptr) signal_watch::let_signals_take_effect();
  const std::lock_guard lock{changing};
  if (LiveHelper* const helper = current; helper != nullptr && !helper->say({ending})) {
    if (const auto plan = helper->plan(); plan->rank == 0)
      helper->warn_once(*plan, "the file system is slow");
  }
  stop();
}

void about_to_abort(int code) noexcept {
  if (LiveHelper* const helper = current) helper->say({Ending::abort, 0, code});
}

void after_fork_in_child() {
  new (&changing) std::mutex;
  if (current.exchange(nullptr) != nullptr) signal_watch::stop();
}

}  // namespace flopwatch::impl::live
