#include "system/helper_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <new>
#include <utility>

#include "system/file_thread.hpp"
#include "system/no_signals.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

constinit std::atomic<int> running_helpers{0};

struct Helper {
  std::function<void()> body;
  FileThread files{};
  int threads = 1;
};

void* run_helper(void* argument) {
  const std::unique_ptr<Helper> helper{static_cast<Helper*>(argument)};
  pthread_setname_np(pthread_self(), "flopwatch");
  helper->files.adopt();
  running_helpers += helper->threads;
  std::exchange(helper->body, nullptr)();  // what it owns may still close files
  running_helpers -= helper->threads;
  return nullptr;
}

}  // namespace

// A helper that gets no file thread uses the program's descriptors.
std::error_code start_helper_thread(std::function<void()> body) {
  auto* const helper = new Helper{std::move(body)};
  const NoSignals no_signals;
  if (!helper->files.start()) ++helper->threads;
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, run_helper, helper);
  if (error == 0) {
    pthread_detach(thread);
  } else {
    delete helper;
  }
  return {error, std::generic_category()};
}

int running_helper_threads() { return running_helpers; }

bool only_helpers_are_left() noexcept {
  // This link goes with the main thread.
  if (char letter = 0; readlink("/proc/self/exe", &letter, 1) >= 0) return false;
  try {
    return is_a_zombie_with(getpid(), 1 + running_helpers);
  } catch (const std::bad_alloc&) {
    return false;  // it is asked again soon
  }
}

void forget_helper_threads() { running_helpers = 0; }

}  // namespace flopwatch::impl
