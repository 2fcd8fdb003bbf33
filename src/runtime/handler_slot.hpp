// How a wrapper of a library's function finds the running log's handler. Using it neither allocates
// nor locks, and so is safe in a signal handler.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "runtime/process.hpp"
#include "runtime/session.hpp"

namespace flopwatch::impl {

template <class Kind>
class HandlerSlot {
 public:
  bool is_open() const noexcept { return handler_.load(std::memory_order_acquire) != nullptr; }

  // Does nothing while the slot is closed. The main thread needs no locked instruction for it.
  template <class Use>
  void use(Use use) noexcept {
    const bool is_main = started_as_main_thread();
    is_main ? uses_by_main_.add(1) : void(++other_users_);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (Kind* const handler = handler_) use(*handler);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    is_main ? uses_by_main_.add(-1) : void(--other_users_);
  }

  // The rest is for one thread at a time. `handler` must be the log's.
  void open(std::shared_ptr<Session> log, Kind& handler) {
    close();
    log_ = new std::shared_ptr<Session>{std::move(log)};
    handler_ = &handler;
  }
  // It does not wait for users, since a signal's handler may have jumped out of one. Unless it is
  // sure that there is none, the log is never freed.
  void close() noexcept {
    handler_ = nullptr;
    const auto* const log = std::exchange(log_, nullptr);
    if (started_as_main_thread() && uses_by_main_.own() == 0 && other_users_ == 0) delete log;
  }
  void abandon_in_child() noexcept {
    handler_ = nullptr;
    log_ = nullptr;
  }

 private:
  std::atomic<Kind*> handler_{nullptr};
  Published<std::int64_t> uses_by_main_;
  std::atomic<int> other_users_{0};
  const std::shared_ptr<Session>* log_ = nullptr;
};

}  // namespace flopwatch::impl
