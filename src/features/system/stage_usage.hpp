#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "features/system/kernel.hpp"
#include "record/clock.hpp"
#include "record/ids.hpp"

namespace flopwatch::impl {

// Shares the process's usage out among the main thread's stages. Asking the kernel takes
// microseconds, so stages that change faster share a reading by their times.
class StageUsage {
 public:
  using Probe = kernel::Usage (*)();
  struct Share {
    double cpu = 0;
    double no_core = 0;
  };

  StageUsage(const Clock& clock, Probe probe, StageId stage);

  // For the main thread. With no_id, the time belongs to no stage.
  void enter(StageId stage);
  // Nothing if the main thread has stopped for good inside `enter`, as on a signal.
  std::optional<std::map<StageId, Share>> shares(const kernel::Usage& now) const;

 private:
  struct State {
    void pass_time(Ticks now);
    void share_out(const kernel::Usage& now);

    StageId stage;
    Ticks since;
    kernel::Usage reading;
    std::map<StageId, Ticks> unread{};
    std::map<StageId, Share> shares{};
  };

  const Clock& clock_;
  Probe probe_;
  Ticks next_reading_ = 0;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace flopwatch::impl
