#include "features/system/ended_threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <tuple>

#include "system/descriptors.hpp"
#include "system/diversion.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl::kernel {
namespace {

using Routine = void* (*)(void*);

// What a new thread is to run. Allocating it would make a thread that never does so take an arena.
struct ThreadStart {
  std::atomic<Routine> routine{nullptr};
  void* argument = nullptr;
};

constinit std::array<ThreadStart, 128> thread_starts;
constinit EndedThreads ended;
constinit pthread_key_t ending_key{};
int (*real_pthread_create)(pthread_t*, const pthread_attr_t*, Routine, void*) = nullptr;

std::int64_t nanoseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Reading the wait for a core costs too much for a short thread.
void note_end_of_thread(void* start) {
  EndedThreads::Life life{reinterpret_cast<std::intptr_t>(start), nanoseconds_of(CLOCK_MONOTONIC),
                          nanoseconds_of(CLOCK_THREAD_CPUTIME_ID)};
  if (life.cpu < 1'000'000) return;
  if (life.cpu >= 10'000'000) {
    const HostGuard guard;
    std::array<char, 96> figures{};
    read_start("/proc/thread-self/schedstat", {figures.data(), figures.size() - 1});
    if (const char* const second = std::strchr(figures.data(), ' '))
      life.no_core = std::strtoll(second, nullptr, 10);
  }
  ended.add(life);
}

void* run_watched_thread(void* taken) {
  ThreadStart& start = *static_cast<ThreadStart*>(taken);
  void* const argument = start.argument;
  const Routine routine = start.routine.exchange(nullptr);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the key holds the time of the start
  pthread_setspecific(ending_key, reinterpret_cast<void*>(nanoseconds_of(CLOCK_MONOTONIC)));
  return routine(argument);
}

// flopwatch's own threads are not watched, nor any while too many others have yet to start.
int create_watched_thread(pthread_t* thread, const pthread_attr_t* attributes, Routine routine,
                          void* argument) {
  const auto take = [=](ThreadStart& each) {
    Routine none = nullptr;
    return each.routine.compare_exchange_strong(none, routine);
  };
  auto* const start =
      HostGuard::in_force() ? thread_starts.end() : std::ranges::find_if(thread_starts, take);
  if (start == thread_starts.end())
    return real_pthread_create(thread, attributes, routine, argument);
  start->argument = argument;
  const int error = real_pthread_create(thread, attributes, run_watched_thread, start);
  if (error != 0) start->routine = nullptr;
  return error;
}

}  // namespace

// A thread follows the one that ended last before it started.
void EndedThreads::add(const Life& life) {
  Succession* best = &successions_.back();
  std::int64_t best_end = -1;
  for (Succession& each : successions_) {
    const std::int64_t end = each.end;
    if (end <= life.start && end > best_end) std::tie(best, best_end) = std::pair{&each, end};
    if (end == 0) break;
  }
  if (best_end >= 0 && !best->end.compare_exchange_strong(best_end, life.end)) return add(life);
  best->cpu += life.cpu;
  best->no_core += life.no_core;
}

std::vector<Thread> EndedThreads::threads() const {
  std::vector<Thread> threads;
  for (const Succession& each : successions_) {
    if (each.end == 0) break;
    threads.push_back({.cpu = 1e-9 * static_cast<double>(each.cpu.load()),
                       .no_core = 1e-9 * static_cast<double>(each.no_core.load()),
                       .cpus = {}});
  }
  return threads;
}

void watch_ending_threads() {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true) || pthread_key_create(&ending_key, note_end_of_thread) != 0) return;
  Diversion diversion;
  real_pthread_create = diversion.add("pthread_create", create_watched_thread);
  diversion.apply();
}

std::vector<Thread> ended_threads() { return ended.threads(); }

}  // namespace flopwatch::impl::kernel
