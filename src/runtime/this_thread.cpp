#include "runtime/this_thread.hpp"

#include <pthread.h>

#include <memory>
#include <optional>
#include <utility>

#include "runtime/process.hpp"
#include "runtime/runtime.hpp"

namespace flopwatch::impl::this_thread {

constinit thread_local Recorder* seated_recorder = nullptr;

namespace {

// Keeps the log alive for as long as the thread points into it.
struct Seat {
  std::shared_ptr<Log> log;
  Recorder* recorder;
};

void leave_seat(void* taken) noexcept {
  const std::unique_ptr<Seat> seat{static_cast<Seat*>(taken)};
  seated_recorder = nullptr;
  if (seat == nullptr || seat->log->logger().closed()) return;
  guarded([&] { seat->log->logger().release_thread(*seat->recorder); });
}

// A key's destructor runs after those of the thread's thread_local objects, so their events count.
std::optional<pthread_key_t> seat_key() noexcept {
  static const auto key = [] {
    pthread_key_t made{};
    return pthread_key_create(&made, leave_seat) == 0 ? std::optional{made} : std::nullopt;
  }();
  return key;
}

[[gnu::constructor]] void make_key_before_any_fork() { seat_key(); }

void take_seat(std::shared_ptr<Log> log) {
  Logger& logger = log->logger();
  auto seat = std::make_unique<Seat>(Seat{std::move(log), nullptr});
  seat->recorder = on_main_thread() ? &logger.main_thread() : &logger.admit_thread();
  const auto key = seat_key();
  if (key) leave_seat(pthread_getspecific(*key));
  seated_recorder = seat->recorder;
  // Without a key, the seat is never given back.
  Seat* const kept = seat.release();
  if (key) pthread_setspecific(*key, kept);
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

Recorder* recorder() {
  if (is_in_callback()) return seated_recorder;
  if (seated_recorder == nullptr || seated_recorder->logger().closed()) {
    const HostGuard guard;
    std::shared_ptr<Log> log = Runtime::instance().log();
    if (!log) return nullptr;
    take_seat(std::move(log));
  }
  return &seated_recorder->updated();
}

void catch_up(const Logger& logger) {
  if (seated_recorder != nullptr && &seated_recorder->logger() == &logger) {
    seated_recorder->updated();
  }
}

void abandon_seat() noexcept {
  seated_recorder = nullptr;
  if (const auto key = seat_key()) pthread_setspecific(*key, nullptr);
}

}  // namespace flopwatch::impl::this_thread
