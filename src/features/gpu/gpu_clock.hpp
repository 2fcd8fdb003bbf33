#pragma once

#include <cstdint>

#include "record/ids.hpp"

namespace flopwatch::impl {

// Notes when a device reaches a point in a stream of work. It never waits for the device.
// Safe from any thread.
class GpuClock {
 public:
  struct Mark {
    void* event = nullptr;
    void* context = nullptr;
    std::uint64_t context_id = 0;
  };

  enum class Outcome { done, not_yet, no_device, failed };

  // If that is done, the mark must be released.
  virtual Outcome place(GpuStream stream, Mark& mark) = 0;
  virtual Outcome measure(const Mark& from, const Mark& to, double& seconds) = 0;
  virtual void release(const Mark& mark) = 0;

 protected:
  ~GpuClock() = default;
};

}  // namespace flopwatch::impl
