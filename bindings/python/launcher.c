/* The wheel's `flopwatch` among the scripts. It becomes the command inside the package. A script in
 * Python would take a tenth of a second on every rank, and change the program's environment. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* From the scripts' folder: in an environment or a user's site, in Debian's, and under --target. */
static const char* const places[] = {"../lib/" PYTHON "/site-packages",
                                     "../lib64/" PYTHON "/site-packages",
                                     "../lib/" PYTHON "/dist-packages", ".."};

int main(int argc, char** argv) {
  (void)argc;
  char own[PATH_MAX] = "";
  char* const end = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
  if (end != NULL) *end = '\0';
  for (size_t i = 0; i < sizeof places / sizeof *places; ++i) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "%s/%s/flopwatch/bin/flopwatch", own, places[i]);
    execv(command, argv);
  }
  fprintf(stderr, "flopwatch: the package is not beside %s; use 'python -m flopwatch'\n", own);
  return 2;
}
