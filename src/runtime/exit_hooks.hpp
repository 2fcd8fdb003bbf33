// The final report is written after the program's static objects and exit handlers have gone. What
// depends on those is done earlier: before the ones that exist when these are called.
#pragma once

namespace flopwatch::impl {

// Whether the program is exiting from a signal handler or from inside flopwatch. This thread must
// then neither allocate nor lock.
bool may_hold_a_lock() noexcept;

// Destroys the handlers that run the user's code, or another profiler's.
void end_callbacks_at_exit();

// See Handler::flush.
void flush_handlers_at_exit();

}  // namespace flopwatch::impl
