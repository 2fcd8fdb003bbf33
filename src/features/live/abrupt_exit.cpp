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

void say_last_words(int status) {
  if (getpid() != process_with_this_memory) return;
  exit_status::note(status);
  abort_features({false, status});
}

template <std::size_t index>
void exit_after_last_words(int status) {
  say_last_words(status);
  real_exits[index](status);
}

// The process that has recorded exits in there, and its child records nothing.
int (*real_daemon)(int, int) = nullptr;
int daemon_after_last_words(int keeps_folder, int keeps_streams) {
  say_last_words(0);
  return real_daemon(keeps_folder, keeps_streams);
}

}  // namespace

void watch_abrupt_exits(Diversion& diversion) {
  process_with_this_memory = getpid();
  pthread_atfork(nullptr, nullptr, [] { process_with_this_memory = getpid(); });
  real_exits = {diversion.add("_exit", exit_after_last_words<0>),
                diversion.add("_Exit", exit_after_last_words<1>),
                diversion.add("quick_exit", exit_after_last_words<2>)};
  real_daemon = diversion.add("daemon", daemon_after_last_words);
}

}  // namespace flopwatch::impl
