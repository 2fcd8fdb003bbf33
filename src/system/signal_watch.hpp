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

// To hide the watch from the program, its calls of sigaction, and of `signal` and its like, are led
// to the last two. Those are safe in a signal handler.
using SetAction = int(int, const SignalAction*, SignalAction*);
using SetHandler = sighandler_t(int, sighandler_t);
void hide_behind(SetAction* real_sigaction);
int set_programs_action(int signal, const SignalAction* action, SignalAction* earlier) noexcept;
sighandler_t set_programs_handler(SetHandler* real, int signal, sighandler_t handler) noexcept;

// As sigaction, past the hiding. Returns the earlier action.
SignalAction exchange_action(int signal, const SignalAction* action) noexcept;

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
bool is_a_time_limit(int signal);
// "SIGTERM".
const char* name_of(int signal);

}  // namespace flopwatch::impl::signal_watch
