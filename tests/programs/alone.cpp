// What a program without MPI can do to flopwatch.
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <locale>
#include <thread>
#include <utility>
#include <vector>

#include "scenarios.hpp"

namespace {

void record_for_ever_on_another_thread() {
  static std::atomic<int> started{0};
  const int before = started;
  std::thread{[] {
    work("Busy", 1);
    for (++started;;) work("Busy", 1);
  }}.detach();
  while (started == before) std::this_thread::yield();
}

void fork_children() {
  record_for_ever_on_another_thread();
  const flopwatch::Scope timed{flopwatch::Event{"Parent"}};
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      work("Child", 1);
      flopwatch::view();
      std::exit(7);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WEXITSTATUS(status) != 7) std::abort();
  }
}

void child_with_a_log_of_its_own() {
  work("Parent", 1);
  if (fork() != 0) return static_cast<void>(wait(nullptr));
  flopwatch::init(0, nullptr);
  work("Child", 1);
}

void thousands_of_threads() {
  struct AtThreadExit {
    ~AtThreadExit() { work("Farewell", 1); }
  };
  for (int batch = 0; batch < 1000; ++batch) {
    std::vector<std::jthread> threads(3);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[] {
        thread_local const AtThreadExit farewell;
        work("Brief", 2);
      }};
    }
  }
}

void change_surroundings() {
  work("Work", 1500);
  std::filesystem::remove("vanishing");
  std::filesystem::create_directory("appearing");
  std::filesystem::current_path("/");
}

void odd_names() {
  double flops = 0;
  for (const std::string& name : std::vector<std::string>{
           "a,b", "say \"x\"", "a;b", "<&>", "back\\", "two\nlines", "\xff\xfe",
           std::string(4000, 'x'), "=1+1", "\x1b[31m", "summary", "self", "Größe"}) {
    const flopwatch::Scope in{flopwatch::Stage{name}};
    work(name, ++flops);
  }
}

void objects() {
  flopwatch::Object matrix{flopwatch::Class{"Matrix"}};
  flopwatch_list_objects(1);
  matrix.name = "older than the list";
  matrix.set_state(std::string(100, 's'));
  const flopwatch::Scope in{flopwatch::Stage{"Solve"}};
  work("Work", 1500);
}

void killed() {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[] {
      for (int i = 0; i < 500; ++i) work("Work", 1);
    }};
  }
  threads.clear();
  FLOPWATCH_SCOPE("Fatal");
  std::raise(SIGKILL);
}

void exit_in_callback() {
  flopwatch_callbacks_start(
      nullptr, [](void*, const flopwatch_moment*) { std::exit(0); }, nullptr, nullptr, nullptr);
  work("Work", 1500);
}

void stuck_in_callback() {
  static std::atomic<bool> stuck{false};
  const auto stay = [](void*, const flopwatch_moment*) {
    for (stuck = true;;) pause();
  };
  flopwatch_callbacks_start(nullptr, stay, nullptr, nullptr, nullptr);
  std::thread{[] { work("Work", 1500); }}.detach();
  while (!stuck) std::this_thread::yield();
}

void allocate() {
  static std::vector<char> kept;
  FLOPWATCH_SCOPE("Allocate");
  kept.assign(50'000'000, 1);
}

// malloc_stats prints while it holds the allocator's lock, so the handler is sure to find it
// locked.
void exit_in_a_handler_inside_malloc() {
  static const std::vector<char> freed_at_exit(10'000);
  work("Work", 1500);
  std::signal(SIGUSR1, [](int) { std::exit(3); });
  const auto interrupt = [](void*, const char*, std::size_t) -> ssize_t {
    return std::raise(SIGUSR1);
  };
  stderr = fopencookie(nullptr, "w", {nullptr, interrupt, nullptr, nullptr});
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  malloc_stats();
}

// As a daemon does, or a program that is about to start others.
void reuse_descriptors() {
  work("Before", 1);
  closefrom(3);
  for (int i = 0; i < 8; ++i) std::fputs("precious", std::fopen(std::to_string(i).c_str(), "w"));
  work("After", 1);
}

void first_free_descriptor() {
  work("Work", 1);
  std::printf("%d\n", fileno(std::tmpfile()));
}

// Each round counts on the lowest free descriptors, until 50 snapshots have been written.
void reopen_descriptors_all_the_time() {
  work("Work", 1);
  std::filesystem::file_time_type latest;
  for (int snapshots = 0; snapshots < 50;) {
    closefrom(3);
    for (const int expected : {3, 4}) {
      if (dup(STDERR_FILENO) != expected) std::exit(1);
    }
    std::error_code none_yet;
    const auto changed = std::filesystem::last_write_time("live", none_yet);
    if (std::exchange(latest, changed) != changed) ++snapshots;
  }
}

Scenarios scenarios() {
  return {
      {"odd_names", odd_names},
      {"objects", objects},
      {"killed", killed},
      {"terminated", [] { work("Work", 1500), std::raise(SIGTERM); }},
      {"exit_inside_malloc", exit_in_a_handler_inside_malloc},
      {"reuse_descriptors", reuse_descriptors},
      {"reopen_descriptors", reopen_descriptors_all_the_time},
      {"first_free_descriptor", first_free_descriptor},
      {"exit_in_callback", exit_in_callback},
      {"stuck_in_callback", stuck_in_callback},
      {"allocate", allocate},
      {"plain", [] { work("Work", 1500); }},
      {"no_call", [] {}},
      {"flops_first", [] { flopwatch::add_flops(1500); }},
      {"talks", [] { std::printf("the program's own line\n"), work("Work", 1500); }},
      {"stray_end", [] { flopwatch::Event{"Stray"}.end(), flopwatch::Event{"Stray"}.end(); }},
      {"exit_while_open", [] { flopwatch::Event{"Open"}.begin(), std::exit(3); }},
      {"two_views", [] { work("Work", 1), flopwatch::view("a.txt"), flopwatch::view("b.txt"); }},
      {"finish_early",
       [] { work("Work", 1), flopwatch::finish(), work("Late", 1), flopwatch::finish(); }},
      {"writes_result", [] { std::ofstream{"result.dat"} << "precious"; }},
      {"closes_stdout",
       [] {
         work("Work", 1), std::fclose(stdout),
             std::fputs("precious", std::fopen("result.dat", "w"));
       }},
      {"fork", fork_children},
      {"fork_and_init", child_with_a_log_of_its_own},
      {"thousands_of_threads", thousands_of_threads},
      {"threads_at_exit",
       [] { record_for_ever_on_another_thread(), record_for_ever_on_another_thread(); }},
      {"exit_on_another_thread",
       [] { std::thread{[] { work("Work", 1500), std::exit(0); }}.join(); }},
      {"change_surroundings", change_surroundings},
      {"locale",
       [] {
         std::locale::global(std::locale{""});
         work("Work", 1500);
         flopwatch::finish();
         std::printf("%.1f\n", 0.5);
       }},
      {"floating_point_traps",
       [] {
         feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
         work("Work", 0), work("Work", NAN);
       }},
      {"file_size_limit",
       [] {
         const rlimit limit{100, 100};
         setrlimit(RLIMIT_FSIZE, &limit);
         work("Work", 1500);
       }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) flopwatch::init(argc, argv);
  scenarios().at(argv[1])();
}
