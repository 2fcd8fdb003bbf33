/* Spends its time in known functions. With WITH_MPI, it is a job of two ranks. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "../spin.h"

static volatile int calls; /* counting after a call keeps its frame */

__attribute__((noinline)) static void relax_cells(double seconds) { spin(seconds); }

__attribute__((noinline)) static void doze(void) {
  usleep(400000);
  ++calls;
}

__attribute__((noinline)) static void solve(void) {
  relax_cells(0.3);
  ++calls;
}

static void use_library(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  void (*work)(double) = NULL;
  if (library == NULL) abort();
  *(void**)&work = dlsym(library, name);
  work(0.4);
  dlclose(library);
}

static void count_signal(int signal) { calls += signal == SIGURG; }

static void take_signal(void) {
  struct sigaction seen;
  sigaction(SIGURG, NULL, &seen);
  solve();
  const int was_default = seen.sa_handler == SIG_DFL && signal(SIGURG, count_signal) == SIG_DFL;
  calls = 0;
  relax_cells(0.2);
  printf("default %d, signals %d\n", was_default, calls);
}

static void set_small_stack(void) {
  char* pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t stack = {pages + 4096, 0, 2048};
  mprotect(pages, 4096, PROT_NONE);
  sigaltstack(&stack, NULL);
}

static void solve_with_signals_blocked(void) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &usual);
  solve();
  sigprocmask(SIG_SETMASK, &usual, NULL);
}

#ifdef WITH_MPI
__attribute__((noinline)) static void exchange_halo(int rank, int tag) {
  MPI_Request request;
  int value = 0;
  MPI_Irecv(&value, 1, MPI_INT, 1 - rank, tag + rank, MPI_COMM_WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 8 - rank, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* the waiting line */
  ++calls;
}

static void as_job(int hangs) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) solve();
  exchange_halo(rank, hangs ? 20 : 7);
  MPI_Finalize();
}
#endif

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    if (strcmp(step, "solve") == 0) solve();
    if (strcmp(step, "doze") == 0) doze();
    if (strcmp(step, "signal") == 0) take_signal();
    if (strcmp(step, "small_stack") == 0) set_small_stack();
    if (strcmp(step, "blocked") == 0) solve_with_signals_blocked();
    if (strcmp(step, "unshare") == 0) printf("%d\n", unshare(CLONE_NEWUSER));
    if (strcmp(step, "library") == 0) use_library(argv[i + 1], argv[i + 2]);
#ifdef WITH_MPI
    if (strcmp(step, "job") == 0 || strcmp(step, "hang") == 0) as_job(step[0] == 'h');
#endif
  }
  return 0;
}
