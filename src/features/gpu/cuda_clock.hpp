#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "features/gpu/gpu_clock.hpp"

namespace flopwatch::impl {

// A GPU clock made of pooled CUDA events. It loads the driver, if there is one, but leaves
// initialising it to the program: until then there is no device.
class CudaClock final : public GpuClock {
 public:
  using Warn = void (*)(std::string_view message, std::string_view detail) noexcept;

  // `on_first_mark` is called once, when CUDA is known to be running.
  CudaClock(Warn warn, void (*on_first_mark)()) : warn_{warn}, on_first_mark_{on_first_mark} {}

  Outcome place(GpuStream stream, Mark& mark) override;
  Outcome measure(const Mark& from, const Mark& to, double& seconds) override;
  // Does nothing for a mark that was not placed.
  void release(const Mark& mark) override;

 private:
  struct Driver;
  class Visit;

  const Driver& driver();
  int record(GpuStream stream, Mark& mark);
  Outcome give_up(std::string_view why);
  Outcome give_up(int error);

  std::atomic<const Driver*> driver_{nullptr};  // never unloaded
  Warn warn_;
  void (*on_first_mark_)();
  std::atomic<bool> has_marked_{false};
  std::atomic<bool> has_warned_{false};
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<void*>> spare_events_;  // by the id of their context
};

}  // namespace flopwatch::impl
