/* The types and constants of flopwatch's C interface. Include <flopwatch/flopwatch.h> instead. */
#ifndef FLOPWATCH_TYPES_H
#define FLOPWATCH_TYPES_H

#include <stdint.h>

#define FLOPWATCH_VERSION "0.1.0"

typedef int32_t flopwatch_event;   /* something timed, such as a matrix product */
typedef int32_t flopwatch_stage;   /* a phase of the run, with a table of its own */
typedef int32_t flopwatch_class;   /* a group of events that are switched together */
typedef int32_t flopwatch_counter; /* a kind of work besides flops, such as cells or bytes read */

enum {
  FLOPWATCH_MAIN_STAGE = 0,
  FLOPWATCH_INVALID = -1,
  FLOPWATCH_CURRENT_STAGE = -2, /* of the calling thread */
  FLOPWATCH_ALL_STAGES = -3
};

/* Checking a status is optional: while recording, misuse is also warned about and reported. */
typedef enum flopwatch_status {
  FLOPWATCH_OK = 0,
  FLOPWATCH_BAD_HANDLE = 1,
  FLOPWATCH_BAD_ARGUMENT = 2,
  FLOPWATCH_UNMATCHED = 3, /* an end without a begin, or a pop without a push */
  FLOPWATCH_OVER_LIMIT = 4,
  FLOPWATCH_NOT_RECORDING = 5,
  FLOPWATCH_CANNOT_WRITE = 6,
  FLOPWATCH_FAILED = 7 /* out of memory, or a failure to communicate */
} flopwatch_status;

/* What one rank did in an event or a stage. Everything but the times is summed over threads. */
typedef struct flopwatch_figures {
  int64_t count;      /* outermost begins; for a stage, pushes */
  int64_t open;       /* on how many threads the event is open */
  double time;        /* seconds, on the busiest thread */
  double thread_time; /* seconds, summed over threads */
  double mpi_time;    /* seconds inside MPI, on the thread that spent most there */
  double flops;
  double sends;
  double sent_bytes;
  double receives;
  double received_bytes;
  double reductions;
  double reduction_bytes;
  double reserved[20]; /* room to grow without changing the size */
} flopwatch_figures;

#ifdef __GNUC__
#define FLOPWATCH_INTERNAL_EXPORT __attribute__((visibility("default")))
#else
#define FLOPWATCH_INTERNAL_EXPORT
#endif

/* Where the compiler can, it calls the library without the jump through the linker's table. */
#ifdef __has_attribute
#if __has_attribute(noplt)
#define FLOPWATCH_API FLOPWATCH_INTERNAL_EXPORT __attribute__((noplt))
#endif
#endif
#ifndef FLOPWATCH_API
#define FLOPWATCH_API FLOPWATCH_INTERNAL_EXPORT
#endif

#endif /* FLOPWATCH_TYPES_H */
