// A PETSc log handler that passes stages, events, work and objects on to flopwatch.
// Messages are left to the MPI layer, which sees them all.
#pragma once

#include <petsc/private/loghandlerimpl.h>

namespace flopwatch::impl::petsc {

// The constructor of the handler's type. Work from before this call is left out.
PetscErrorCode construct_bridge(PetscLogHandler handler);

}  // namespace flopwatch::impl::petsc
