/* pausing MOMENT [STATUS]: waits "before", "during" or "after" its use of MPI until the file "go"
 * exists, with a signal blocked. With "no MPI" it skips all that. With a STATUS it ends as a signal
 * handler would that has interrupted malloc. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local volatile int is_in_a_handler;

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void* __libc_malloc(size_t size);

void* malloc(size_t size) {
  if (is_in_a_handler) abort();
  return __libc_malloc(size);
}

static void pause_if(int is_wanted) {
  if (!is_wanted) return;
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, SIGWINCH);
  sigprocmask(SIG_BLOCK, &one, NULL);
  puts("paused");
  fflush(stdout);
  while (access("go", F_OK) != 0) usleep(1000);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "no MPI") != 0) {
    pause_if(strcmp(argv[1], "before") == 0);
    MPI_Init(NULL, NULL);
    pause_if(strcmp(argv[1], "during") == 0);
    MPI_Finalize();
    pause_if(strcmp(argv[1], "after") == 0);
  }
  if (argc < 3) return 0;
  is_in_a_handler = 1;
  _exit(atoi(argv[2]));
}
