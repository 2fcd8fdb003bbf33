// What recording a timeline did to the run.

#include "analysis/rules.hpp"

#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

Result disturbed_by_timeline(const RunContext& context) {
  const Spread wait = context.run[metric::timeline_wait];
  if (!(wait.max > 0)) return std::nullopt;
  return finding_in(context.run, wait.max, "The program waited for its timeline to be written.",
                    formatted("Rank {} waited {}, which is counted in whatever was open.",
                              wait.max_rank, say::duration(wait.max)),
                    "Give -log_timeline a faster disk, or limit it to some ranks or stages.",
                    wait.max_rank);
}

Result dropped_from_timeline(const RunContext& context) {
  const Spread dropped = context.run[metric::timeline_dropped];
  if (!(dropped.sum > 0)) return std::nullopt;
  return finding_in(
      context.run, unknown, "The timeline stopped early.",
      formatted("It reached its limit or could not be written, and dropped {} calls, sends and "
                "receives, most on rank {}. This report has them all.",
                say::number(dropped.sum), dropped.max_rank),
      "Raise -log_timeline_limit, or choose what to record with -log_timeline_stages.",
      dropped.max_rank);
}

}  // namespace

Rules timeline_rules() {
  return {
      {"timeline-wait", disturbed_by_timeline},
      {"timeline-stopped", dropped_from_timeline, Priority::always},
  };
}

}  // namespace flopwatch::impl::rules
