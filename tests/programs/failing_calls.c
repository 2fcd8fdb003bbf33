/* Preloaded, it fails the allocation or the file operation whose number is in FAIL_ALLOCATION or
 * FAIL_FILE, and with FAIL_FOR_GOOD all later ones too. With FAIL_ONLY_FLOPWATCH, only that
 * library's own calls count, and with FAIL_FROM_SIZE only allocations of that many bytes. The first
 * failure leaves the file "failed". */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* memory, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

typedef long (*system_call)(long, ...);

static system_call real_syscall(void) {
  static system_call real;
  if (real == NULL) *(void**)&real = dlsym(RTLD_NEXT, "syscall");
  if (real == NULL) abort();
  return real;
}

static int is_of_flopwatch(void* code) {
  Dl_info place;
  return dladdr(code, &place) != 0 && strstr(place.dli_fname, "libflopwatch") != NULL;
}

/* Until libstdc++ has its reserve for exceptions, no C++ code survives having no memory at all. */
static int libraries_have_started;
__attribute__((constructor)) static void note_start(void) { libraries_have_started = 1; }

static int fails(const char* variable, void* caller, int error) {
  static long calls;
  const char* const first = getenv(variable);
  if (first == NULL || (getenv("FAIL_ONLY_FLOPWATCH") && !is_of_flopwatch(caller))) return 0;
  if (getenv("FAIL_FOR_GOOD") && !libraries_have_started) return 0;
  const long call = __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
  if (call < atol(first) || (call > atol(first) && !getenv("FAIL_FOR_GOOD"))) return 0;
  if (call == atol(first))
    real_syscall()(SYS_close, real_syscall()(SYS_openat, AT_FDCWD, "failed", O_CREAT, 0666));
  errno = error;
  return 1;
}

static int is_large(size_t size) {
  const char* const least = getenv("FAIL_FROM_SIZE");
  return least == NULL || size >= (size_t)atol(least);
}

#define ALLOCATE(call) \
  (is_large(size) && fails("FAIL_ALLOCATION", __builtin_return_address(0), ENOMEM) ? NULL : (call))
#define OPERATE(...) \
  (fails("FAIL_FILE", __builtin_return_address(0), EIO) ? -1 : real_syscall()(__VA_ARGS__))

void* malloc(size_t size) { return ALLOCATE(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return ALLOCATE(__libc_calloc(count, size)); }
void* realloc(void* memory, size_t size) { return ALLOCATE(__libc_realloc(memory, size)); }
void* aligned_alloc(size_t alignment, size_t size) {
  return ALLOCATE(__libc_memalign(alignment, size));
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t); /* NOLINT(clang-analyzer-valist.Uninitialized) */
  va_end(rest);
  return (int)OPERATE(SYS_openat, AT_FDCWD, path, flags, mode);
}
ssize_t write(int file, const void* bytes, size_t size) {
  return OPERATE(SYS_write, file, bytes, size);
}
ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return OPERATE(SYS_pwrite64, file, bytes, size, offset);
}
int fsync(int file) { return (int)OPERATE(SYS_fsync, file); }
int close(int file) { /* it is closed even when it fails */
  const int result = (int)real_syscall()(SYS_close, file);
  return fails("FAIL_FILE", __builtin_return_address(0), EIO) ? -1 : result;
}
long syscall(long number, ...) { /* file threads open and close this way */
  long with[6];
  va_list rest;
  va_start(rest, number);
  for (int i = 0; i < 6; ++i) with[i] = va_arg(rest, long);
  va_end(rest);
  if (number == SYS_close) return close((int)with[0]);
  if (number == SYS_openat) return OPERATE(number, with[0], with[1], with[2], with[3]);
  return real_syscall()(number, with[0], with[1], with[2], with[3], with[4], with[5]);
}
int mkdir(const char* path, mode_t mode) { return (int)OPERATE(SYS_mkdirat, AT_FDCWD, path, mode); }
int rename(const char* from, const char* to) {
  return (int)OPERATE(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
