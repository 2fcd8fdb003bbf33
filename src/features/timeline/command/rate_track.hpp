#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "features/timeline/command/cut.hpp"

namespace flopwatch::impl::timeline {

// A rate over time, in steps of equal length, from amounts that may come in any order.
class RateTrack {
 public:
  RateTrack(Nanoseconds from, Nanoseconds to, std::size_t steps)
      : from_{from},
        to_{to},
        step_{(to - from) / static_cast<Nanoseconds>(steps) + 1},
        amounts_(static_cast<std::size_t>((to - from) / step_ + 1)) {}

  // Spreads it evenly. What falls outside is lost.
  void add(double amount, Nanoseconds begin, Nanoseconds end) {
    begin = std::min(begin, end - 1);
    const double per_nanosecond = amount / static_cast<double>(end - begin);
    end = std::min(end, to_);
    for (Nanoseconds at = std::max(begin, from_); at < end;) {
      const Nanoseconds step = (at - from_) / step_;
      const Nanoseconds next = std::min(end, from_ + (step + 1) * step_);
      amounts_[static_cast<std::size_t>(step)] += per_nanosecond * static_cast<double>(next - at);
      at = next;
    }
  }

  // Tells each time at which the rate changes, and the new rate per second. It ends at 0.
  template <class Visit>
  void for_each_change(Visit visit) const {
    double last = -1;
    for (Nanoseconds at = from_; at < to_; at += step_) {
      const double rate = amounts_[static_cast<std::size_t>((at - from_) / step_)] * 1e9 /
                          static_cast<double>(std::min(step_, to_ - at));
      if (rate != last) visit(at, last = rate);
    }
    visit(to_, 0);
  }

 private:
  Nanoseconds from_;
  Nanoseconds to_;
  Nanoseconds step_;
  std::vector<double> amounts_;
};

}  // namespace flopwatch::impl::timeline
