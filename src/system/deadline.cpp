#include "system/deadline.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <exception>
#include <string>

#include "system/futex_event.hpp"
#include "system/host_guard.hpp"
#include "system/no_signals.hpp"
#include "system/processes.hpp"

// The same as clone, which ThreadSanitizer would take for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace flopwatch::impl {
namespace {

constinit std::atomic<int> overdue_work{0};
constinit std::atomic<pid_t> process_with_overdue_work{0};  // the child of a fork has none

void note_overdue_work() {
  if (process_with_overdue_work.exchange(getpid()) != getpid()) overdue_work = 0;
  ++overdue_work;
}

struct WatchedWork {
  std::function<void()> body;
  std::exception_ptr thrown{};
  std::atomic<pid_t> thread{0};
  std::atomic<bool> is_settled{false};  // by its end or by the deadline, whichever comes first
  FutexEvent ended{};

  bool is_blocked() const {
    const std::string status = file_in_proc("self/task/" + std::to_string(thread) + "/status");
    return thread != 0 && !entry_in(status, "State").starts_with('R');
  }

  // The kernel refuses unshare and setns for as long as the process has a second thread.
  void wait_until_thread_is_gone() const {
    while (syscall(SYS_tgkill, getpid(), thread.load(), 0) == 0) sched_yield();
  }
};

constinit thread_local const WatchedWork* own_work = nullptr;

void* do_watched_work(void* argument) {
  WatchedWork& work = *static_cast<WatchedWork*>(argument);
  work.thread = static_cast<pid_t>(syscall(SYS_gettid));
  pthread_setname_np(pthread_self(), "flopwatch");
  const HostGuard guard;  // its calls are not the program's
  own_work = &work;
  try {
    work.body();
  } catch (...) {
    work.thrown = std::current_exception();
  }
  if (work.is_settled.exchange(true)) --overdue_work;
  work.ended.notify();
  return nullptr;
}

bool start_thread_for(WatchedWork& work) {
  const NoSignals no_signals;
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, do_watched_work, &work) == 0;
  if (has_started) pthread_detach(thread);
  return has_started;
}

// It lies at the far end of the child's stack.
struct ChildsWork {
  std::chrono::seconds limit;
  void (*body)(void*);
  void* argument;
  bool has_ended = false;
};

int do_childs_work(void* argument) {
  ChildsWork& work = *static_cast<ChildsWork*>(argument);
  sigevent death{};
  death.sigev_notify = SIGEV_SIGNAL;
  death.sigev_signo = SIGKILL;
  const itimerspec when{{}, {work.limit.count(), 0}};
  if (int timer = 0; syscall(SYS_timer_create, CLOCK_MONOTONIC, &death, &timer) == 0)
    syscall(SYS_timer_settime, timer, 0, &when, nullptr);
  work.body(work.argument);
  work.has_ended = true;
  return 0;
}

}  // namespace

bool ends_within(std::chrono::seconds limit, std::function<void()> work) {
  const HostGuard guard;
  auto watched = std::make_unique<WatchedWork>();
  watched->body = std::move(work);
  if (!start_thread_for(*watched)) {
    watched->body();
    return true;
  }
  // Work that is left behind is never freed: a shell's malloc does not expect a second thread.
  WatchedWork* const running = watched.release();
  constexpr std::chrono::milliseconds tick{100};
  for (auto left = limit / tick; !running->ended.wait(0, FutexEvent::Clock::now() + tick);) {
    if (!running->is_blocked() || --left != 0) continue;
    note_overdue_work();
    if (!running->is_settled.exchange(true)) return false;
    --overdue_work;
  }
  running->wait_until_thread_is_gone();
  watched.reset(running);
  if (watched->thrown) std::rethrow_exception(watched->thrown);
  return true;
}

bool has_deadline() noexcept { return own_work != nullptr; }

bool has_missed_deadline() noexcept { return own_work != nullptr && own_work->is_settled; }

// As with vfork, this thread stands still until the child ends. Unlike with vfork, the program gets
// no SIGCHLD, and its waits do not see the child. Valgrind forks instead, hence the shared stack.
bool child_ends_within(std::chrono::seconds limit, void (*work)(void*), void* argument) noexcept {
  constexpr std::size_t size = 1 << 18;
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return work(argument), true;
  auto* const childs = new (memory) ChildsWork{limit, work, argument};
  const NoSignals no_signals;
  const pid_t child =
      __clone(do_childs_work, static_cast<char*>(memory) + size, CLONE_VM | CLONE_VFORK, childs);
  if (child < 0) {
    work(argument);
  } else if (childs->has_ended) {
    syscall(SYS_wait4, child, nullptr, __WCLONE, nullptr);
  } else {
    note_overdue_work();  // it may still be closing its files
    return false;
  }
  munmap(memory, size);
  return true;
}

bool is_work_overdue() noexcept {
  return overdue_work > 0 && process_with_overdue_work == getpid();
}

}  // namespace flopwatch::impl
