#include "runtime/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "record/host_guard.hpp"

namespace flopwatch::impl {
namespace {

constinit std::atomic<Rank> signing_rank{-1};
constinit std::array<bool, 3> closed_at_start{};

// Blocks a signal in this thread, and discards it if it is raised meanwhile.
class Muffled {
 public:
  explicit Muffled(int signal) : signal_{signal} {
    sigemptyset(&just_this_);
    sigaddset(&just_this_, signal);
    pthread_sigmask(SIG_BLOCK, &just_this_, &earlier_mask_);
    was_pending_ = is_pending();
  }
  ~Muffled() {
    const timespec no_wait{};
    if (!was_pending_ && is_pending()) sigtimedwait(&just_this_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  }
  Muffled(const Muffled&) = delete;
  Muffled& operator=(const Muffled&) = delete;

 private:
  bool is_pending() const {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal_) == 1;
  }

  int signal_;
  sigset_t just_this_{};
  sigset_t earlier_mask_{};
  bool was_pending_;
};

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
  const Muffled broken_pipe{SIGPIPE};
  const Muffled file_too_large{SIGXFSZ};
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
