#pragma once

#include <cstdint>
#include <vector>

#include "profile/metrics.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// The work that a thread has declared, for listeners. It only ever rises.
struct Totals {
  void add(MetricId id, double amount) {
    if (id >= others.size()) [[unlikely]] {
      const HostGuard guard;
      others.resize(id + 1);
    }
    others[id] += amount;
    ++changes;
  }

  Published<double> flops;     // since the thread's start; any thread may read it
  std::vector<double> others;  // by metric, since the totals were first kept
  std::uint64_t changes = 0;   // of `others`
};

}  // namespace flopwatch::impl
