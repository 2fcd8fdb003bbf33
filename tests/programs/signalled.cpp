// One process that meets a signal, as the first argument says. It prints a line when it is ready.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "scenarios.hpp"

namespace {

int* volatile nowhere;
void* volatile memory;
struct sigaction earlier;
volatile std::sig_atomic_t handled;

// ThreadSanitizer can lose a signal that comes as a thread first goes to sleep.
void ready() {
  usleep(1);
  std::puts("ready");
  std::fflush(stdout);
}

void work_and_wait() {
  work("Work", 10);
  flopwatch::Event{"Wait"}.begin();
  ready();
  while (handled == 0) usleep(1000);
}

void handle_with(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(SIGTERM, &action, &earlier);
}

// Looks the function up as a library that is loaded late does, and passes the signal on.
void late_handler() {
  work("Work", 10);
  auto* const set_action = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_DEFAULT, "sigaction"));
  struct sigaction chaining {};
  chaining.sa_handler = [](int signal) {
    earlier.sa_handler == SIG_DFL ? _exit(42) : earlier.sa_handler(signal);
  };
  set_action(SIGTERM, &chaining, &earlier);
  work_and_wait();
}

// It leaves the signal to any handler that was there before it.
void polite_handler() {
  work("Work", 10);
  handle_with(
      [](int signal) { earlier.sa_handler == SIG_DFL ? _exit(42) : earlier.sa_handler(signal); });
  work_and_wait();
}

// Much of its time is inside malloc, and under flopwatch's locks.
[[noreturn]] void churn() {
  for (unsigned turn = 0;; ++turn) {
    const flopwatch::Scope in{flopwatch::Stage{"Stage" + std::to_string(turn % 3)}};
    work("Event" + std::to_string(turn % 50), 1);
    memory = std::malloc(5000 + turn % 1000);
    std::free(memory);
  }
}

int overflow(const volatile char* caller) {
  volatile char frame[1000]{};  // NOLINT(modernize-avoid-c-arrays)
  return caller != nullptr ? overflow(frame) + frame[1] : 0;
}

Scenarios scenarios() {
  return {
      {"wait", work_and_wait},
      {"handler_exits", [] { handle_with([](int) { std::exit(42); }), work_and_wait(); }},
      {"handler_returns", [] { handle_with([](int) { handled = 1; }), work_and_wait(); }},
      {"handler_lingers", [] { handle_with([](int) { sleep(90), _exit(1); }), work_and_wait(); }},
      {"ignores", [] { handle_with(SIG_IGN), work("Work", 10), std::raise(SIGTERM); }},
      {"late_handler", late_handler},
      {"polite_handler", polite_handler},
      {"fault", [] { work("Work", 10), *nowhere = 1; }},
      {"leaves_buffered", [] { work("Work", 10), std::fputs("buffered", stdout), _exit(3); }},
      {"daemon", [] { work("Work", 10), daemon(1, 0) == 0 ? _exit(0) : std::abort(); }},
      {"abort", [] { work("Work", 10), std::abort(); }},
      {"overflow", [] { work("Work", 10), overflow(""); }},
      {"exit_during_a_fault",
       [] {
         work("Work", 10);
         std::thread{[] { *nowhere = 1; }}.detach();
         usleep(500'000);  // well inside the wait for a stalled disk
       }},
      {"jump_and_fault",
       [] {
         static sigjmp_buf back;
         handle_with([](int) { siglongjmp(back, 1); });
         work("Work", 10);
         if (sigsetjmp(back, 1) == 0) std::raise(SIGTERM);
         *nowhere = 1;
       }},
      {"main_thread_exits", [] { work("Work", 10), pthread_exit(nullptr); }},
      {"child_is_signalled",
       [] {
         work("Work", 10);
         int status = 0;
         if (fork() == 0) std::raise(SIGTERM);
         wait(&status);
         std::printf("%d\n", WTERMSIG(status));
       }},
      {"churn",
       [] {
         for (int i = 0; i < 3; ++i) {
           std::thread{[] {
             for (;;) work("Thread", 1);
           }}.detach();
         }
         work("Work", 10);
         ready();
         churn();
       }},
      {"until_told",
       [] {
         work("Work", 10);
         while (access("go", F_OK) != 0) usleep(1000);
         work("Work", 10);
       }},
  };
}

}  // namespace

int main(int /*argc*/, char** argv) { scenarios().at(argv[1])(); }
