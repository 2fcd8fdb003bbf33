/* Barriers over MPI communicators, for -log_sync. Only this header of flopwatch needs mpi.h. */
#ifndef FLOPWATCH_MPI_H
#define FLOPWATCH_MPI_H

#include <flopwatch/flopwatch.h>
#include <mpi.h>

static inline void flopwatch_mpi_barrier(intptr_t comm) {
  PMPI_Barrier(MPI_Comm_f2c((MPI_Fint)comm));
}

/* flopwatch_event_sync over a communicator. */
static inline flopwatch_status flopwatch_event_sync_on(flopwatch_event event, MPI_Comm comm) {
  return flopwatch_event_sync(event, flopwatch_mpi_barrier, MPI_Comm_c2f(comm));
}

/* Events that begin with this object first will synchronise over the communicator, which must
 * not be freed before the last of them. */
static inline void flopwatch_object_set_comm(flopwatch_object* object, MPI_Comm comm) {
  object->barrier = flopwatch_mpi_barrier;
  object->barrier_context = MPI_Comm_c2f(comm);
}

#endif /* FLOPWATCH_MPI_H */
