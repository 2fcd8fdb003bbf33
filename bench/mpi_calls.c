/* What the wrappers add to an MPI call: the same loops through MPI_* and through PMPI_*.
 * Rank 0 talks to itself, so that no network hides the difference. */
#include <flopwatch/flopwatch.h>
#include <mpi.h>

#include "timing.h"

static double sent, received;

/* Each loop makes REPEATS calls. */
#define DEFINE_LOOPS(kind, P)                                                                \
  static void kind##_sendrecv(void) {                                                        \
    for (int i = 0; i < REPEATS; ++i) {                                                      \
      P##Sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, \
                  MPI_STATUS_IGNORE);                                                        \
    }                                                                                        \
  }                                                                                          \
  static void kind##_nonblocking(void) {                                                     \
    for (int i = 0; i < REPEATS / 4; ++i) {                                                  \
      MPI_Request receiving;                                                                 \
      MPI_Request sending;                                                                   \
      P##Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &receiving);                   \
      P##Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &sending);                         \
      P##Wait(&receiving, MPI_STATUS_IGNORE);                                                \
      P##Wait(&sending, MPI_STATUS_IGNORE);                                                  \
    }                                                                                        \
  }                                                                                          \
  static void kind##_allreduce(void) {                                                       \
    for (int i = 0; i < REPEATS; ++i) {                                                      \
      P##Allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);                 \
    }                                                                                        \
  }

DEFINE_LOOPS(wrapped, MPI_)
DEFINE_LOOPS(bare, PMPI_)

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  flopwatch_init(argc, argv);
  const flopwatch_event event = flopwatch_event_register("Communicate");
  flopwatch_event_begin(event);
  for (int turn = 0; turn < 3; ++turn) {
    print_best("sendrecv", wrapped_sendrecv);
    print_best("sendrecv_bare", bare_sendrecv);
    print_best("nonblocking", wrapped_nonblocking);
    print_best("nonblocking_bare", bare_nonblocking);
    print_best("allreduce", wrapped_allreduce);
    print_best("allreduce_bare", bare_allreduce);
  }
  flopwatch_event_end(event);
  MPI_Finalize();
  return 0;
}
