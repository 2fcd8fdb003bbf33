#include "features/system/ended_threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>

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
constinit std::atomic<std::uint64_t> nanoseconds_without_core{0};
constinit pthread_key_t ending_key{};
int (*real_pthread_create)(pthread_t*, const pthread_attr_t*, Routine, void*) = nullptr;

void note_end_of_thread(void* /*unused*/) {
  timespec ran{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
  if (ran.tv_sec == 0 && ran.tv_nsec < 10'000'000) return;
  const HostGuard guard;
  std::array<char, 96> figures{};
  read_start("/proc/thread-self/schedstat", {figures.data(), figures.size() - 1});
  if (const char* const second = std::strchr(figures.data(), ' '))
    nanoseconds_without_core += std::strtoull(second, nullptr, 10);
}

void* run_watched_thread(void* taken) {
  ThreadStart& start = *static_cast<ThreadStart*>(taken);
  void* const argument = start.argument;
  const Routine routine = start.routine.exchange(nullptr);
  pthread_setspecific(ending_key, &ending_key);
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

void watch_ending_threads() {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true) || pthread_key_create(&ending_key, note_end_of_thread) != 0) return;
  Diversion diversion;
  real_pthread_create = diversion.add("pthread_create", create_watched_thread);
  diversion.apply();
}

double seconds_without_core_of_ended_threads() {
  return 1e-9 * static_cast<double>(nanoseconds_without_core.load());
}

}  // namespace flopwatch::impl::kernel
