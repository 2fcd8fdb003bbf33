#include "system/self_deadlock.hpp"

#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <ctime>
#include <exception>
#include <string>
#include <utility>

#include "system/file_thread.hpp"
#include "system/files.hpp"
#include "system/helper_thread.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

bool has_main_thread_stood_still() {
  static constinit thread_local std::int64_t computed = 0;
  timespec time{};
  if (clock_gettime(cpu_clock_of(getpid()), &time) != 0) return false;
  const std::int64_t now = time.tv_sec * 1'000'000'000 + time.tv_nsec;
  return std::exchange(computed, now) == now;
}

// 0 unless it waits as the C library does for one of its plain locks, where 2 means "contended".
std::uintptr_t lock_that_main_thread_awaits() {
  const std::string call = file_in_proc("self/task/" + std::to_string(getpid()) + "/syscall");
  int number = 0;
  std::uintptr_t lock = 0;
  unsigned operation = 0;
  unsigned value = 0;
  std::sscanf(call.c_str(), "%d %" SCNxPTR " %x %x", &number, &lock, &operation, &value);
  return number == SYS_futex && operation == FUTEX_WAIT_PRIVATE && value == 2 ? lock : 0;
}

// dladdr would take a lock itself.
bool is_in_the_c_library(std::uintptr_t address) {
  const std::string maps = file_in_proc("self/maps");
  for (std::size_t at = 0, end = 0; (end = maps.find('\n', at)) != std::string::npos;
       at = end + 1) {
    const std::string line = maps.substr(at, end - at);
    std::uintptr_t from = 0;
    std::uintptr_t to = 0;
    std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR, &from, &to);
    if (from <= address && address < to)
      return line.find("/libc.so") != std::string::npos || line.find("/libc-") != std::string::npos;
  }
  return false;
}

bool is_this_helper(const std::string& thread) {
  const FileThread* const files = FileThread::current();
  return thread == std::to_string(syscall(SYS_gettid)) ||
         (files != nullptr && thread == std::to_string(files->id()));
}

// A thread that holds the allocator's lock is running, or waiting for a processor or a page.
bool are_all_asleep_and_only_helpers_beside_main() {
  std::error_code error;
  const std::vector<std::string> threads = names_in_folder("/proc/self/task", error);
  return !error && std::ssize(threads) == 1 + running_helper_threads() &&
         std::ranges::all_of(threads, [](const std::string& thread) {
           return is_this_helper(thread) ||
                  entry_in(file_in_proc("self/task/" + thread + "/status"), "State")
                      .starts_with('S');
         });
}

bool release_if_stuck() {
  const std::uintptr_t address = has_main_thread_stood_still() ? lock_that_main_thread_awaits() : 0;
  if (address == 0 || !is_in_the_c_library(address) ||
      !are_all_asleep_and_only_helpers_beside_main() || !has_main_thread_stood_still())
    return false;
  auto* const lock = reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
  syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
  return true;
}

constinit std::atomic<pid_t> closely_watched{0};

// A handler that has done it once is likely to do it again.
void watch_closely() noexcept {
  try {
    while (poll(nullptr, 0, 2) >= 0 && !only_helpers_are_left()) release_if_stuck();
  } catch (const std::exception&) {  // the other helpers take over again
  }
  closely_watched = 0;
}

}  // namespace

void end_self_deadlock() noexcept {
  try {
    if (closely_watched == getpid() || !release_if_stuck()) return;
    if (closely_watched.exchange(getpid()) != getpid() && start_helper_thread(watch_closely))
      closely_watched = 0;
  } catch (const std::exception&) {  // it is called again soon
    closely_watched = 0;
  }
}

}  // namespace flopwatch::impl
