/* Counting for a language whose MPI calls pass the C entry points by, with whichever MPI the
 * process has loaded. With none, these do nothing. Private: they serve the bindings of the same
 * build. */
#ifndef FLOPWATCH_ANY_MPI_H
#define FLOPWATCH_ANY_MPI_H

#include <flopwatch/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Joins the job when MPI starts. It does not communicate, and misses an MPI that has started. */
FLOPWATCH_API void flopwatch_internal_await_mpi(void);
/* The same, but if MPI has started it joins now, which is collective. */
FLOPWATCH_API void flopwatch_internal_join_mpi(void);

#ifdef __cplusplus
}
#endif

#endif
