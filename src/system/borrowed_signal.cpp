#include "system/borrowed_signal.hpp"

#include <unistd.h>

#include <atomic>

#include "system/loaded_object.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl::borrowed_signal {
namespace {

using signal_watch::exchange_action;
using signal_watch::SignalAction;

constinit std::atomic<void (*)() noexcept> borrower{nullptr};
constinit pid_t borrowing_process = 0;
void (*borrowers_handler)(int, siginfo_t*, void*) = nullptr;
constinit SignalAction ours{};
constinit SignalAction programs{};

bool is_a_handler(const SignalAction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

// PETSc takes it with all other signals, only to end the program with a message.
bool shows_a_use(const SignalAction& action) {
  if (!is_a_handler(action)) return false;
  const auto library = LoadedObject::holding(address_in(action.sa_handler));
  return !library || library->find("PetscSignalHandlerDefault") == nullptr ||
         (action.sa_flags & SA_SIGINFO) != 0;
}

void on_signal(int signal, siginfo_t* info, void* interrupted) {
  if (info->si_code == SI_TIMER) return borrowers_handler(signal, info, interrupted);
  const auto handler = __atomic_load_n(&programs.sa_handler, __ATOMIC_RELAXED);
  if (handler != SIG_DFL && handler != SIG_IGN) handler(signal);
}

}  // namespace

bool borrow(void (*handler)(int, siginfo_t*, void*), void (*stop_sending)() noexcept) noexcept {
  if (borrower != nullptr || shows_a_use(exchange_action(number, nullptr))) return false;
  borrowers_handler = handler;
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&ours.sa_mask);
  programs = exchange_action(number, &ours);
  borrowing_process = getpid();
  borrower = stop_sending;
  return true;
}

void give_back() noexcept {
  const auto stop_sending = borrower.exchange(nullptr);
  if (stop_sending == nullptr) return;
  stop_sending();
  if (exchange_action(number, nullptr).sa_sigaction != ours.sa_sigaction) return;
  // An action that ignores the signal also discards it where it is pending.
  const SignalAction ignoring{};
  exchange_action(number, &ignoring);
  exchange_action(number, &programs);
}

bool is_borrowed() noexcept { return borrower != nullptr; }

bool is_still_borrowed() noexcept {
  if (exchange_action(number, nullptr).sa_sigaction != ours.sa_sigaction) give_back();
  return borrower != nullptr;
}

bool intercept(int signal, const SignalAction* action, SignalAction* earlier) noexcept {
  // The child of a vfork has its own handlers, but its parent's memory.
  if (signal != number || borrower == nullptr || getpid() != borrowing_process) return false;
  if (action != nullptr && shows_a_use(*action)) return give_back(), false;
  const SignalAction before = programs;
  if (action != nullptr) programs = *action;
  if (earlier != nullptr) *earlier = before;
  return true;
}

}  // namespace flopwatch::impl::borrowed_signal
