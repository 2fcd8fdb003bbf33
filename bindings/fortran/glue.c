/* What the Fortran module cannot do in Fortran. */
#include <flopwatch/flopwatch.h>

#ifdef FLOPWATCH_LOADS_MPI_LAYER
#include "adapters/loading/any_mpi.h"

/* The packages ask the linker for this symbol, so MPI is counted even in a program with no marks.
 */
__attribute__((constructor, visibility("hidden"))) void flopwatch_fortran_start(void) {
  flopwatch_internal_await_mpi();
}
#endif

/* `status` is NULL if it was left out. The call is then a test and a jump. */
#define FORWARD(call)      \
  if (status == NULL) {    \
    call;                  \
  } else {                 \
    *status = (int)(call); \
  }

void flopwatch_fortran_begin(const flopwatch_event* event, int* status) {
  FORWARD(flopwatch_event_begin(*event))
}

void flopwatch_fortran_end(const flopwatch_event* event, int* status) {
  FORWARD(flopwatch_event_end(*event))
}

void flopwatch_fortran_add_flops(double flops, int* status) { FORWARD(flopwatch_add_flops(flops)) }
