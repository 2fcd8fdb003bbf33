#include "features/sampling/signal_guards.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>

#include <type_traits>

#include "features/sampling/safety.hpp"
#include "system/borrowed_signal.hpp"

namespace flopwatch::impl::sampling {
namespace {

// Returns the set to use, which may be `copy`.
using ChangeSet = const sigset_t*(const sigset_t* set, sigset_t& copy);

const sigset_t* keep_blocked(const sigset_t* mask, sigset_t& copy) {
  if (mask == nullptr || !borrowed_signal::is_borrowed()) return mask;
  copy = *mask;
  sigaddset(&copy, borrowed_signal::number);
  return &copy;
}

const sigset_t* give_back_if_wanted(const sigset_t* wanted, sigset_t& /*copy*/) {
  if (wanted != nullptr && sigismember(wanted, borrowed_signal::number) == 1)
    borrowed_signal::give_back();
  return wanted;
}

// The C library's functions here all differ in their parameters, so each has its own `real`.
template <ChangeSet change, class... Arguments>
struct SignalWait {
  static inline int (*real)(Arguments...) = nullptr;

  static int call(Arguments... arguments) {
    sigset_t copy;
    const auto changed = [&]<class Argument>(Argument argument) {
      if constexpr (std::is_same_v<Argument, const sigset_t*>)
        return change(argument, copy);
      else
        return argument;
    };
    return real(changed(arguments)...);
  }

  static void divert(Diversion& diversion, std::string_view name) {
    real = diversion.add(name, call);
  }
};

template <class... Arguments>
using Unblocking = SignalWait<keep_blocked, Arguments...>;
template <class... Arguments>
using Accepting = SignalWait<give_back_if_wanted, Arguments...>;

int (*real_sigaltstack)(const stack_t*, stack_t*) = nullptr;

int set_signal_stack(const stack_t* stack, stack_t* earlier) {
  if (stack != nullptr && is_too_small_for_handler(*stack)) borrowed_signal::give_back();
  return real_sigaltstack(stack, earlier);
}

}  // namespace

void add_signal_guards(Diversion& diversion) {
  using Set = const sigset_t*;
  using Timeout = const timespec*;
  Unblocking<pollfd*, nfds_t, Timeout, Set>::divert(diversion, "ppoll");
  Unblocking<pollfd*, nfds_t, Timeout, Set, std::size_t>::divert(diversion, "__ppoll_chk");
  Unblocking<int, fd_set*, fd_set*, fd_set*, Timeout, Set>::divert(diversion, "pselect");
  Unblocking<int, epoll_event*, int, int, Set>::divert(diversion, "epoll_pwait");
  Unblocking<int, epoll_event*, int, Timeout, Set>::divert(diversion, "epoll_pwait2");
  Unblocking<Set>::divert(diversion, "sigsuspend");
  Accepting<Set, int*>::divert(diversion, "sigwait");
  Accepting<Set, siginfo_t*>::divert(diversion, "sigwaitinfo");
  Accepting<Set, siginfo_t*, Timeout>::divert(diversion, "sigtimedwait");
  Accepting<int, Set, int>::divert(diversion, "signalfd");
  real_sigaltstack = diversion.add("sigaltstack", set_signal_stack);
}

}  // namespace flopwatch::impl::sampling
