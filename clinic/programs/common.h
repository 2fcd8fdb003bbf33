/* What the programs share. Each takes the argument "cured" if its problem has a cure. */
#ifndef FLOPWATCH_CLINIC_COMMON_H
#define FLOPWATCH_CLINIC_COMMON_H

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION __attribute__((noinline)) static

/* Each cell takes about a microsecond. It is a macro, so that its time is its user's own. */
#define COMPUTE(cells)                                      \
  do {                                                      \
    double value = 1;                                       \
    for (long left = (long)(cells)*400; left > 0; --left) { \
      value = value * 0.999 + 0.5;                          \
      __asm__ volatile("" : : "g"(value));                  \
    }                                                       \
  } while (0)

static int rank, ranks, is_cured;

static inline void start(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  is_cured = argc > 1 && strcmp(argv[1], "cured") == 0;
}

static inline void sum_over_ranks(void) {
  double value = 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static inline void check(int is_well) {
  if (!is_well) abort();
}

#endif
