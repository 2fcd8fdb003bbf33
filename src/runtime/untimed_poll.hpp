// The recorder's part in a poll that goes untimed. The MPI layer compiles it into its wrappers,
// since two calls into the library would cost more than the poll itself.
#pragma once

#include "runtime/this_thread.hpp"

namespace flopwatch::impl {

// `bits` are the gate's.
inline Tag tag_of(const MpiFunction& function, int bits) {
  if ((bits & gate::mpi_events) == 0) [[unlikely]] {
    return tag::of_mpi_call;
  }
  return tag::of_mpi_event(function.event.load(std::memory_order_relaxed));
}

namespace untimed_poll {

inline bool is_possible() { return this_thread::paths->calls() == FastPaths::Calls::in_budget; }

// Right after `is_possible`. Where these two return false, the AdapterHost's are needed.
// `may` has the caller's own conditions, which a poll that is timed need not pay for.
template <class May>
[[gnu::always_inline]] inline bool try_enter(const MpiFunction& function, Envelope envelope,
                                             May may) {
  return this_thread::recorder_behind(*this_thread::paths)
      .try_enter_untimed_poll(tag_of(function, gate::get()), function, envelope, may);
}
[[gnu::always_inline]] inline bool try_leave() {
  FastPaths& paths = *this_thread::paths;
  if (paths.calls() != FastPaths::Calls::in_budget) [[unlikely]] {
    return false;
  }
  return this_thread::recorder_behind(paths).try_leave_untimed_poll();
}

}  // namespace untimed_poll
}  // namespace flopwatch::impl
