// GCC turns a region's body into a function, and has libgomp call that on every thread. A function
// of ours takes its place.
#include <utility>

#include "features/openmp/watch.hpp"
#include "system/diversion.hpp"

namespace flopwatch::impl::openmp {
namespace {

using Body = void (*)(void*);

int (*thread_number)() = nullptr;
int (*team_size)() = nullptr;
// Null outside a measured region, and inside one that is nested in it.
constinit thread_local Member* this_member = nullptr;

struct Region {
  Body body;
  void* data;
};

void run_measured(void* its_region) {
  const Region region = *static_cast<const Region*>(its_region);
  Member* const member = this_member =
      watch.team.join(static_cast<std::uint32_t>(thread_number()),
                      static_cast<std::uint32_t>(team_size()), watch.ticks.now());
  region.body(region.data);
  if (member != nullptr) member->wait(watch.ticks.now());
  this_member = nullptr;
}

// In the templates below, `line` gives each wrapped function a `real` of its own.

template <int line, class... Rest>
struct Parallel {
  static inline void (*real)(Body, void*, Rest...) = nullptr;
  static void call(Body body, void* data, Rest... rest) {
    Member* const outer = std::exchange(this_member, nullptr);
    if (Region region{body, data}; watch.begin_region(address_in(body))) {
      real(run_measured, &region, rest...);
      watch.end_region();
    } else {
      real(body, data, rest...);
    }
    this_member = outer;
  }
};

template <int line, class Result, class... Arguments>
struct Barrier {
  struct Waiting {
    Waiting() { this_member->wait(watch.ticks.now()); }
    ~Waiting() { this_member->resume(watch.ticks.now()); }
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
  };

  static inline Result (*real)(Arguments...) = nullptr;
  static Result call(Arguments... arguments) {
    if (this_member == nullptr) return real(arguments...);
    const Waiting waiting;
    return real(arguments...);
  }
};

template <int line, class... Rest>
struct Task {
  using Copy = void (*)(void*, void*);

  static inline void (*real)(Body, void*, Copy, long, long, Rest...) = nullptr;
  static void call(Body body, void* data, Copy copy, long size, long alignment, Rest... rest) {
    if (this_member != nullptr) watch.team.note_task();
    real(body, data, copy, size, alignment, rest...);
  }
};

}  // namespace

#define DIVERT(name, Wrapper, ...) \
  Wrapper<__LINE__, __VA_ARGS__>::real = diversion.add(name, Wrapper<__LINE__, __VA_ARGS__>::call)
#define DIVERT_LOOP(schedule, ...) \
  DIVERT("GOMP_parallel_loop_" schedule, Parallel, unsigned, long, long, long, __VA_ARGS__)

void divert_gcc_runtime(const LoadedObject& library) {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true)) return;
  thread_number = library.find_as<int()>("omp_get_thread_num");
  team_size = library.find_as<int()>("omp_get_num_threads");
  if (thread_number == nullptr || team_size == nullptr) return;

  using Long = unsigned long long;
  Diversion diversion{library};
  DIVERT("GOMP_parallel", Parallel, unsigned, unsigned);
  DIVERT("GOMP_parallel_sections", Parallel, unsigned, unsigned, unsigned);
  DIVERT_LOOP("static", long, unsigned);
  DIVERT_LOOP("dynamic", long, unsigned);
  DIVERT_LOOP("guided", long, unsigned);
  DIVERT_LOOP("nonmonotonic_dynamic", long, unsigned);
  DIVERT_LOOP("nonmonotonic_guided", long, unsigned);
  DIVERT_LOOP("runtime", unsigned);
  DIVERT_LOOP("nonmonotonic_runtime", unsigned);
  DIVERT_LOOP("maybe_nonmonotonic_runtime", unsigned);
  DIVERT("GOMP_barrier", Barrier, void);
  DIVERT("GOMP_barrier_cancel", Barrier, bool);
  DIVERT("GOMP_loop_end", Barrier, void);
  DIVERT("GOMP_loop_end_cancel", Barrier, bool);
  DIVERT("GOMP_sections_end", Barrier, void);
  DIVERT("GOMP_sections_end_cancel", Barrier, bool);
  DIVERT("GOMP_single_copy_start", Barrier, void*);
  DIVERT("GOMP_single_copy_end", Barrier, void, void*);
  // Code from an older GCC passes fewer arguments, and its flags keep the others from being used.
  DIVERT("GOMP_task", Task, bool, unsigned, void**, int, void*);
  DIVERT("GOMP_taskloop", Task, unsigned, unsigned long, int, long, long, long);
  DIVERT("GOMP_taskloop_ull", Task, unsigned, unsigned long, int, Long, Long, Long);
  diversion.apply();
}

#undef DIVERT_LOOP
#undef DIVERT

}  // namespace flopwatch::impl::openmp
