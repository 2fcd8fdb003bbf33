/* What a program links in place of one MPI's layer, to have the layer chosen when it starts. */
#include "adapters/loading/any_mpi.h"

/* The package asks the linker for this symbol, which pulls the file out of its archive. */
__attribute__((constructor, visibility("hidden"))) void flopwatch_any_mpi_start(void) {
  flopwatch_internal_await_mpi();
}

/* For petscsys.h. */
__attribute__((visibility("hidden"))) void flopwatch_MPI_confine_to(uintptr_t comm) {
  flopwatch_internal_confine_to(comm);
}
