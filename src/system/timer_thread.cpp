#include "system/timer_thread.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "system/helper_thread.hpp"

namespace flopwatch::impl::timer_thread {
namespace {

using namespace std::chrono_literals;

struct State {
  std::mutex mutex;
  std::list<Task> added;
  bool has_thread = false;
};

constinit FutexEvent wake;

// It is never destroyed, since the process may exit at any moment.
State& state() {
  static union Lasting {
    Lasting() : value{} {}
    ~Lasting() {}  // NOLINT(modernize-use-equals-default): that would delete it
    State value;
  } one;
  return one.value;
}

// False if there are none, and the thread is to end.
bool take_added(std::list<Task>& tasks) {
  const std::lock_guard lock{state().mutex};
  tasks.splice(tasks.end(), state().added);
  return state().has_thread = !tasks.empty();
}

void run() {
  std::list<Task> tasks;
  Time next_check;
  for (std::uint32_t seen = wake.count(); take_added(tasks); seen = wake.count()) {
    const Time now = FutexEvent::Clock::now();
    const bool is_last = now >= next_check && only_helpers_are_left();
    if (now >= next_check) next_check = now + 250ms;
    Time next = now + 1s;
    tasks.remove_if([&](const Task& task) {
      const std::optional<Time> due = task(is_last);
      next = std::min(next, due.value_or(next));
      return is_last || !due;
    });
    if (!tasks.empty()) wake.wait(seen, next);
  }
}

}  // namespace

std::error_code add(Task task) {
  const std::lock_guard lock{state().mutex};
  std::list<Task> one{std::move(task)};
  if (state().has_thread) {
    wake.notify();
  } else if (const std::error_code error = start_helper_thread(run)) {
    return error;
  }
  state().added.splice(state().added.end(), one);
  state().has_thread = true;
  return {};
}

FutexEvent& wake_event() noexcept { return wake; }

void forget_in_child() noexcept { new (&state()) State; }

}  // namespace flopwatch::impl::timer_thread
