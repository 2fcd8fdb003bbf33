// What a process can do while its timeline is recorded.
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "scenarios.hpp"

namespace {

// Several times what fits into a thread's buffers.
constexpr int many = 1'000'000;

void repeat(const char* name, int times) {
  const flopwatch::Event event{name};
  for (int i = 0; i < times; ++i) const flopwatch::Scope timed{event};
}

void threads() {
  std::vector<std::thread> workers;
  workers.reserve(3);
  const flopwatch::Scope in{flopwatch::Stage{"Solve"}};
  for (int i = 0; i < 3; ++i) workers.emplace_back(repeat, "Work", 70'000);
  work("\"Odd\"\n\xff", 1500);
  for (std::thread& worker : workers) worker.join();
}

void overlap() {
  const flopwatch::Event first{"First"};
  const flopwatch::Event second{"Second"};
  first.begin(), second.begin(), first.end();
  work("Inside", 1e6);
  second.end();
}

void switches() {
  flopwatch::set_timeline_active(false);
  work("Hidden", 1);
  flopwatch::set_timeline_active(true);
  work("Shown", 1);
}

void wait_for_the_file() {
  while (!std::filesystem::exists("tl") || std::filesystem::is_empty("tl"))
    std::this_thread::yield();
}

void take_descriptors() {
  work("Before", 1);
  wait_for_the_file();
  for (int descriptor = 3; descriptor < 20; ++descriptor) close(descriptor);
  for (int descriptor = 3; descriptor < 20; ++descriptor) open("own.txt", O_WRONLY | O_CREAT, 0666);
  work("After", 1);
}

void forks() {
  work("Parent", 1);
  if (fork() == 0) repeat("Child", many), std::exit(0);
  wait(nullptr);
}

Scenarios scenarios() {
  return {
      {"threads", threads},
      {"overlap", overlap},
      {"switches", switches},
      {"take_descriptors", take_descriptors},
      {"forks", forks},
      {"many", [] { repeat("Work", many); }},
      {"some", [] { repeat("Work", 100'000); }},
      {"hangs",
       [] {
         repeat("Work", 1000);
         FLOPWATCH_SCOPE("Stuck");
         pause();
       }},
      {"two_logs",
       [] {
         work("First", 1);
         flopwatch::finish();
         flopwatch_init(0, nullptr);
         work("Second", 1);
       }},
      {"main_thread_exits", [] { work("Work", 1), pthread_exit(nullptr); }},
      {"small_disk",
       [] {
         const rlimit limit{300'000, 300'000};
         setrlimit(RLIMIT_FSIZE, &limit);
         repeat("Work", many);
       }},
  };
}

}  // namespace

int main(int /*argc*/, char** argv) {
  scenarios().at(argv[1])();
  std::puts("done");
}
