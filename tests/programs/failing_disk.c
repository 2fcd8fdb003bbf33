/* Preloaded, it plays a file server. While the file "full" exists, fsync fails; it leaves the file
 * "refused" when it has done so twice. While "stalled" exists, fsync does not return. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int fsync(int fd) {
  static int refusals;
  (void)fd;
  while (access("stalled", F_OK) == 0) usleep(1000);
  if (access("full", F_OK) != 0) return 0;
  if (++refusals == 2) close(creat("refused", 0666));
  errno = ENOSPC;
  return -1;
}
