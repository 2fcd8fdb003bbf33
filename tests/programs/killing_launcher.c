/* Stands in for the library of a launcher that, like Slurm, answers an abort with SIGKILL. */
#include <signal.h>

int PMI_Abort(int code, const char* message) {
  (void)code, (void)message;
  return raise(SIGKILL);
}
