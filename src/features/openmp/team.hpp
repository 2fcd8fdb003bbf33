// The threads of the parallel region that the main thread is in. OpenMP's own barriers order what
// they write here before the main thread's reading.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "record/clock.hpp"

namespace flopwatch::impl::openmp {

// One thread's work in one call of a region.
struct alignas(64) Member {
  void resume(Ticks now) { resumed = now; }
  void wait(Ticks now) { work += elapsed(resumed, now); }

  Ticks resumed = 0;
  Ticks work = 0;
};

class Team {
 public:
  static constexpr std::uint32_t max_threads = 1024;

  // For each thread, as it starts on the region. Null past the limit.
  Member* join(std::uint32_t number, std::uint32_t threads, Ticks now) {
    if (number == 0) size_ = std::min(threads, max_threads);
    return number < max_threads ? &(members_[number] = {now, 0}) : nullptr;
  }
  // For any thread.
  void note_task() {
    if (!has_tasks_.load(std::memory_order_relaxed))
      has_tasks_.store(true, std::memory_order_relaxed);
  }

  // The rest is for the main thread, before and after the region.
  void clear() {
    size_ = 0;
    if (has_tasks()) has_tasks_ = false;
  }
  std::span<const Member> members() const { return {members_.data(), size_}; }
  bool has_tasks() const { return has_tasks_.load(std::memory_order_relaxed); }

 private:
  std::array<Member, max_threads> members_;
  alignas(64) std::uint32_t size_ = 0;
  alignas(64) std::atomic<bool> has_tasks_{false};
};

}  // namespace flopwatch::impl::openmp
