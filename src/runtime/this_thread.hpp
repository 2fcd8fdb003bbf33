// The calling thread's seat in the running log.
#pragma once

#include "ports/gate.hpp"
#include "record/recorder.hpp"
#include "runtime/boundary.hpp"

namespace flopwatch::impl::this_thread {

// Null until the thread has recorded something.
extern constinit thread_local Recorder* seated_recorder;

// Takes a seat if need be, and brings the recorder up to date. Null if the log has finished.
Recorder* recorder();

// Brings the recorder up to date if the thread is seated in this logger. Takes no lock of the
// runtime.
void catch_up(const Logger& logger);

// Whether the thread is inside one of the user's callbacks.
inline bool is_in_callback() {
  return seated_recorder != nullptr && seated_recorder->is_suspended();
}

// For the child of a fork: forgets the seat without touching the log.
void abandon_seat() noexcept;

template <class Action>
[[gnu::noinline, gnu::cold]] Status record_slowly(Action action) noexcept {
  try {
    Recorder* seated = recorder();
    return seated != nullptr && !seated->is_suspended() ? action(*seated) : FLOPWATCH_OK;
  } catch (...) {
    return report_failure();
  }
}

// Calls `action` with this thread's recorder, unless the log has finished.
template <class Action>
[[gnu::always_inline]] inline Status record(Action action) noexcept {
  Recorder* seated = seated_recorder;
  if (seated == nullptr || !seated->up_to_date()) [[unlikely]] {
    return record_slowly(action);
  }
  try {
    return action(*seated);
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
