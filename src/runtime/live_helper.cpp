#include "runtime/live_helper.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "system/processes.hpp"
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

void LiveHelper::run(void (*also)()) {
  std::shared_ptr<const LivePlan> followed;
  Time due;
  for (;;) {
    const std::uint32_t rings = wake_.rings();
    const std::shared_ptr<const LivePlan> current = plan();
    if (!current) return;
    // It must not keep a process alive whose own threads have all finished.
    if (is_last_thread()) {
      words_ = LastWords{Ending::finished};
      return write(*current);
    }
    const double interval = current->interval;
    if (std::exchange(followed, current) != current)
      due = after(Bell::Clock::now(),
                  seconds_before_first_snapshot(current->rank, current->origin.job_size, interval));
    also();
    const Time start = Bell::Clock::now();
    if (asked_ != answered_ || start >= due) write(*current);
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

// The first cause stands, but for an MPI_Abort from a signal's handler.
bool LiveHelper::say(LastWords words) noexcept {
  if (getpid() != process_) return true;
  const LastWords earlier = last_words();
  if (words.ending == Ending::abort) words.signal = earlier.signal;
  if (earlier.ending == Ending::none || words.ending == Ending::abort) {
    said_at_ = Bell::Clock::now();
    words_ = words;
    ++asked_;
    wake_.ring();
  }
  const std::uint32_t request = asked_;
  const Time deadline = said_at_.load() + patience;
  for (;;) {
    const std::uint32_t rings = written_.rings();
    if (answered_ >= request) return true;
    if (!written_.wait(rings, deadline)) return false;
  }
}

void LiveHelper::carry_on() noexcept {
  if (getpid() != process_ || words_.load().ending != Ending::signal) return;
  words_ = LastWords{};
  ++asked_;
  wake_.ring();
}

void LiveHelper::write(const LivePlan& plan) {
  const std::uint32_t request = asked_;
  const Time too_late = after(Bell::Clock::now() + patience, plan.interval);
  guarded([&] {
    if (const std::string problem = writer_.write(plan, last_words()); !problem.empty())
      warn_once(plan, problem);
    if (plan.rank == 0 && Bell::Clock::now() > too_late) warn_once(plan, "the file system is slow");
  });
  answered_ = request;
  written_.ring();
}

void LiveHelper::warn_once(const LivePlan& plan, const std::string& why) {
  if (warned_.exchange(true)) return;
  warn("cannot keep the snapshots in " + quote(plan.folder.native()) + " current: " + why,
       "; the program goes on, and the last good one stays");
}

}  // namespace flopwatch::impl
