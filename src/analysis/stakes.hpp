// Shares a run's seconds out among its findings.
#pragma once

#include <vector>

#include "analysis/rules.hpp"

namespace flopwatch::impl::rules {

struct Match {
  const Rule* rule;
  Finding finding;

  double stake() const { return known_or(finding.seconds, 0); }
};

// Leaves out those with little at stake, and effects that the others explain. A cause whose seconds
// another has mostly taken stays, without a stake.
void settle_stakes(std::vector<Match>& matches, const RunContext& context);

}  // namespace flopwatch::impl::rules
