// A PETSc log handler that passes stages, events, work and objects on to flopwatch.
// Messages are left to the MPI layer, which sees them all.
#pragma once

#include "adapters/petsc/layout.hpp"

namespace flopwatch::impl::petsc {

// Whether PETSc exports all the running totals that the bridge reads.
bool has_totals();

// Makes `handler` the bridge, of which there can be one at a time. Work from before this call is
// left out. A thread-safe PETSc logs from any thread, and has totals for each.
Error construct_bridge(Object* handler, const Layout& layout, State* state, bool is_thread_safe);

}  // namespace flopwatch::impl::petsc
