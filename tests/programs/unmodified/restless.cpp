// Does, all at once, what tends to clash with a sampler, and fails if a call is interrupted.
//
//   restless CPU_SECONDS
#include <dlfcn.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

std::atomic<bool> is_over{false};
const char* own_path = nullptr;

void require(bool holds, const char* call) {
  if (holds) return;
  std::perror(call);
  std::_Exit(1);
}

[[gnu::noinline]] void compute(int rounds) {
  for (volatile int i = 0; i < rounds;) i = i + 1;
}

[[gnu::noinline]] void throw_from(int depth) {
  const std::string needs_cleaning(40, 'x');
  if (depth == 0) throw std::runtime_error{needs_cleaning};
  throw_from(depth - 1);
}

void throw_and_catch() {
  try {
    throw_from(20);
  } catch (const std::runtime_error&) {
  }
}

void load_and_unload() {
  for (const char* name : {"libz.so.1", "libresolv.so.2"}) {
    void* const library = dlopen(name, RTLD_NOW);
    require(library != nullptr, "dlopen");
    using Checksum = unsigned long(unsigned long, const char*, unsigned);
    static constexpr std::array<char, 1 << 18> zeros{};
    if (void* const function = dlsym(library, "adler32"))
      reinterpret_cast<Checksum*>(function)(1, zeros.data(), zeros.size());
    dlclose(library);
  }
}

void fork_and_exec() {
  for (const bool execs : {false, true}) {
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) compute(100'000);
    if (child == 0 && execs) execl(own_path, own_path, nullptr);
    if (child == 0) _exit(0);
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0, "waitpid");
  }
}

void allocate() {
  std::vector<std::vector<char>> blocks;
  for (std::size_t size = 16; size < 1 << 22; size *= 2) blocks.emplace_back(size);
}

void poll_briefly() {
  static const int events = epoll_create1(EPOLL_CLOEXEC);
  epoll_event event{};
  for (int i = 0; i < 2000; ++i) require(poll(nullptr, 0, 0) == 0, "poll");
  require(poll(nullptr, 0, 1) == 0, "poll");
  require(epoll_wait(events, &event, 1, 1) == 0, "epoll_wait");
  timeval timeout{0, 100};
  require(select(0, nullptr, nullptr, nullptr, &timeout) == 0, "select");
}

void sleep_briefly() {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> made{};
    const timeval timeout{0, 200};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, made.data());
    setsockopt(made[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    return made;
  }();
  compute(2'000'000);
  require(usleep(100) == 0, "usleep");
  char letter = 0;
  require(read(ends[0], &letter, 1) < 0 && errno == EAGAIN, "read");
}

// A sample that falls due meanwhile stays pending.
void wait_with_signals_blocked() {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  compute(5'000'000);
  const timespec timeout{0, 100'000};
  require(ppoll(nullptr, 0, &timeout, &usual) == 0, "ppoll");
  require(pselect(0, nullptr, nullptr, nullptr, &timeout, &usual) == 0, "pselect");
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

void start_thread() { std::thread{compute, 20'000'000}.join(); }

void use_other_stacks() {
  static std::vector<char> for_signals(1 << 16);
  static std::vector<char> for_fibre(1 << 16);
  const stack_t stack{for_signals.data(), 0, for_signals.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { compute(1'000'000); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);

  ucontext_t here;
  ucontext_t fibre;
  getcontext(&fibre);
  fibre.uc_stack = {for_fibre.data(), 0, for_fibre.size()};
  fibre.uc_link = &here;
  makecontext(
      &fibre, [] { compute(1'000'000); }, 0);
  swapcontext(&here, &fibre);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 0;
  own_path = argv[0];
  std::vector<std::thread> threads;
  for (void (*const task)() :
       {throw_and_catch, load_and_unload, fork_and_exec, allocate, poll_briefly, sleep_briefly,
        wait_with_signals_blocked, start_thread, use_other_stacks}) {
    threads.emplace_back([task] {
      while (!is_over) task();
    });
  }
  const std::clock_t end = std::clock() + std::atol(argv[1]) * CLOCKS_PER_SEC;
  while (std::clock() < end) {
    compute(1'000'000);
    require(usleep(3000) == 0, "usleep");
  }
  is_over = true;
  for (std::thread& thread : threads) thread.join();
  std::puts("done");
}
