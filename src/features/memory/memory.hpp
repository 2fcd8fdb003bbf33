#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "record/handler.hpp"

namespace flopwatch::impl {

// The process's memory, in bytes.
struct MemoryUse {
  double heap = 0;  // handed out by malloc
  double resident = 0;
  double peak_resident = 0;

  static MemoryUse now();
};

// How the process's memory changes during events. Only the main thread's are measured, since the
// system cannot say which thread the memory is for. It adds to the cells that the summary has made.
class Memory final : public Handler, private Listener {
 public:
  static constexpr const char* type = "memory";
  using Probe = MemoryUse (*)();

  explicit Memory(Probe probe = MemoryUse::now) : probe_{probe} {}

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;
  void add_figures(EventId event, StageId stage, Values& values) override;

 private:
  struct Row {
    const Call* running = nullptr;
    MemoryUse at_start;
    Values values;
  };

  void begin(const Call& call) override;
  void end(const Call& call, Ticks now) override;

  Probe probe_;
  mutable std::mutex mutex_;
  std::map<std::pair<EventId, StageId>, Row> rows_;
};

}  // namespace flopwatch::impl
