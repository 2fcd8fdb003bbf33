#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "features/steps/step_timer.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl::over_time {

// Infers a program's steps from the collectives of one thread. Which of them ends a step shows only
// later, so the calls from each place are timed as if they did. The lock is used as by StepTimer.
class CollectivePattern final : public CollectiveListener {
 public:
  struct CallSite {
    StepTimer timer;
    std::uintptr_t number;
    std::string_view function;
    // Whether the same number of collectives lies between its calls, as far as that was checked.
    Published<std::uint32_t> checks{};
    Published<std::uint32_t> repeats{};
    std::uint64_t calls_at_check = 0;
    std::uint64_t all_at_check = 0;
    std::uint64_t period = 0;
  };

  CollectivePattern(std::mutex& mutex, const Recorder& thread, Ticks start);

  // MPI has started. It needs the lock.
  void set_start(Ticks start) { start_ = start; }
  void add_call(std::uintptr_t call_site, Ticks now) noexcept override;

  // The place whose calls end the steps, or null. It needs the lock.
  const CallSite* site_that_ends_steps(Ticks now) const;

 private:
  static constexpr std::size_t max_sites = 512;

  static std::size_t place_of(std::uintptr_t call_site) {
    return call_site * 0x9e37'79b9'7f4a'7c15U >> 56;
  }
  void add_call(CallSite& site, Ticks now) noexcept;
  void add_uncached_call(std::uintptr_t call_site, Ticks now) noexcept;
  CallSite* add_site(std::uintptr_t call_site, Ticks now);
  void forget_stale_sites();
  void keep(CallSite& site, Ticks ticks) const noexcept;

  std::uint64_t all_calls_ = 0;
  std::array<CallSite*, 256> cache_{};
  std::mutex& mutex_;
  const Recorder& thread_;
  Ticks start_;
  CallSite no_site_{{mutex_, 0}, 0, {}};
  std::unordered_map<std::uintptr_t, CallSite> sites_;
  std::uint64_t new_sites_ = 0;
};

}  // namespace flopwatch::impl::over_time
