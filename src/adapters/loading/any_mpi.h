/* Counting for a language whose MPI calls pass the C entry points by, with whichever MPI the
 * process has loaded. With none, these do nothing. Private: they serve the bindings of the same
 * build. */
#ifndef FLOPWATCH_ANY_MPI_H
#define FLOPWATCH_ANY_MPI_H

#include <flopwatch/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counts from now on, and joins the job when MPI starts, or now if it has. It waits for no rank. */
FLOPWATCH_API void flopwatch_internal_await_mpi(void);
/* The same, and a rank that joined after MPI's start takes rank 0's options if all call this. */
FLOPWATCH_API void flopwatch_internal_join_mpi(void);
/* As the layer's flopwatch_MPI_confine_to. Any MPI passes a communicator as one word. */
FLOPWATCH_API void flopwatch_internal_confine_to(uintptr_t comm);

#ifdef __cplusplus
}
#endif

#endif
