#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <string>

#include "features/live/writer.hpp"
#include "system/futex_event.hpp"

namespace flopwatch::impl {

// The thread that writes one log's snapshots: on schedule, and when it is asked for last words.
class LiveHelper {
 public:
  std::shared_ptr<const LivePlan> plan() const;
  // Null ends the thread.
  void follow(std::shared_ptr<const LivePlan> plan);
  // The log has finished with these figures, which later snapshots are to have.
  void hold(std::shared_ptr<const Profile> last);
  // The thread's body. It calls `watch_signals` at least once a second, unless a write holds it up.
  void run(void (*watch_signals)());

  // These four are safe in a signal handler.
  void say(LastWords words) noexcept;
  // Waits until the thread has done all that it was asked, and says whether it has. It gives up
  // after 3 s, unless the thread is still computing.
  bool wait() noexcept;
  // Takes back the words of a signal.
  void carry_on() noexcept;
  LastWords last_words() const noexcept;

  // Asks for the snapshot to be removed, and for no more to be written.
  void withdraw();

  void warn_once(const LivePlan& plan, const std::string& why);

 private:
  using Time = FutexEvent::Clock::time_point;

  void ask() noexcept;
  Time postponed(Time due) const;
  void answer(const LivePlan& plan);
  void write(const LivePlan& plan);

  const pid_t process_ = getpid();
  const Time started_ = FutexEvent::Clock::now();
  mutable std::mutex mutex_;
  std::shared_ptr<const LivePlan> plan_;
  std::shared_ptr<const Profile> held_;
  LiveWriter writer_;
  bool has_concluded_ = false;
  FutexEvent wake_;
  FutexEvent written_;
  std::atomic<std::uint32_t> asked_{0};
  std::atomic<std::uint32_t> answered_{0};
  std::atomic<LastWords> words_{};
  std::atomic<Time> asked_at_{};
  std::atomic<Time> writing_since_{};
  std::atomic<clockid_t> processor_clock_{CLOCK_MONOTONIC};
  std::atomic<bool> is_writing_{false};
  std::atomic<bool> has_begun_{false};
  std::atomic<bool> is_withdrawn_{false};
  std::atomic<bool> warned_{false};
  static_assert(std::atomic<LastWords>::is_always_lock_free);
};

}  // namespace flopwatch::impl
