#include "runtime/this_thread.hpp"

#include <pthread.h>

#include <memory>
#include <optional>
#include <utility>

#include "runtime/process.hpp"
#include "runtime/runtime.hpp"

namespace flopwatch::impl::this_thread {

constinit FastPaths unbound;
constinit thread_local FastPaths* paths = &unbound;

namespace {

// Keeps the log alive for as long as the thread points into it.
struct ThreadBinding {
  std::shared_ptr<Session> session;
  Recorder* recorder;
};

void unbind(void* taken) noexcept {
  const std::unique_ptr<ThreadBinding> binding{static_cast<ThreadBinding*>(taken)};
  paths = &unbound;
  if (binding == nullptr || binding->session->logger().closed()) return;
  guarded([&] { binding->session->logger().release_thread(*binding->recorder); });
}

// A key's destructor runs after those of the thread's thread_local objects, so their events count.
std::optional<pthread_key_t> binding_key() noexcept {
  static const auto key = [] {
    pthread_key_t made{};
    return pthread_key_create(&made, unbind) == 0 ? std::optional{made} : std::nullopt;
  }();
  return key;
}

[[gnu::constructor]] void make_key_before_any_fork() { binding_key(); }

void bind_to(std::shared_ptr<Session> session) {
  Logger& logger = session->logger();
  auto binding = std::make_unique<ThreadBinding>(ThreadBinding{std::move(session), nullptr});
  binding->recorder = on_main_thread() ? &logger.main_thread() : &logger.admit_thread();
  const auto key = binding_key();
  // Without a key, the slot is never given back.
  ThreadBinding* const kept = binding.release();
  if (key) {
    void* const earlier = pthread_getspecific(*key);
    pthread_setspecific(*key, kept);
    unbind(earlier);
  }
  paths = kept->recorder;
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

Recorder* recorder() {
  if (is_in_callback()) return bound_recorder();
  if (bound_recorder() == nullptr || bound_recorder()->logger().closed()) {
    const HostGuard guard;
    std::shared_ptr<Session> session = Runtime::instance().session_for_events();
    if (!session) return nullptr;
    bind_to(std::move(session));
  }
  return &bound_recorder()->updated();
}

const Recorder* recorder_for_signal_handler() noexcept {
  const auto key = binding_key();
  const auto* const binding =
      static_cast<ThreadBinding*>(key ? pthread_getspecific(*key) : nullptr);
  return binding != nullptr ? binding->recorder : nullptr;
}

void catch_up(const Logger& logger) {
  if (bound_recorder() != nullptr && &bound_recorder()->logger() == &logger) {
    bound_recorder()->updated();
  }
}

void abandon_recorder() noexcept {
  paths = &unbound;
  if (const auto key = binding_key()) pthread_setspecific(*key, nullptr);
}

}  // namespace flopwatch::impl::this_thread
