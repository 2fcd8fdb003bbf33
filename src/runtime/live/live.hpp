// -log_live: a helper thread that keeps this rank's snapshot current, and writes its last words.
//
// Only that thread touches the file system. Others ask it, and wait a bounded time, so neither a
// stalled file server nor a signal that arrives under a lock can hang the program.
#pragma once

#include <memory>

#include "runtime/job/membership.hpp"
#include "runtime/log.hpp"

namespace flopwatch::impl::live {

// Starts, changes or stops the snapshots, as the log's options now say. Safe from any thread.
void follow_options(const std::shared_ptr<const Log>& log, const Membership& member);

// Writes the final snapshot of a log that is about to close.
void end(Ending ending);

void about_to_abort(int code) noexcept;

// The child has no helper thread, and must not wait for one.
void after_fork_in_child();

}  // namespace flopwatch::impl::live
