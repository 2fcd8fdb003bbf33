#pragma once

#include "profile/stacks.hpp"

namespace flopwatch::impl {

// Where the samples show the main thread asleep, in mean seconds over ranks.
struct SampledSleep {
  using Kind = double SampledSleep::*;

  double in_mpi = 0;         // apart from its start
  double in_file_calls = 0;  // those on pipes and sockets too
  double in_openmp = 0;
};
SampledSleep sampled_sleep_of(const Stacks& stacks);

// By node: where its sleep would count, or null.
std::vector<SampledSleep::Kind> kinds_of_calls(const Stacks& stacks);

}  // namespace flopwatch::impl
