// From the paired sample of the main thread's calls to figures for all of them.
#pragma once

#include <span>
#include <vector>

#include "features/waits/pairing.hpp"

namespace flopwatch::impl::waits {

// A call in the sample. Times are in seconds.
struct SampledCall {
  const Node* node = nullptr;
  const CommunicatorLabel* label = nullptr;
  Ticks from = 0;  // with the polls before it that found nothing
  Ticks to = 0;
  Ticks late_until = 0;
  double weight = 1;
  double seconds = 0;
  double bytes = 0;
  // Whether the outcomes of all that it waited for are known. Only then do the rest hold.
  bool is_paired = true;
  bool is_one_way = false;
  bool came_last = false;
  double waited = 0;
  double error = 0;
  double late = 0;  // the late times of different calls do not overlap
};

// In the order in which they were made.
std::vector<SampledCall> calls_in(std::span<const TimedPart> parts,
                                  std::span<const Outcome> outcomes, sample::Threshold threshold,
                                  const Timebase& time);

// What is known exactly of all the calls of one function in one place.
struct CallTotals {
  std::string_view function;
  double calls = 0;
  double seconds = 0;
  double bytes = 0;
};

// Gives the metrics from mpi_wait_time to late_calls. `sampled` are those of these calls.
Values estimate_waiting(const CallTotals& all, std::span<const SampledCall* const> sampled);

}  // namespace flopwatch::impl::waits
