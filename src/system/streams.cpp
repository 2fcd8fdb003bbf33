#include "system/streams.hpp"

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

#include "system/environment.hpp"
#include "system/host_guard.hpp"
#include "system/run_variables.hpp"
#include "system/skipping.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): glibc exports these, but no longer declares them
extern "C" {
extern std::FILE* _IO_list_all;
void _IO_list_lock();
void _IO_list_unlock();
}
// NOLINTEND(bugprone-reserved-identifier)

namespace flopwatch::impl {
namespace {

constinit std::atomic<Rank> signing_rank{-1};
constinit std::atomic<bool> is_error_private{false};
constinit bool are_warnings_off = false;
constinit std::optional<Redirection>
    on_redirection;  // none in the command, whose streams are its own
constinit std::array<std::optional<FileIdentity>, 3> streams_at_start{};

[[gnu::constructor(101)]] void follow_run_into_silence() {
  leave_run_if_skipped();
  set_quiet(is_set(run_variable::quiet));
}

// glibc lists all open FILEs.
bool belongs_to_another(const std::FILE* stream, int descriptor) {
  bool found = false;
  _IO_list_lock();
  for (const std::FILE* each = _IO_list_all; each != nullptr; each = each->_chain)
    found |= each != stream && each->_fileno == descriptor;
  _IO_list_unlock();
  return found;
}

bool is_still_standard(const std::FILE* stream, int descriptor) {
  const auto at_start = streams_at_start[static_cast<std::size_t>(descriptor)];
  if (!on_redirection || (at_start && identity_of(descriptor) == at_start)) return true;
  return at_start && on_redirection == Redirection::is_followed &&
         !belongs_to_another(stream, descriptor);
}

constinit thread_local bool flushes_streams = true;

// Flushes the stream, and says whether its descriptor is still the stream's. Another thread may
// hold the stream for good, and then the order of output is the lesser matter.
bool make_ready(std::FILE* stream, int descriptor) {
  if (fileno_unlocked(stream) < 0 || !is_still_standard(stream, descriptor)) return false;
  if (flushes_streams && ftrylockfile(stream) == 0) {
    std::fflush(stream);
    funlockfile(stream);
  }
  return true;
}

std::error_code write_in_full(int descriptor, std::string_view text) {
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

}  // namespace

void leave_streams_unflushed() noexcept { flushes_streams = false; }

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
      (descriptor == STDERR_FILENO && (is_error_private || !make_ready(stderr, descriptor)))) {
    return make_error_code(std::errc::bad_file_descriptor);
  }
  return with_descriptor(descriptor, [=](int file) { return write_in_full(file, text); });
}

void set_quiet(bool is_quiet) noexcept { are_warnings_off = is_quiet; }

void warn(std::string_view message, std::string_view detail) noexcept {
  if (!are_warnings_off) warn_always(message, detail);
}

void warn_always(std::string_view message, std::string_view detail) noexcept {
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

void note_standard_streams(Redirection redirection) noexcept {
  on_redirection = redirection;
  streams_at_start = {std::nullopt, identity_of(STDOUT_FILENO), identity_of(STDERR_FILENO)};
}

std::string name_of_standard_error() {
  const FileIdentity file = identity_of(STDERR_FILENO).value_or(FileIdentity{});
  return std::to_string(file.device) + ':' + std::to_string(file.inode);
}

void set_standard_error_private(bool is_private) noexcept { is_error_private = is_private; }

void sign_warnings_as(Rank rank) noexcept { signing_rank = rank; }

}  // namespace flopwatch::impl
