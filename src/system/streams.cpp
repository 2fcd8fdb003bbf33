#include "system/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

constinit std::atomic<Rank> signing_rank{-1};
constinit std::array<bool, 3> closed_at_start{};

// Flushes the stream, and says whether its descriptor is still the stream's. Another thread may
// hold the stream for good, and then the order of output is the lesser matter.
bool make_ready(std::FILE* stream, int descriptor) {
  if (closed_at_start[static_cast<std::size_t>(descriptor)] || fileno_unlocked(stream) < 0)
    return false;
  if (ftrylockfile(stream) == 0) {
    std::fflush(stream);
    funlockfile(stream);
  }
  return true;
}

}  // namespace

std::error_code write_all(int descriptor, std::string_view text) noexcept {
  sigset_t raised_by_writes;
  sigemptyset(&raised_by_writes);
  sigaddset(&raised_by_writes, SIGPIPE);
  sigaddset(&raised_by_writes, SIGXFSZ);
  sigset_t hosts_mask;
  pthread_sigmask(SIG_BLOCK, &raised_by_writes, &hosts_mask);
  const std::error_code error = write_unshielded(descriptor, text);
  if (error == std::errc::broken_pipe || error == std::errc::file_too_large) {
    const timespec no_wait{};
    sigtimedwait(&raised_by_writes, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &hosts_mask, nullptr);
  return error;
}

bool can_raise_signals(int descriptor) noexcept {
  struct stat file {};
  rlimit limit{};
  return fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
         getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

std::error_code write_unshielded(int descriptor, std::string_view text) noexcept {
  if ((descriptor == STDOUT_FILENO && !make_ready(stdout, descriptor)) ||
      (descriptor == STDERR_FILENO && !make_ready(stderr, descriptor))) {
    return make_error_code(std::errc::bad_file_descriptor);
  }
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return last_error();
    }
  }
  return {};
}

void warn(std::string_view message, std::string_view detail) noexcept {
  const HostGuard guard;
  std::array<char, 4096> line{};  // a pipe takes this much without mixing it with others' lines
  char* end = line.data();
  const auto add = [&](std::string_view text) {
    end += text.copy(end, static_cast<std::size_t>(&line.back() - end));
  };
  add("flopwatch");
  if (const Rank rank = signing_rank.load(); rank >= 0) {
    add(" (rank ");
    end = std::to_chars(end, &line.back(), rank).ptr;
    add(")");
  }
  for (const std::string_view part : {std::string_view{": "}, message, detail}) add(part);
  *end++ = '\n';
  write_all(STDERR_FILENO, {line.data(), end});
}

void note_closed_streams() noexcept {
  closed_at_start[STDOUT_FILENO] = fcntl(STDOUT_FILENO, F_GETFD) < 0;
  closed_at_start[STDERR_FILENO] = fcntl(STDERR_FILENO, F_GETFD) < 0;
}

int open_file(const char* path, int flags) noexcept {
  const int file = open(path, flags | O_CLOEXEC, 0666);
  if (file < 0 || file > STDERR_FILENO) return file;
  const int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(file);
  return moved;
}

void sign_warnings_as(Rank rank) noexcept { signing_rank = rank; }

}  // namespace flopwatch::impl
