// The one helper thread for periodic work. Waking costs more than most of that work, so when
// one task is due, the others get a turn too. It runs only while there are tasks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <system_error>

#include "system/futex_event.hpp"

namespace flopwatch::impl::timer_thread {

using Time = FutexEvent::Clock::time_point;

// Returns the latest time for its next turn, or nothing once it is done. `is_last` holds when the
// program's own threads have all ended. It must not throw, nor write a file.
using Task = std::function<std::optional<Time>(bool is_last)>;

// The thread may be on the program's core, so a task that reads the time there goes last. Its turns
// bring no other task's forward.
enum class Turn : std::uint8_t { any, last };

// Its first turn comes at once.
std::error_code add(Task task, Turn turn = Turn::any);

// Notifying it gives all tasks a turn, also from a signal handler.
FutexEvent& wake_event() noexcept;

// The child of a fork has neither the thread nor the tasks.
void forget_in_child() noexcept;

}  // namespace flopwatch::impl::timer_thread
