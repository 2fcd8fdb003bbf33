/* After five barriers, the last rank ends as the first argument says. The others wait for it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((weak)) int PMI_Abort(int code, const char* message);

static const char* how;
static int* volatile nowhere;
static int is(const char* scenario) { return strcmp(how, scenario) == 0; }

/* NOLINTNEXTLINE(bugprone-signal-handler): programs do */
static void exit_at_once(int signal) { exit(signal); }
static void take_note(int signal) { (void)signal; }

static sigjmp_buf way_back;
static void jump_back(int signal) { siglongjmp(way_back, signal); }

/* Failures that the program gets over: an instruction that it tries out, and a missing helper. */
static void stumble(void) {
  signal(SIGILL, jump_back);
  if (sigsetjmp(way_back, 1) == 0) raise(SIGILL);
  if (vfork() == 0) _exit(127); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
}

static void wait_to_be_killed(int rank) {
  char name[32];
  snprintf(name, sizeof name, "rank%d.pid%d", rank, (int)getpid());
  fclose(fopen(name, "w"));
  for (;;) pause();
}

static void come_to_grief(int size) {
  if (is("abort")) MPI_Abort(MPI_COMM_WORLD, 7);
  if (is("exit")) exit(3);
  if (is("fault")) *nowhere = 1;
  if (is("quick")) quick_exit(3);
  if (is("_exit")) _exit(3);
  if (is("launcher") && PMI_Abort != NULL) PMI_Abort(9, "fatal error");
  if (is("error")) MPI_Send(&size, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  if (is("handler")) signal(SIGALRM, exit_at_once), raise(SIGALRM);
  if (is("stumble")) stumble();
  if (is("limit")) signal(SIGTERM, take_note);
  if (is("limit") || is("term")) raise(SIGTERM);
  if (is("kill")) raise(SIGKILL);
}

int main(int argc, char** argv) {
  how = argv[1];
  if (is("bad_input")) return 2;
  if (is("help")) return 0;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = 0; i < 5; ++i) MPI_Barrier(MPI_COMM_WORLD);
  if (is("waiting")) wait_to_be_killed(rank);
  if (rank == size - 1) come_to_grief(size);
  MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Finalize();
  if (is("late_fault") && rank == size - 1) *nowhere = 1;
  return is("failure") && rank == size - 1 ? 4 : 0;
}
