/* Preloaded, it plays a file server. While the file "full" exists, fsync fails, and the disk has no
 * room; it leaves the file "refused" when fsync has failed twice. While "stalled" exists, neither
 * fsync nor a question about the disk returns; they leave the file "asked". */
#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

static int is_full(void) {
  if (access("stalled", F_OK) == 0) close(creat("asked", 0666));
  while (access("stalled", F_OK) == 0) usleep(1000);
  return access("full", F_OK) == 0;
}

int fsync(int fd) {
  static int refusals;
  (void)fd;
  if (!is_full()) return 0;
  if (++refusals == 2) close(creat("refused", 0666));
  errno = ENOSPC;
  return -1;
}

/* Even when full, it has a megabyte left. */
int fstatvfs(int fildes, struct statvfs* buf) {
  (void)fildes;
  *buf = (struct statvfs){
      .f_frsize = 1000, .f_blocks = 1000000, .f_bavail = is_full() ? 1000 : 500000};
  return 0;
}
