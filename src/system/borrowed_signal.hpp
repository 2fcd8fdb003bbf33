// A signal that flopwatch uses for as long as the program has no use for it. All of this is safe in
// a signal handler.
#pragma once

#include <csignal>

namespace flopwatch::impl::borrowed_signal {

// A stray one cannot kill, since it is ignored by default.
inline constexpr int number = SIGURG;

// The handler gets those of timers, with all signals blocked. `stop_sending` is called before the
// program gets the signal back. False if the program handles it.
bool borrow(void (*handler)(int, siginfo_t*, void*), void (*stop_sending)() noexcept) noexcept;
// Those that are pending are discarded.
void give_back() noexcept;
bool is_borrowed() noexcept;
// Gives it back, too, if the program has put a handler of its own in place unnoticed.
bool is_still_borrowed() noexcept;

// For the program's calls of sigaction. True if the call has been answered. The signal is given
// back first if the program wants to handle it.
bool intercept(int signal, const struct sigaction* action, struct sigaction* earlier) noexcept;

}  // namespace flopwatch::impl::borrowed_signal
