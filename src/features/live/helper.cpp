#include "features/live/helper.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "features/live/backup.hpp"
#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "system/helper_thread.hpp"
#include "system/self_deadlock.hpp"
#include "system/signal_watch.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::chrono::seconds timeout{3};
constexpr std::chrono::seconds timeout_while_computing{25};
// A program that is still there so long after a signal has got over it, as by longjmp.
constexpr std::chrono::seconds longest_dying{30};

FutexEvent::Clock::time_point after(FutexEvent::Clock::time_point start, double seconds) {
  constexpr double for_ever = 1e9;
  return start + std::chrono::duration_cast<FutexEvent::Clock::duration>(
                     std::chrono::duration<double>{std::min(seconds, for_ever)});
}

// Once one rank fails, the launcher signals them all.
bool explains_more(const LastWords& earlier, const LastWords& later) {
  if (earlier.ending != Ending::signal) return earlier.ending != Ending::none;
  return later.ending == Ending::signal && signal_watch::is_fault(earlier.signal);
}

std::int64_t milliseconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

}  // namespace

std::shared_ptr<const LivePlan> LiveHelper::plan() const {
  const std::lock_guard lock{mutex_};
  return plan_;
}

void LiveHelper::follow(std::shared_ptr<const LivePlan> plan) {
  const std::lock_guard lock{mutex_};
  plan_.swap(plan);
  if (!plan_) held_.reset();
  wake_.notify();
}

void LiveHelper::hold(std::shared_ptr<const Profile> last) {
  const std::lock_guard lock{mutex_};
  held_.swap(last);
}

void LiveHelper::run(void (*watch_signals)()) {
  if (clockid_t own{}; pthread_getcpuclockid(pthread_self(), &own) == 0) processor_clock_ = own;
  leave_streams_unflushed();
  std::shared_ptr<const LivePlan> followed;
  Time due;
  bool has_heard_of_end = false;
  for (;;) {
    const std::uint32_t count = wake_.count();
    const std::shared_ptr<const LivePlan> current = plan();
    if (!current) return;
    end_self_deadlock();
    // The process then exits on this thread, which can no longer be asked.
    if (only_helpers_are_left()) {
      words_ = LastWords{Ending::finished};
      is_withdrawn_ = current->backup.has_value();
      return answer(*current);
    }
    if (std::exchange(followed, current) != current)
      due = after(current->backup ? started_ : FutexEvent::Clock::now(), current->first_snapshot());
    // A handler that is running may have stepped aside on purpose.
    if (last_words().ending == Ending::none) watch_signals();
    const bool is_news = !has_heard_of_end && !has_concluded_ &&
                         guarded(false, [&] { return backup::has_another_rank_ended(*current); });
    has_heard_of_end |= is_news;

    const Time start = FutexEvent::Clock::now();
    if (asked_ != answered_ || is_news || start >= postponed(due)) answer(*current);
    // After a write that overran, the program gets at least as long without one.
    const Time now = FutexEvent::Clock::now();
    const double so_far = std::chrono::duration<double>{start - started_}.count();
    if (start >= due)
      due = std::max(after(due, current->interval_after(so_far)), now + (now - start));
    wake_.wait(count, std::min(due, now + std::chrono::seconds{1}));
  }
}

LastWords LiveHelper::last_words() const noexcept {
  const LastWords words = words_;
  const bool is_over = words.ending == Ending::signal && !words.is_final &&
                       FutexEvent::Clock::now() > asked_at_.load() + longest_dying;
  return is_over ? LastWords{} : words;
}

// A process that has just said last words is about to end. That would cut a write short, and leave
// its temporary file.
LiveHelper::Time LiveHelper::postponed(Time due) const {
  return last_words().ending == Ending::none ? due : std::max(due, asked_at_.load() + timeout);
}

void LiveHelper::ask() noexcept {
  asked_at_ = FutexEvent::Clock::now();
  ++asked_;
  wake_.notify();
}

void LiveHelper::say(LastWords words) noexcept {
  if (getpid() != process_) return;
  LastWords earlier = last_words();
  if (earlier.is_final) return;
  if (explains_more(earlier, words)) {
    if (!words.is_final) return;
    earlier.is_final = true;
    words = earlier;
  }
  if (words.ending != Ending::signal) words.signal = earlier.signal;
  words_ = words;
  ask();
}

bool LiveHelper::wait() noexcept {
  if (getpid() != process_) return true;
  const std::uint32_t request = asked_;
  const Time since =
      is_writing_ ? std::min(writing_since_.load(), asked_at_.load()) : asked_at_.load();
  for (std::int64_t computed = milliseconds_on(processor_clock_);;) {
    const std::uint32_t count = written_.count();
    if (answered_ >= request) return true;
    if (written_.wait(count, FutexEvent::Clock::now() + std::chrono::milliseconds{500})) continue;
    const std::int64_t before = std::exchange(computed, milliseconds_on(processor_clock_));
    if (FutexEvent::Clock::now() >
        since + (computed > before + 5 ? timeout_while_computing : timeout))
      return false;
  }
}

// A program that gets a time limit's signal and exits in its own time has still been cut short.
void LiveHelper::carry_on() noexcept {
  const LastWords words = words_;
  if (getpid() != process_ || words.ending != Ending::signal || words.is_final) return;
  const bool is_a_limit = signal_watch::is_a_time_limit(words.signal);
  words_ = LastWords{Ending::none, is_a_limit ? words.signal : std::uint8_t{0}};
  ask();
}

void LiveHelper::withdraw() {
  if (!is_withdrawn_.exchange(true) && has_begun_) ask();
}

void LiveHelper::answer(const LivePlan& plan) {
  const std::uint32_t request = asked_;
  writing_since_ = FutexEvent::Clock::now();
  has_begun_ = is_writing_ = true;
  guarded([&] { is_withdrawn_ ? writer_.remove() : write(plan); });
  is_writing_ = false;
  answered_ = request;
  written_.notify();
}

void LiveHelper::write(const LivePlan& plan) {
  if (has_concluded_) return;
  const Time too_late = after(FutexEvent::Clock::now() + timeout, plan.interval_after(0));
  const LastWords words = last_words();
  if (plan.session->is_to_stay_silent(words.ending == Ending::finished)) return writer_.remove();
  std::unique_lock lock{mutex_};
  const std::shared_ptr<const Profile> held = held_;
  lock.unlock();
  const Profile taken = held ? Profile{} : take_snapshot(plan, words);
  const Profile& snapshot = held ? *held : taken;
  if (snapshot.ranks() == 0) return;
  const bool stands_for_report = held && plan.backup;
  RankState state =
      stands_for_report && !snapshot.states.empty()
          ? snapshot.states.front()
          : state_of(snapshot, plan, stands_for_report ? LastWords{Ending::finished} : words);

  has_concluded_ = words.is_final && plan.backup;
  if (has_concluded_ && !held && backup::report_in_place_of_exit(plan, snapshot, state))
    return writer_.remove();
  const std::string problem = writer_.write(plan, snapshot, std::move(state));
  if (!problem.empty()) return warn_once(plan, problem);
  if (has_concluded_) backup::tell_of_early_end(plan, *writer_.file());
  if (plan.rank == 0 && !plan.backup && FutexEvent::Clock::now() > too_late)
    warn_once(plan, "the file system is slow");
}

void LiveHelper::warn_once(const LivePlan& plan, const std::string& why) {
  if (warned_.exchange(true)) return;
  warn_always("cannot keep the snapshots in " + quote(plan.folder.native()) + " current: " + why,
              "; the program goes on, and any earlier snapshot stays");
}

}  // namespace flopwatch::impl
