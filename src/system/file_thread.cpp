#include "system/file_thread.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "profile/numbers.hpp"
#include "system/folder_entries.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

constinit thread_local FileThread* own_file_thread = nullptr;
constinit thread_local bool is_a_file_thread = false;

// Copies would keep the program's pipes open and its files locked.
void close_copied_descriptors() noexcept {
  syscall(SYS_close, STDIN_FILENO);  // makes room
  const long folder = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
  std::array<char, 4096> entries;
  for (long size = 0;
       (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for_each_name({entries.data(), static_cast<std::size_t>(size)}, [&](std::string_view name) {
      if (const auto copy = number_from<int>(name); copy && *copy != folder)
        syscall(SYS_close, *copy);
    });
  }
  syscall(SYS_close, folder);
}

// Linux has close_range from 5.9 on, and containers often forbid unshare.
bool take_empty_table() noexcept {
  constexpr long close_range = 436;
  constexpr unsigned and_unshare = 2;
  if (syscall(close_range, 0U, ~0U, and_unshare) == 0) return true;
  if (access("/proc/thread-self/fd", R_OK) != 0 || syscall(SYS_unshare, CLONE_FILES) != 0)
    return false;
  close_copied_descriptors();
  return true;
}

}  // namespace

std::error_code FileThread::start() noexcept {
  const auto body = [](void* self) -> void* {
    static_cast<FileThread*>(self)->serve();
    return nullptr;
  };
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, body, this);
  has_started_ = error == 0;
  if (has_started_) pthread_detach(thread);  // the process may exit before anyone could join it
  return {error, std::generic_category()};
}

FileThread::~FileThread() {
  if (own_file_thread == this) own_file_thread = nullptr;
  if (!has_started_) return;
  answered_.wait(0);
  function_ = nullptr;
  const std::uint32_t answers = answered_.count();
  asked_.notify();
  answered_.wait(answers);
}

void FileThread::adopt() noexcept {
  if (!has_started_) return;
  answered_.wait(0);
  if (id_ != 0) own_file_thread = this;
}

FileThread* FileThread::current() noexcept { return own_file_thread; }

void FileThread::run(Function function, void* argument) noexcept {
  if (is_a_file_thread) return function(argument);
  function_ = function;
  argument_ = argument;
  const std::uint32_t answers = answered_.count();
  asked_.notify();
  answered_.wait(answers);
  errno = error_;
}

void FileThread::serve() noexcept {
  pthread_setname_np(pthread_self(), "flopwatch files");
  const HostGuard guard;  // its calls are not the program's
  own_file_thread = this;
  is_a_file_thread = true;
  if (take_empty_table()) id_ = static_cast<pid_t>(syscall(SYS_gettid));
  for (std::uint32_t requests = 0;; ++requests) {
    answered_.notify();
    asked_.wait(requests);
    if (function_ == nullptr) return answered_.notify();
    function_(argument_);
    error_ = errno;
  }
}

}  // namespace flopwatch::impl
