#include "runtime/live/live.hpp"

#include <atomic>
#include <forward_list>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/abrupt_exit.hpp"
#include "runtime/boundary.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/live/backup.hpp"
#include "runtime/live/helper.hpp"
#include "runtime/process.hpp"
#include "system/helper_thread.hpp"
#include "system/signal_hiding.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl::live {
namespace {

using Slot = std::atomic<LiveHelper*>;

constinit std::mutex changing;
constinit Slot of_live{nullptr};
constinit Slot of_backup{nullptr};
constinit std::atomic<bool> is_in_job{false};

template <class Visit>
void for_each_helper(Visit visit) {
  for (LiveHelper* const helper : {of_live.load(), of_backup.load()}) {
    if (helper != nullptr) visit(*helper);
  }
}

void say_and_wait(LastWords words) noexcept {
  for_each_helper([=](LiveHelper& helper) { helper.say(words); });
  for_each_helper([](LiveHelper& helper) { helper.wait(); });
}

void on_signal(int signal, bool is_fatal) noexcept {
  say_and_wait({Ending::signal, static_cast<std::uint8_t>(signal), is_fatal});
  if (is_fatal) exit_status::note(128 + signal);
}

void watch_signals() {
  signal_watch::start({on_signal, []() noexcept {
                         for_each_helper([](LiveHelper& helper) { helper.carry_on(); });
                       }});
}

void divert_c_library_once() {
  static constinit bool is_done = false;
  if (std::exchange(is_done, true)) return;
  Diversion diversion;
  hide_signal_watch(diversion);
  watch_abrupt_exits(diversion);
  diversion.apply();
}

// A handler can be installed past the diversion, as by a system call.
void keep_watching_signals() {
  const std::unique_lock lock{changing, std::try_to_lock};
  if (lock && (of_live != nullptr || of_backup != nullptr)) watch_signals();
}

// The watch stays for as long as a saved profile may still have to be told of a death.
void stop(Slot& slot) {
  LiveHelper* const helper = slot.exchange(nullptr);
  if (helper == nullptr) return;
  if (of_live == nullptr && of_backup == nullptr && !exit_status::is_awaited())
    signal_watch::stop();
  helper->follow(nullptr);
}

// No helper is ever destroyed, since a signal handler may be using it.
void start(Slot& slot, const std::shared_ptr<const LivePlan>& plan) {
  static auto* const all = new std::forward_list<LiveHelper>;
  LiveHelper& fresh = all->emplace_front();
  fresh.follow(plan);
  if (const auto error =
          start_helper_thread([&fresh] { guarded([&] { fresh.run(keep_watching_signals); }); }))
    return fresh.warn_once(*plan, "no thread could be started: " + error.message());
  slot = &fresh;
  if (on_main_thread()) signal_watch::lend_stack();
}

using Planner = std::optional<LivePlan> (*)(const std::shared_ptr<const Log>&, const Membership&,
                                            const LivePlan*);

void follow(Slot& slot, Planner planner, const std::shared_ptr<const Log>& log,
            const Membership& member) {
  LiveHelper* const helper = slot;
  const auto earlier = helper != nullptr ? helper->plan() : nullptr;
  std::optional<LivePlan> plan = planner(log, member, earlier.get());
  if (!plan) return stop(slot);
  if (!earlier) {
    start(slot, std::make_shared<const LivePlan>(std::move(*plan)));
  } else if (*plan != *earlier) {
    helper->follow(std::make_shared<const LivePlan>(std::move(*plan)));
  }
  if (slot == nullptr) return;
  divert_c_library_once();
  watch_signals();
}

std::optional<LivePlan> live_plan_for(const std::shared_ptr<const Log>& log,
                                      const Membership& member, const LivePlan* earlier) {
  const std::filesystem::path folder = log->live_settings().folder;
  if (folder.empty()) return std::nullopt;
  LivePlan plan = plan_for(log, member, earlier);
  plan.folder = folder;
  return plan;
}

}  // namespace

void follow_options(const std::shared_ptr<const Log>& log, const Membership& member) {
  const std::lock_guard lock{changing};
  if (log->logger().closed()) return;
  is_in_job = member.is_in_job();
  follow(of_live, live_plan_for, log, member);
  follow(of_backup, backup::plan_for, log, member);
}

std::uint8_t end(Ending ending) {
  if (of_live != nullptr || of_backup != nullptr) signal_watch::let_signals_take_effect();
  const std::lock_guard lock{changing};
  std::uint8_t signal = 0;
  for_each_helper([&](const LiveHelper& helper) { signal = helper.last_words().signal; });
  // A handler may have left by longjmp, as when a library tries out an instruction.
  if (signal != 0 && !signal_watch::is_a_time_limit(signal) && !signal_watch::is_in_a_handler())
    signal = 0;
  if (LiveHelper* const helper = of_live) {
    helper->say({ending});
    if (const auto plan = helper->plan(); !helper->wait() && plan->rank == 0)
      helper->warn_once(*plan, "the file system is slow");
  }
  stop(of_live);
  return signal;
}

void hold(std::shared_ptr<const Profile> last) {
  if (LiveHelper* const helper = of_backup) helper->hold(std::move(last));
}

void end_backup(Backup fate) {
  const std::lock_guard lock{changing};
  LiveHelper* const helper = of_backup;
  if (helper == nullptr) return;
  if (fate == Backup::is_removed) {
    helper->withdraw();
  } else {
    helper->say({Ending::finished, 0, fate == Backup::is_kept_and_announced});
  }
  helper->wait();
  stop(of_backup);
}

void about_to_abort(int code) noexcept { say_and_wait({Ending::abort, 0, true, code}); }

void about_to_exit() noexcept {
  say_and_wait({is_in_job ? Ending::exit : Ending::finished, 0, true});
}

void after_fork_in_child() {
  new (&changing) std::mutex;
  of_live = of_backup = nullptr;
  signal_watch::stop();
}

}  // namespace flopwatch::impl::live
