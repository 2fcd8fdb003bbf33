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

struct Entry {
  Task task;
  Turn turn;
};

struct State {
  std::mutex mutex;
  std::list<Entry> added;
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
bool take_added(std::list<Entry>& tasks) {
  const std::lock_guard lock{state().mutex};
  tasks.splice(tasks.end(), state().added);
  tasks.sort([](const Entry& a, const Entry& b) { return a.turn < b.turn; });
  return state().has_thread = !tasks.empty();
}

void run() {
  std::list<Entry> tasks;
  Time next_check;
  Time next_for_all;
  std::uint32_t seen_by_all = wake.count();
  for (std::uint32_t seen = wake.count(); take_added(tasks); seen = wake.count()) {
    const Time now = FutexEvent::Clock::now();
    const bool is_for_all = std::exchange(seen_by_all, seen) != seen || now >= next_for_all;
    const bool checks = is_for_all && now >= next_check;
    const bool is_last = checks && only_helpers_are_left();
    if (checks) next_check = now + 250ms;
    if (is_for_all) next_for_all = now + 1s;
    Time next = now + 1s;
    tasks.remove_if([&](const Entry& each) {
      if (each.turn == Turn::any && !is_for_all) return false;
      const std::optional<Time> due = each.task(is_last);
      Time& earliest = each.turn == Turn::any ? next_for_all : next;
      earliest = std::min(earliest, due.value_or(earliest));
      return is_last || !due;
    });
    if (!tasks.empty()) wake.wait(seen, std::min(next, next_for_all));
  }
}

}  // namespace

std::error_code add(Task task, Turn turn) {
  const std::lock_guard lock{state().mutex};
  std::list<Entry> one{{std::move(task), turn}};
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
