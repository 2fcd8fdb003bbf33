// What the hooks into OpenMP's runtimes share. Only the main thread's outermost regions are
// measured.
#pragma once

#include "features/openmp/region_counter.hpp"
#include "runtime/boundary.hpp"
#include "runtime/handler_slot.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl::openmp {

class Watch {
 public:
  HandlerSlot<RegionCounter> counter;
  Team team;
  TickSource ticks;  // it is set before the slot first opens

  // Returns whether the region is measured, and must then be ended.
  bool begin_region(Address code) {
    if (!started_as_main_thread() || code_ != 0 || !counter.is_open()) return false;
    code_ = code;
    team.clear();
    start_ = ticks.now();
    return true;
  }

  void end_region() noexcept {
    const Ticks length = elapsed(start_, ticks.now());
    counter.use([&](RegionCounter& regions) {
      try {
        regions.count(code_, start_, length, team);
      } catch (...) {
        report_failure();
      }
    });
    code_ = 0;
  }

 private:
  alignas(64) Address code_ = 0;
  Ticks start_ = 0;
};

inline constinit Watch watch;

// Each of these acts on the first runtime of its kind that it is given.
// GCC's has no interface for tools, so its entry points are diverted.
void divert_gcc_runtime(const LoadedObject& library);
// LLVM's and Intel's look for a tool when they are first used. `is_wanted` is asked then.
void offer_tool(const LoadedObject& library, bool (*is_wanted)());

}  // namespace flopwatch::impl::openmp
