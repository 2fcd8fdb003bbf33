#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/live/writer.hpp"
#include "system/bell.hpp"

namespace flopwatch::impl {

// The thread that writes one log's snapshots: on schedule, and when it is asked for last words.
class LiveHelper {
 public:
  std::shared_ptr<const LivePlan> plan() const;
  // Null ends the thread.
  void follow(std::shared_ptr<const LivePlan> plan);
  // The thread's body. It calls `watch_signals` at least once a second, unless a write holds it up.
  void run(void (*watch_signals)());

  // These two are safe in a signal handler. The first waits a bounded time for the snapshot, and
  // says whether it was written by then. The second takes back the words of a signal.
  bool say(LastWords words) noexcept;
  void carry_on() noexcept;

  void warn_once(const LivePlan& plan, const std::string& why);

 private:
  using Time = Bell::Clock::time_point;

  LastWords last_words() const;
  Time postponed(Time due) const;
  void write(const LivePlan& plan);

  const pid_t process_ = getpid();
  mutable std::mutex mutex_;
  std::shared_ptr<const LivePlan> plan_;
  LiveWriter writer_;
  Bell wake_;
  Bell written_;
  std::atomic<std::uint32_t> asked_{0};
  std::atomic<std::uint32_t> answered_{0};
  std::atomic<LastWords> words_{};
  std::atomic<Time> said_at_{};
  std::atomic<Time> writing_since_{};
  std::atomic<bool> is_writing_{false};
  std::atomic<bool> warned_{false};
  static_assert(std::atomic<LastWords>::is_always_lock_free);
};

}  // namespace flopwatch::impl
