// -log_timeline: when a log's timeline starts and ends, and when the ranks align their clocks.
// Safe from any thread.
#pragma once

#include <memory>

#include "runtime/job/membership.hpp"
#include "runtime/log.hpp"

namespace flopwatch::impl::timelines {

// Starts, changes or ends the timeline, as the log's settings now say.
void follow_options(const std::shared_ptr<Log>& log, const Membership& member);

// Writes the rest of the timeline of a log that is about to close. What is open ends at that time.
void end(Ticks at);

// Collective, at the start and at the end of a job. It also adds to the files that have been
// written.
void align(Job& job, const Clock& clock);

void about_to_abort() noexcept;

// The child has no writer, and must not wait for one.
void after_fork_in_child();

}  // namespace flopwatch::impl::timelines
