/* Uses files in the way that its argument names. It needs no MPI. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static char bytes[1 << 20] __attribute__((aligned(4096)));

static void require(int holds) {
  if (!holds) abort();
}

static int create(const char* name) { return open(name, O_RDWR | O_CREAT | O_TRUNC, 0640); }
static void put(int file, size_t size) { require(write(file, bytes, size) == (ssize_t)size); }

static void every_call(void) {
  const int file = create("posix");
  const struct iovec pieces[] = {{bytes, 400}, {bytes, 600}};
  put(file, 10);
  require(pwrite(file, bytes, 100, 10) == 100 && writev(file, pieces, 2) == 1000);
  require(pwritev(file, pieces, 2, 1010) == 1000 && fsync(file) == 0 && fdatasync(file) == 0);
  require(pread(file, bytes, sizeof bytes, 0) == 2010 && preadv(file, pieces, 2, 0) == 1000);
  require(read(file, bytes, 7) == 7 && readv(file, pieces, 2) == 993 && close(file) == 0);
  struct stat status;
  require(stat("posix", &status) == 0 && (status.st_mode & 0700) == 0600);

  FILE* stream = fopen("stream", "w");
  for (int i = 0; i < 1000; ++i) fprintf(stream, "%11d\n", i);
  stream = freopen("stream", "r", stream);
  while (fgets(bytes, 100, stream) != NULL) continue;
  fclose(stream);
  stream = fopen("wide", "w");
  fwprintf(stream, L"%ls", L"12345");
  fclose(stream);

  require(open("missing", O_RDONLY) < 0 && errno == ENOENT);
  errno = EDOM;
  put(creat("errno", 0600), 1);
  require(errno == EDOM);
}

static void no_files(void) {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  put(ends[0], 50);
  require(pipe(ends) == 0 && mkfifo("fifo", 0600) == 0);
  put(ends[1], 50);
  put(open("fifo", O_RDWR), 50);
  put(open("/dev/null", O_WRONLY), 50);
  require(symlink("/dev/null", "link") == 0);
  put(open("link", O_WRONLY), 50);
  require(read(open("/proc/self/stat", O_RDONLY), bytes, 50) == 50);
}

/* Each number stands for several things in turn. */
static void reused_descriptors(void) {
  int ends[2];
  const int first = create("first");
  const int second = create("second");
  put(first, 1);
  require(dup2(second, first) == first);
  put(first, 20);
  for (int descriptor = 3; descriptor < 2000; ++descriptor) close(descriptor);
  require(pipe(ends) == 0 && ends[1] == second);
  put(second, 300);
  closefrom(3);
  require(create("third") == first && dup(first) == second);
  put(second, 4000);
  closefrom(3);
  closedir(fdopendir(open(".", O_RDONLY)));
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == first);
  put(first, 300);
  closefrom(3);
  FILE* const mapped = fopen("third", "rm");
  require(fgetc(mapped) == 0 && fclose(mapped) == 0);
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  put(first, 300);
}

static void direct(void) {
  int file = open("direct", O_WRONLY | O_CREAT | O_DIRECT, 0600);
  if (file < 0) file = create("direct"); /* not every file system has it */
  put(file, sizeof bytes);
}

static void many_files(void) {
  const int log = create("log");
  for (int i = 0; i < 3000; ++i) {
    char name[16];
    snprintf(name, sizeof name, "%d", i);
    const int file = create(name);
    put(file, 2);
    close(file);
    require(pwrite(log, bytes, sizeof bytes, 0) == sizeof bytes && unlink(name) == 0);
  }
}

static volatile sig_atomic_t handled;
static void write_in_a_handler(int signal) {
  char name[] = "handler0";
  name[7] = (char)('0' + handled % 10);
  if (handled == 500) return;
  const int file = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
  put(file, signal == SIGALRM ? 3 : 0);
  close(file);
  handled = handled + 1;
}

/* The signals arrive inside the allocator, and inside other calls on files. */
static void handlers(void) {
  const struct itimerval often = {{0, 200}, {0, 200}};
  signal(SIGALRM, write_in_a_handler);
  setitimer(ITIMER_REAL, &often, NULL);
  while (handled < 500) {
    FILE* const stream = fopen("main", "w");
    fputs("text", stream);
    fclose(stream);
  }
  signal(SIGALRM, SIG_IGN);
}

static void note_clean_up(void* file) { put(*(int*)file, 5); }
static void* read_for_ever(void* end) {
  int file = create("cancelled");
  pthread_cleanup_push(note_clean_up, &file);
  require(read(*(int*)end, bytes, 1) < 0);
  pthread_cleanup_pop(0);
  return NULL;
}

static sigjmp_buf way_out;
static void jump_out(int signal) { siglongjmp(way_out, signal); }

static void interrupted_reads(void) {
  static int ends[2];
  pthread_t thread;
  void* result = NULL;
  require(pipe(ends) == 0 && pthread_create(&thread, NULL, read_for_ever, ends) == 0);
  while (access("cancelled", F_OK) != 0) continue;
  require(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
  require(result == PTHREAD_CANCELED); /* NOLINT(performance-no-int-to-ptr) */

  signal(SIGALRM, jump_out);
  if (sigsetjmp(way_out, 1) == 0) {
    ualarm(1000, 0);
    require(read(ends[0], bytes, 1) < 0);
  }
  put(create("afterwards"), 6);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*play)(void);
  } ways[] = {{"every_call", every_call},
              {"no_files", no_files},
              {"reused_descriptors", reused_descriptors},
              {"direct", direct},
              {"many_files", many_files},
              {"handlers", handlers},
              {"interrupted_reads", interrupted_reads}};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; ++i) {
    if (argc == 2 && strcmp(argv[1], ways[i].name) == 0) ways[i].play();
  }
  while (clock() < CLOCKS_PER_SEC / 8) continue; /* a shorter program gets no profile */
  return 0;
}
