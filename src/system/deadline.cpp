#include "system/deadline.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <string>

#include "system/futex_event.hpp"
#include "system/host_guard.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

constinit thread_local bool is_under_deadline = false;
constinit std::atomic<int> overdue_work{0};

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

void* do_watched_work(void* argument) {
  WatchedWork& work = *static_cast<WatchedWork*>(argument);
  work.thread = static_cast<pid_t>(syscall(SYS_gettid));
  pthread_setname_np(pthread_self(), "flopwatch");
  const HostGuard guard;  // its calls are not the program's
  is_under_deadline = true;
  try {
    work.body();
  } catch (...) {
    work.thrown = std::current_exception();
  }
  if (work.is_settled.exchange(true)) --overdue_work;
  work.ended.notify();
  return nullptr;
}

bool start_without_signals(WatchedWork& work) {
  sigset_t all;
  sigset_t hosts_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, do_watched_work, &work) == 0;
  pthread_sigmask(SIG_SETMASK, &hosts_mask, nullptr);
  if (has_started) pthread_detach(thread);
  return has_started;
}

}  // namespace

bool ends_within(std::chrono::seconds limit, std::function<void()> work) {
  const HostGuard guard;
  std::unique_ptr<WatchedWork> watched{new WatchedWork{std::move(work)}};
  if (!start_without_signals(*watched)) {
    watched->body();
    return true;
  }
  // Work that is left behind is never freed: a shell's malloc does not expect a second thread.
  WatchedWork* const running = watched.release();
  constexpr std::chrono::milliseconds tick{100};
  for (auto left = limit / tick; !running->ended.wait(0, FutexEvent::Clock::now() + tick);) {
    if (running->is_blocked() && --left == 0 && !running->is_settled.exchange(true)) {
      ++overdue_work;
      return false;
    }
  }
  running->wait_until_thread_is_gone();
  watched.reset(running);
  if (watched->thrown) std::rethrow_exception(watched->thrown);
  return true;
}

bool has_deadline() noexcept { return is_under_deadline; }

bool is_work_overdue() noexcept { return overdue_work > 0; }

}  // namespace flopwatch::impl
