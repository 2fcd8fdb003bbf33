// Hearing of the signals that end a job, without changing what they do.
#pragma once

#include <csignal>

namespace flopwatch::impl::signal_watch {

using SignalAction = struct sigaction;

// Both run in a signal handler. `after` follows if the program's own handler returns, and means to
// go on. Without `is_fatal`, that handler has yet to decide.
struct Callbacks {
  void (*before)(int signal, bool is_fatal) noexcept;
  void (*after)() noexcept;
};

// Steps in front of whatever handles each signal now, unless the program ignores it. Calling it
// again steps in front of handlers that were installed meanwhile.
void start(Callbacks callbacks);
// Puts back the handlers in front of which it still stands.
void stop();

// For a stand-in for sigaction that hides the watch from the program. `restore` turns an action
// that the system reported into the one that the program set, and `changed` is to follow each that
// it sets. Those two are safe in a signal handler.
void hide_behind(int (*real_sigaction)(int, const SignalAction*, SignalAction*));
void restore(int signal, SignalAction& action) noexcept;
void changed(int signal) noexcept;

// Waits, for a bounded time, while another thread is in `before`. Otherwise a program that was to
// die of that signal could exit normally.
void let_signals_take_effect();

// Gives the calling thread a stack for handlers, unless it has one, so that it can tell of an
// overflow of its own.
void lend_stack();

// Whether the caller runs inside a handler of any signal, and so may have interrupted malloc.
bool is_in_a_handler() noexcept;

// As opposed to a request from outside.
bool is_fault(int signal);
// "SIGTERM".
bool is_a_time_limit(int signal);
const char* name_of(int signal);

}  // namespace flopwatch::impl::signal_watch
