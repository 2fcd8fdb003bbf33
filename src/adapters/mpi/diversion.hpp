// Leads a running program's MPI calls to the wrappers, for one that was not linked with them.
//
// Every reference to the MPI library's own definition of a call, under its MPI_ or its PMPI_ name,
// is changed. Whatever bindings and tools a call passes through, it enters the library once, and so
// is counted once.
#pragma once

#include "system/diversion.hpp"

namespace flopwatch::impl::mpi {

// Each acts only once, and warns if it fails. The second is a part of the first.
void divert_calls();
void watch_for_newer_calls();

// The calls of calls.def that this layer's mpi.h lacked, but the program's MPI has, are not
// counted. Adds stand-ins for them that say so.
void add_newer_calls(Diversion& diversion, bool (*is_wrapped)(std::string_view name));

}  // namespace flopwatch::impl::mpi
