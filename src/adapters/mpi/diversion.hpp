// Leads a running program's MPI calls to the wrappers, for one that was not linked with them.
#pragma once

#include <mpi.h>

namespace flopwatch::impl::mpi {

// Each acts only once, and warns if it fails. The first is for when MPI has started.
void divert_calls();
void divert_starts(decltype(&PMPI_Init) init, decltype(&PMPI_Init_thread) init_thread);

}  // namespace flopwatch::impl::mpi
