// The calling thread's recorder in the running log.
#pragma once

#include "ports/gate.hpp"
#include "record/recorder.hpp"
#include "runtime/boundary.hpp"

namespace flopwatch::impl::this_thread {

// The thread's recorder. Until it has one, this is `unbound`, whose paths are all closed.
// It is exported for untimed_poll.hpp.
[[gnu::visibility("default")]] extern constinit thread_local FastPaths* paths asm(
    "flopwatch_internal_paths");
extern constinit FastPaths unbound;

// For when one of the paths is open.
inline Recorder& recorder_behind(FastPaths& open) { return static_cast<Recorder&>(open); }

// Null until the thread has recorded something.
inline Recorder* bound_recorder() { return paths != &unbound ? &recorder_behind(*paths) : nullptr; }

// The same without thread-local storage, whose first use may allocate.
const Recorder* recorder_for_signal_handler() noexcept;

// Binds the thread to a recorder if need be, and brings that up to date. Null if the log has
// finished.
Recorder* recorder();

// Brings the recorder up to date if it is this logger's. Takes no lock of the runtime.
void catch_up(const Logger& logger);

// Whether the thread is inside one of the user's callbacks.
inline bool is_in_callback() {
  return bound_recorder() != nullptr && bound_recorder()->is_suspended();
}

// For the child of a fork: forgets the recorder without touching the log.
void abandon_recorder() noexcept;

// Calls `action` with this thread's recorder, unless the log has finished.
template <class Action>
[[gnu::noinline]] Status record(Action action) noexcept {
  try {
    Recorder* const own = paths->is_up_to_date() ? &recorder_behind(*paths) : recorder();
    return own != nullptr && !own->is_suspended() ? action(*own) : FLOPWATCH_OK;
  } catch (...) {
    return report_failure();
  }
}

// The same behind the gate, for calls that the public header does not test inline.
template <class Action>
Status record_if(int gate_bit, Action action) noexcept {
  return (gate::get() & gate_bit) != 0 ? record(action) : FLOPWATCH_OK;
}

}  // namespace flopwatch::impl::this_thread
