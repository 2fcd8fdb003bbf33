// Hearing of the signals that end a job, without changing what they do.
#pragma once

namespace flopwatch::impl::signal_watch {

// Both run in a signal handler. `after` follows if the program's own handler returns.
struct Callbacks {
  void (*before)(int signal) noexcept;
  void (*after)() noexcept;
};

// Steps in front of whatever handles each signal now, unless the program ignores it. Calling it
// again steps in front of handlers that were installed meanwhile. Not thread-safe.
void start(Callbacks callbacks);
// Puts back the handlers in front of which it still stands.
void stop();

// Waits, for a bounded time, while another thread is in `before`. Otherwise a program that was to
// die of that signal could exit normally.
void let_signals_take_effect();

// Gives the calling thread a stack for handlers, unless it has one, so that it can tell of an
// overflow of its own.
void lend_stack();

// As opposed to a request from outside.
bool is_fault(int signal);
// "SIGTERM".
const char* name_of(int signal);

}  // namespace flopwatch::impl::signal_watch
