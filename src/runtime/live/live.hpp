// Helper threads that keep this rank's snapshots current, and write its last words: one for
// -log_live, and one for the snapshots that stand in for a report (backup.hpp).
//
// Only those threads touch the file system. Others ask them, and wait a bounded time, so neither a
// stalled file server nor a signal that arrives under a lock can hang the program.
#pragma once

#include <memory>

#include "runtime/job/membership.hpp"
#include "runtime/log.hpp"

namespace flopwatch::impl::live {

// Starts, changes or stops the snapshots, as the log's options now say. Safe from any thread.
void follow_options(const std::shared_ptr<const Log>& log, const Membership& member);

// For a log that is about to close: writes the final snapshot of -log_live. Returns the signal of a
// time limit that the program has had and handled, or 0.
std::uint8_t end(Ending ending);
// Its final figures then stand in for the report, until that has been written.
void hold(std::shared_ptr<const Profile> last);
enum class Backup : std::uint8_t { is_removed, is_kept, is_kept_and_announced };
void end_backup(Backup fate);

// These two are safe in a signal handler. The second is for an exit at which the reports cannot be
// written as usual.
void about_to_abort(int code) noexcept;
void about_to_exit() noexcept;

// The child has no helper thread, and must not wait for one.
void after_fork_in_child();

}  // namespace flopwatch::impl::live
