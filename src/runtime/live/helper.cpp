#include "runtime/live/helper.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "system/helper_thread.hpp"
#include "system/signal_watch.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::chrono::seconds patience{3};
// A program that is still there so long after a signal has got over it, as by longjmp.
constexpr std::chrono::seconds longest_dying{30};

Bell::Clock::time_point after(Bell::Clock::time_point start, double seconds) {
  return start +
         std::chrono::duration_cast<Bell::Clock::duration>(std::chrono::duration<double>{seconds});
}

// Once one rank fails, the launcher signals them all.
bool explains_more(const LastWords& earlier, const LastWords& later) {
  if (earlier.ending != Ending::signal) return earlier.ending != Ending::none;
  return later.ending == Ending::signal && signal_watch::is_fault(earlier.signal);
}

}  // namespace

std::shared_ptr<const LivePlan> LiveHelper::plan() const {
  const std::lock_guard lock{mutex_};
  return plan_;
}

void LiveHelper::follow(std::shared_ptr<const LivePlan> plan) {
  const std::lock_guard lock{mutex_};
  plan_.swap(plan);
  wake_.ring();
}

void LiveHelper::run(void (*watch_signals)()) {
  std::shared_ptr<const LivePlan> followed;
  Time due;
  for (;;) {
    const std::uint32_t rings = wake_.rings();
    const std::shared_ptr<const LivePlan> current = plan();
    if (!current) return;
    if (only_helpers_are_left()) {
      words_ = LastWords{Ending::finished};
      return write(*current);
    }
    const double interval = current->interval;
    if (std::exchange(followed, current) != current)
      due = after(Bell::Clock::now(),
                  seconds_before_first_snapshot(current->rank, current->origin.job_size, interval));
    // A handler that is running may have stepped aside on purpose.
    if (last_words().ending == Ending::none) watch_signals();
    const Time start = Bell::Clock::now();
    if (asked_ != answered_ || start >= postponed(due)) write(*current);
    // After a write that overran, the program gets at least as long without one.
    const Time now = Bell::Clock::now();
    if (start >= due) due = std::max(after(due, interval), now + (now - start));
    wake_.wait(rings, std::min(due, now + std::chrono::seconds{1}));
  }
}

LastWords LiveHelper::last_words() const {
  const LastWords words = words_;
  const bool is_over =
      words.ending == Ending::signal && Bell::Clock::now() > said_at_.load() + longest_dying;
  return is_over ? LastWords{} : words;
}

// A process that has just said last words is about to end. That would cut a write short, and leave
// its temporary file.
LiveHelper::Time LiveHelper::postponed(Time due) const {
  return last_words().ending == Ending::none ? due : std::max(due, said_at_.load() + patience);
}

bool LiveHelper::say(LastWords words) noexcept {
  if (getpid() != process_) return true;
  const Time now = Bell::Clock::now();
  if (const LastWords earlier = last_words(); !explains_more(earlier, words)) {
    if (words.ending != Ending::signal) words.signal = earlier.signal;
    said_at_ = now;
    words_ = words;
    ++asked_;
    wake_.ring();
  }
  const std::uint32_t request = asked_;
  const Time stalled_from = writing_since_.load() + patience;
  const Time deadline = is_writing_ && now > stalled_from ? now : said_at_.load() + patience;
  for (;;) {
    const std::uint32_t rings = written_.rings();
    if (answered_ >= request) return true;
    if (!written_.wait(rings, deadline)) return false;
  }
}

// A program that gets a time limit's signal and exits in its own time has still been cut short.
void LiveHelper::carry_on() noexcept {
  const LastWords words = words_;
  if (getpid() != process_ || words.ending != Ending::signal) return;
  const bool is_a_limit = words.signal == SIGTERM || words.signal == SIGXCPU;
  words_ = LastWords{Ending::none, is_a_limit ? words.signal : std::uint8_t{0}};
  ++asked_;
  wake_.ring();
}

void LiveHelper::write(const LivePlan& plan) {
  const std::uint32_t request = asked_;
  writing_since_ = Bell::Clock::now();
  is_writing_ = true;
  const Time too_late = after(writing_since_.load() + patience, plan.interval);
  guarded([&] {
    if (const std::string problem = writer_.write(plan, last_words()); !problem.empty())
      warn_once(plan, problem);
    if (plan.rank == 0 && Bell::Clock::now() > too_late) warn_once(plan, "the file system is slow");
  });
  is_writing_ = false;
  answered_ = request;
  written_.ring();
}

void LiveHelper::warn_once(const LivePlan& plan, const std::string& why) {
  if (warned_.exchange(true)) return;
  warn("cannot keep the snapshots in " + quote(plan.folder.native()) + " current: " + why,
       "; the program goes on, and any earlier snapshot stays");
}

}  // namespace flopwatch::impl
