#include "features/live/abrupt_exit.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>

#include "runtime/exit_status.hpp"
#include "runtime/feature.hpp"

namespace flopwatch::impl {
namespace {

constinit std::array<void (*)(int), 3> real_exits{};

// The child of a vfork runs in its parent's memory, and its exit is not the run's.
constinit pid_t process_with_this_memory = 0;

template <std::size_t index>
void exit_after_last_words(int status) {
  if (getpid() == process_with_this_memory) {
    exit_status::note(status);
    abort_features({false, status});
  }
  real_exits[index](status);
}

}  // namespace

void watch_abrupt_exits(Diversion& diversion) {
  process_with_this_memory = getpid();
  pthread_atfork(nullptr, nullptr, [] { process_with_this_memory = getpid(); });
  real_exits = {diversion.add("_exit", exit_after_last_words<0>),
                diversion.add("_Exit", exit_after_last_words<1>),
                diversion.add("quick_exit", exit_after_last_words<2>)};
}

}  // namespace flopwatch::impl
