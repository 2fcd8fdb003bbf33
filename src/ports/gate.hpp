// The one global that the public header tests inline.
#pragma once

#include <flopwatch/flopwatch.h>

namespace flopwatch::impl::gate {

enum : int {
  calls = FLOPWATCH_INTERNAL_CALLS,  // begins and ends must reach the library
  work = FLOPWATCH_INTERNAL_WORK,    // flops, counters and MPI calls must
  asked_for = 4,                     // that is so because the user wants it, not just in case
  unknown = 8,                       // the options have not been read yet
  mpi_events = 16,                   // each MPI call is an event
  transfers = 32,                    // a timeline wants each MPI call and message
  files = 64,                        // MPI's calls on files are wanted
  partners = 128,                    // so are the peers of messages, and a sample of the calls
};

inline int get() { return __atomic_load_n(&flopwatch_internal_gate, __ATOMIC_RELAXED); }
inline void set(int bits) { __atomic_store_n(&flopwatch_internal_gate, bits, __ATOMIC_RELAXED); }

}  // namespace flopwatch::impl::gate
