/* The types and constants of flopwatch's C interface. Include <flopwatch/flopwatch.h> instead. */
#ifndef FLOPWATCH_TYPES_H
#define FLOPWATCH_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define FLOPWATCH_VERSION "0.1.0"

typedef int32_t flopwatch_event;   /* something timed, such as a matrix product */
typedef int32_t flopwatch_stage;   /* a phase of the run, with a table of its own */
typedef int32_t flopwatch_class;   /* a group of events that are switched together */
typedef int32_t flopwatch_counter; /* a kind of work besides flops, such as cells or bytes read */

typedef int32_t flopwatch_handler; /* something that listens to events; it lasts for one log */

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
  FLOPWATCH_FAILED = 7,     /* out of memory, or a failure to communicate */
  FLOPWATCH_UNAVAILABLE = 8 /* another profiler is not loaded, or was left out of the build */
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
  double sync_time;   /* seconds in the barriers of -log_sync */
  double heap_change; /* these four are the columns of -log_view_memory, in bytes */
  double passing_memory;
  double peak_rise;
  double resident_change;
  double dof[8]; /* for one stage; -1 where not set */
  double errors[8];
  double gpu_flops; /* these are among the flops too */
  double gpu_time;  /* seconds, of the spans that the device has finished */
  double copies_to_gpu;
  double bytes_to_gpu;
  double copies_from_gpu;
  double bytes_from_gpu;
  double reserved[25]; /* room to grow without changing the size */
} flopwatch_figures;

/* Returns when all ranks of some group have called it. <flopwatch/mpi.h> has the one for MPI. */
typedef void (*flopwatch_barrier)(intptr_t context);

/* Something that the program creates and destroys, such as a matrix. The program holds this. */
typedef struct flopwatch_object {
  int64_t id; /* counts up from 1 in the process */
  flopwatch_class group;
  /* The rest is the program's to set. */
  flopwatch_barrier barrier; /* over the ranks that share the object, for -log_sync */
  intptr_t barrier_context;
  void* user;
  int64_t reserved[3];
} flopwatch_object;

/* What a handler is told. It is valid during the callback, and may gain fields at its end. */
typedef struct flopwatch_moment {
  flopwatch_event event; /* FLOPWATCH_INVALID if it concerns none */
  flopwatch_stage
      stage; /* the one that the event began in, the one pushed or popped, or the current one */
  int32_t thread; /* 0 is the main thread; a finished thread's number is reused */
  double seconds; /* since flopwatch was loaded */
  double flops;   /* this thread's total so far */
  const flopwatch_object* objects[4]; /* NULL where there is none */
} flopwatch_moment;

typedef void (*flopwatch_callback)(void* state, const flopwatch_moment* moment);

/* A handler of the program's own. Any callback may be NULL. More may be added at the end, so start
 * from FLOPWATCH_CALLBACKS_INIT, which records the size that the program was built with. */
typedef struct flopwatch_callbacks {
  size_t size;
  flopwatch_callback begin;
  flopwatch_callback end;
  flopwatch_callback push;
  flopwatch_callback pop;
  flopwatch_callback sync;
  flopwatch_callback object_create;
  flopwatch_callback object_destroy;
  void (*view)(void* state, const char* spec); /* from flopwatch_handler_view */
  void (*destroy)(void* state);                /* the last call, when no other is under way */
} flopwatch_callbacks;

#define FLOPWATCH_CALLBACKS_INIT \
  { sizeof(flopwatch_callbacks), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL }

typedef flopwatch_handler (*flopwatch_handler_factory)(void* context);

/* What flopwatch_handler_send can send. */
typedef enum flopwatch_happening {
  FLOPWATCH_BEGIN,
  FLOPWATCH_END,
  FLOPWATCH_PUSH,
  FLOPWATCH_POP,
  FLOPWATCH_SYNC,
  FLOPWATCH_OBJECT_CREATE,
  FLOPWATCH_OBJECT_DESTROY
} flopwatch_happening;

/* Is given a whole report. */
typedef void (*flopwatch_writer)(void* context, const char* text, size_t size);

/* A block that may run once to warm up before it is measured. The fields are for reading. */
typedef struct flopwatch_preload {
  int pass;      /* 0 is the warm-up, if last_pass is 1 */
  int last_pass; /* 1 if the block is to be warmed up, now or earlier; else 0 */
  flopwatch_stage first_stage;
  int in_a_pass;
  int64_t reserved[2];
} flopwatch_preload;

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
