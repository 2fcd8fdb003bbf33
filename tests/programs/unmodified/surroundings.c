/* Prints what a program can see of its surroundings. It works with or without an MPI library. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

extern int MPI_Init(int* argc, char*** argv) __attribute__((weak));
extern int MPI_Finalize(void) __attribute__((weak));

static volatile sig_atomic_t signals_heard;
static void hear(int number) { signals_heard += number == SIGINT; }

int main(int argc, char** argv) {
  const char* const names[] = {"MPI_Init", "MPI_Init_thread", "PMPI_Init", "PetscInitialize"};
  for (int i = 0; i < 4; ++i) printf("%s: %d\n", names[i], dlsym(RTLD_DEFAULT, names[i]) != NULL);
  if (MPI_Init != NULL) MPI_Init(&argc, &argv);

  for (int number = 1; number < 32; ++number) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    printf("signal %d: %d %x\n", number, action.sa_handler == SIG_DFL,
           action.sa_flags & SA_SIGINFO);
  }
  printf("was default: %d\n", signal(SIGINT, hear) == SIG_DFL);
  raise(SIGINT);
  printf("heard: %d, was own: %d\n", signals_heard, signal(SIGINT, SIG_DFL) == hear);

  /* Some programs silence a library like this. Their next file then takes its place. */
  close(STDERR_FILENO);
  dprintf(open("result", O_WRONLY | O_CREAT | O_TRUNC, 0600), "the program's own");
  return MPI_Finalize != NULL ? MPI_Finalize() : 0;
}
