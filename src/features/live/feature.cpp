// Helper threads that keep this rank's snapshots current, and write its last words: one for
// -log_live, and one for the snapshots that stand in for a report (backup.hpp).
//
// Only those threads touch the file system. Others ask them, and wait a bounded time, so neither a
// stalled file server nor a signal that arrives under a lock can hang the program.
#include <atomic>
#include <forward_list>
#include <mutex>
#include <new>
#include <utility>

#include "features/live/abrupt_exit.hpp"
#include "features/live/backup.hpp"
#include "features/live/helper.hpp"
#include "features/live/options.hpp"
#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/feature.hpp"
#include "runtime/process.hpp"
#include "system/helper_thread.hpp"
#include "system/signal_hiding.hpp"
#include "system/signal_watch.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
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
  if (is_fatal) exit_status::note(128 + signal);
  say_and_wait({Ending::signal, static_cast<std::uint8_t>(signal), is_fatal});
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
  hide_signal_handlers(diversion);
  watch_abrupt_exits(diversion);
  diversion.apply();
}

// A handler can be installed past the diversion, as by a system call.
void keep_watching_signals() {
  const std::unique_lock lock{changing, std::try_to_lock};
  if (lock && (of_live != nullptr || of_backup != nullptr)) watch_signals();
}

// The watch stays for as long as a saved profile may still have to be told of a death.
void stop_helper(Slot& slot) {
  LiveHelper* const helper = slot.exchange(nullptr);
  if (helper == nullptr) return;
  if (of_live == nullptr && of_backup == nullptr && !exit_status::is_awaited())
    signal_watch::stop();
  helper->follow(nullptr);
}

// No helper is ever destroyed, since a signal handler may be using it.
void start_helper(Slot& slot, const std::shared_ptr<const LivePlan>& plan) {
  static auto* const all = new std::forward_list<LiveHelper>;
  LiveHelper& fresh = all->emplace_front();
  fresh.follow(plan);
  if (const auto error =
          start_helper_thread([&fresh] { guarded([&] { fresh.run(keep_watching_signals); }); }))
    return fresh.warn_once(*plan, "no thread could be started: " + error.message());
  slot = &fresh;
  if (on_main_thread()) signal_watch::lend_stack();
}

using Planner = std::optional<LivePlan> (*)(const std::shared_ptr<const Session>&,
                                            const Membership&, const LivePlan*);

void follow(Slot& slot, Planner planner, const std::shared_ptr<const Session>& session,
            const Membership& member) {
  LiveHelper* const helper = slot;
  const auto earlier = helper != nullptr ? helper->plan() : nullptr;
  std::optional<LivePlan> plan = planner(session, member, earlier.get());
  if (!plan) return stop_helper(slot);
  if (!earlier) {
    start_helper(slot, std::make_shared<const LivePlan>(std::move(*plan)));
  } else if (*plan != *earlier) {
    helper->follow(std::make_shared<const LivePlan>(std::move(*plan)));
  }
  if (slot == nullptr) return;
  divert_c_library_once();
  watch_signals();
}

std::optional<LivePlan> live_plan_for(const std::shared_ptr<const Session>& session,
                                      const Membership& member, const LivePlan* earlier) {
  const std::filesystem::path folder = session->options()[option::live];
  if (folder.empty()) return std::nullopt;
  LivePlan plan = plan_for(session, member, earlier);
  plan.folder = folder;
  return plan;
}

void explain_mixed_job(const SessionEnd& end) {
  const auto plan = backup::plan_for(end.session, end.member);
  if (!plan) return;
  warn(
      "not all ranks have flopwatch, so each that has it reports by itself. To see them together: "
      "flopwatch view ",
      printable(plan->backup->report.native()));
}

// The signal of a time limit that the program has had and handled, or 0.
std::uint8_t handled_signal() {
  std::uint8_t signal = 0;
  for_each_helper([&](const LiveHelper& helper) { signal = helper.last_words().signal; });
  // A handler may have left by longjmp, as when a library tries out an instruction.
  const bool is_over =
      signal != 0 && !signal_watch::is_a_time_limit(signal) && !signal_watch::is_in_a_handler();
  return is_over ? 0 : signal;
}

void note_ending(const SessionEnd& end) {
  if (!end.own) return;
  const std::uint8_t signal = handled_signal();
  if (end.is_early) {
    end.own->states = {
        state_of(*end.own, plan_for(end.session, end.member), {Ending::exit, signal})};
  } else if (signal != 0) {
    end.own->run.is_cut_short = true;
    end.own->run.signal = signal_watch::name_of(signal);
  }
}

void write_last_live_snapshot(const SessionEnd& end) {
  if (LiveHelper* const helper = of_live) {
    helper->say({end.is_early ? Ending::exit : Ending::finished});
    if (const auto plan = helper->plan(); !helper->wait() && plan->rank == 0)
      helper->warn_once(*plan, "the file system is slow");
  }
  stop_helper(of_live);
}

class LiveFeature final : public Feature {
  OptionSpecs options() const override { return {&option::live, &option::live_interval}; }

  void start(const std::shared_ptr<Session>& session, const Membership& member) override {
    const std::lock_guard lock{changing};
    if (session->logger().closed()) return;
    is_in_job = member.is_in_job();
    follow(of_live, live_plan_for, session, member);
    follow(of_backup, backup::plan_for, session, member);
  }

  void stop(const SessionEnd& end) override {
    if (end.member.speaks_of_mixed_job() && !end.is_early) guarded([&] { explain_mixed_job(end); });
    if (of_live != nullptr || of_backup != nullptr) signal_watch::let_signals_take_effect();
  }

  // The final figures stand in for the report, until that has been written.
  void finish(const SessionEnd& end) override {
    const std::lock_guard lock{changing};
    guarded([&] { note_ending(end); });
    if (!end.is_of_a_part) for_each_helper([&](LiveHelper& helper) { helper.hold(end.own); });
    write_last_live_snapshot(end);
  }

  void after_reports(const SessionEnd& end) override {
    const std::lock_guard lock{changing};
    write_last_live_snapshot(end);  // a provisional log that is dropped has had no `finish`
    LiveHelper* const helper = of_backup;
    if (helper == nullptr) return;
    const bool leaves_others = end.is_early && end.member.size() > 1;
    if (leaves_others || (!end.was_merged && end.own &&
                          backup::is_needed_beside(end.views, *end.own, end.member.is_mixed()))) {
      helper->say({Ending::finished, 0, leaves_others});
    } else {
      helper->withdraw();
    }
    helper->wait();
    stop_helper(of_backup);
  }

  void abort(Abort how) noexcept override {
    say_and_wait(how.is_of_job ? LastWords{Ending::abort, 0, true, how.code}
                               : LastWords{is_in_job ? Ending::exit : Ending::finished, 0, true});
  }

  void after_fork() override {
    new (&changing) std::mutex;
    of_live = of_backup = nullptr;
    signal_watch::stop();
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(live, LiveFeature);

}  // namespace flopwatch::impl
