// Threads of flopwatch's own, inside the program.
#pragma once

#include <functional>
#include <system_error>

namespace flopwatch::impl {

// The thread is detached, and never gets a signal that is meant for the program. `body` must not
// throw, and uses files only through descriptors.hpp and files.hpp.
std::error_code start_helper_thread(std::function<void()> body);

// With their file threads.
int running_helper_threads();

// Whether the main thread has called pthread_exit, and only helpers still run. They must then end,
// or the process never would.
bool only_helpers_are_left() noexcept;

// The child of a fork has none.
void forget_helper_threads();

}  // namespace flopwatch::impl
