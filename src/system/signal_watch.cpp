#include "system/signal_watch.hpp"

#include <poll.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <utility>

namespace flopwatch::impl::signal_watch {
namespace {

using Action = SignalAction;
using SignalHandler = void (*)(int, siginfo_t*, void*);

// A handler that was installed over ours may call ours, and then get ours put over it in turn. So
// each layer of ours is a function of its own, which knows what lies beneath it.
constexpr std::size_t layers = 8;

struct Watched {
  int signal;
  const char* name;
  bool is_fault;
  std::array<Action, layers> beneath{};
  std::atomic<std::size_t> layers_used{0};
  // Some runtimes, such as Java's and Julia's, fault all the time and carry on.
  std::atomic<bool> is_survived{false};
  std::atomic<bool> is_changing{false};
};

constinit std::array<Watched, 8> watched{{{SIGTERM, "SIGTERM", false},
                                          {SIGINT, "SIGINT", false},
                                          {SIGXCPU, "SIGXCPU", false},
                                          {SIGABRT, "SIGABRT", true},
                                          {SIGBUS, "SIGBUS", true},
                                          {SIGFPE, "SIGFPE", true},
                                          {SIGILL, "SIGILL", true},
                                          {SIGSEGV, "SIGSEGV", true}}};
constinit std::atomic<decltype(Callbacks::before)> tell_before{nullptr};
constinit std::atomic<decltype(Callbacks::after)> tell_after{nullptr};

// Signals that have arrived, and have not yet had their effect.
constinit std::atomic<int> held_back{0};

constinit std::atomic<bool> is_watching{false};
constinit std::atomic<SetAction*> hidden_sigaction{nullptr};

Watched* find_watch(int signal) {
  auto* const found = std::find_if(watched.begin(), watched.end(),
                                   [=](const Watched& each) { return each.signal == signal; });
  return found != watched.end() ? found : nullptr;
}

Watched& watch_of(int signal) { return *find_watch(signal); }

Action action_for(int signal) { return exchange_action(signal, nullptr); }

void restore(int signal, Action& action);

bool has_default_action(int signal) {
  Action action = action_for(signal);
  restore(signal, action);
  return action.sa_handler == SIG_DFL;
}

// A fault happens again when the handler returns, so the core dump shows it as it was.
// If another handler has called ours, that one decides whether a request ends the program, and
// `info` may be junk.
void act_by_default(const Watched& watch, const siginfo_t* info, SignalHandler own) {
  const Action installed = action_for(watch.signal);
  const bool called_by_the_system = installed.sa_sigaction == own;
  const bool is_fatal = called_by_the_system || watch.is_fault;
  tell_before.load()(watch.signal, is_fatal);
  if (!is_fatal) return void(--held_back);
  is_watching = false;
  const Action by_default{};
  exchange_action(watch.signal, &by_default);
  const bool has_info = called_by_the_system && (installed.sa_flags & SA_SIGINFO) != 0;
  const bool happens_again = has_info && watch.is_fault && watch.signal != SIGBUS &&
                             info->si_code > 0 && info->si_code != SI_KERNEL;
  if (!happens_again) std::raise(watch.signal);
}

template <std::size_t layer>
void on_signal(int signal, siginfo_t* info, void* context) {
  const int hosts_errno = errno;
  Watched& watch = watch_of(signal);
  const Action& beneath = watch.beneath[layer];
  ++held_back;
  if (beneath.sa_handler == SIG_DFL) {
    act_by_default(watch, info, on_signal<layer>);
    errno = hosts_errno;
    return;
  }
  if (!watch.is_survived) tell_before.load()(signal, false);

  // One that leaves by longjmp must not be slowed either, so this is set beforehand.
  watch.is_survived = watch.is_fault;
  --held_back;
  errno = hosts_errno;
  if ((beneath.sa_flags & SA_SIGINFO) != 0) {
    beneath.sa_sigaction(signal, info, context);
  } else {
    beneath.sa_handler(signal);
  }
  const int handlers_errno = errno;
  // A handler that steps aside, as Fortran's and MPI's do after their backtrace, means to die.
  if (signal != SIGABRT && !has_default_action(signal)) {
    tell_after.load()();
  } else if (watch.is_fault) {
    tell_before.load()(signal, signal != SIGABRT || has_default_action(signal));
  }
  errno = handlers_errno;
}

constexpr auto handlers = []<std::size_t... layer>(std::index_sequence<layer...>) {
  return std::array<SignalHandler, layers>{on_signal<layer>...};
}
(std::make_index_sequence<layers>{});

// `layers` if it is not ours.
std::size_t layer_of(const Action& action) {
  return static_cast<std::size_t>(std::find(handlers.begin(), handlers.end(), action.sa_sigaction) -
                                  handlers.begin());
}

// Turns an action that the system reported into the one that the program set.
void restore(int signal, Action& action) {
  const std::size_t layer = layer_of(action);
  if (layer == layers) return;
  action.sa_handler = watch_of(signal).beneath[layer].sa_handler;
  action.sa_flags = watch_of(signal).beneath[layer].sa_flags;
}

void install_layer(Watched& watch) {
  const Action theirs = action_for(watch.signal);
  if (theirs.sa_handler == SIG_IGN || layer_of(theirs) < layers) return;
  const auto* const first = watch.beneath.data();
  const auto* const known =
      std::find_if(first, first + watch.layers_used, [&](const Action& earlier) {
        return earlier.sa_handler == theirs.sa_handler && earlier.sa_flags == theirs.sa_flags;
      });
  const auto layer = static_cast<std::size_t>(known - first);
  if (layer == layers) return;
  if (layer == watch.layers_used) {
    watch.beneath[layer] = theirs;
    ++watch.layers_used;
  }

  Action ours = theirs;
  ours.sa_sigaction = handlers[layer];
  ours.sa_flags =
      SA_SIGINFO | (theirs.sa_handler == SIG_DFL ? SA_ONSTACK | SA_RESTART : theirs.sa_flags);
  // Another thread may have just installed its own.
  const Action replaced = exchange_action(watch.signal, &ours);
  if (replaced.sa_handler != theirs.sa_handler) exchange_action(watch.signal, &replaced);
}

// It cannot wait for a thread that it may have interrupted. The next `start` makes up for that.
void step_in_front(Watched& watch) {
  if (!is_watching || watch.is_changing.exchange(true)) return;
  install_layer(watch);
  watch.is_changing = false;
}

}  // namespace

void start(Callbacks callbacks) {
  tell_before = callbacks.before;
  tell_after = callbacks.after;
  if (held_back == 0) is_watching = true;
  for (Watched& watch : watched) step_in_front(watch);
}

void stop() {
  is_watching = false;
  for (Watched& watch : watched) {
    if (const std::size_t layer = layer_of(action_for(watch.signal)); layer < layers)
      exchange_action(watch.signal, &watch.beneath[layer]);
  }
}

void hide_behind(SetAction* real_sigaction) { hidden_sigaction = real_sigaction; }

Action exchange_action(int signal, const Action* action) noexcept {
  Action earlier{};
  (hidden_sigaction != nullptr ? hidden_sigaction.load() : sigaction)(signal, action, &earlier);
  return earlier;
}

int set_programs_action(int signal, const Action* action, Action* earlier) noexcept {
  const int result = hidden_sigaction.load()(signal, action, earlier);
  if (result != 0 || find_watch(signal) == nullptr) return result;
  if (earlier != nullptr) restore(signal, *earlier);
  if (action != nullptr) step_in_front(watch_of(signal));
  return 0;
}

sighandler_t set_programs_handler(SetHandler* real, int signal, sighandler_t handler) noexcept {
  Action earlier{};
  earlier.sa_handler = real(signal, handler);
  if (earlier.sa_handler == SIG_ERR || find_watch(signal) == nullptr) return earlier.sa_handler;
  restore(signal, earlier);
  step_in_front(watch_of(signal));
  return earlier.sa_handler;
}

// The unwinder knows the frame that the kernel makes for a handler. It takes no memory.
bool is_in_a_handler() noexcept {
  int is_interrupted = 0;
  const auto visit = [](_Unwind_Context* frame, void* found) {
    _Unwind_GetIPInfo(frame, static_cast<int*>(found));
    return *static_cast<int*>(found) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &is_interrupted);
  return is_interrupted != 0;
}

void let_signals_take_effect() {
  for (int milliseconds = 0; held_back > 0 && milliseconds < 5000; ++milliseconds)
    poll(nullptr, 0, 1);
}

// Handlers that ask for such a stack ran on the thread's own until now, so it is a large one.
void lend_stack() {
  alignas(64) static std::array<char, 1 << 20> memory;
  static constinit std::atomic<bool> lent{false};
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0 ||
      lent.exchange(true))
    return;
  stack = {memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
}

bool is_fault(int signal) { return watch_of(signal).is_fault; }
bool is_a_time_limit(int signal) { return signal == SIGTERM || signal == SIGXCPU; }
const char* name_of(int signal) { return watch_of(signal).name; }

}  // namespace flopwatch::impl::signal_watch
