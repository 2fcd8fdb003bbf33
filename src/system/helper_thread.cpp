#include "system/helper_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <new>
#include <utility>

#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

constinit std::atomic<int> running_helpers{0};

void* run_helper(void* its_body) {
  const std::unique_ptr<std::function<void()>> body{static_cast<std::function<void()>*>(its_body)};
  pthread_setname_np(pthread_self(), "flopwatch");
  ++running_helpers;
  (*body)();
  --running_helpers;
  return nullptr;
}

}  // namespace

// The thread inherits the mask.
std::error_code start_helper_thread(std::function<void()> body) {
  auto* const its_body = new std::function<void()>{std::move(body)};
  sigset_t all;
  sigset_t hosts_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, run_helper, its_body);
  pthread_sigmask(SIG_SETMASK, &hosts_mask, nullptr);
  if (error == 0) {
    pthread_detach(thread);
  } else {
    delete its_body;
  }
  return {error, std::generic_category()};
}

int running_helper_threads() { return running_helpers; }

bool only_helpers_are_left() noexcept {
  // This link goes with the main thread. Unlike reading a file, asking for it takes no descriptor.
  if (char letter = 0; readlink("/proc/self/exe", &letter, 1) >= 0) return false;
  try {
    return is_a_zombie_with(getpid(), 1 + running_helpers);
  } catch (const std::bad_alloc&) {
    return false;  // it is asked again soon
  }
}

void forget_helper_threads() { running_helpers = 0; }

}  // namespace flopwatch::impl
