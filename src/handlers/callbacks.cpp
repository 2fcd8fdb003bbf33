#include "handlers/callbacks.hpp"

#include <pthread.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace flopwatch::impl {

class Callbacks::Thread final : public Listener {
 public:
  Thread(Callbacks& owner, Recorder& recorder)
      : owner_{owner}, table_{owner.table_}, recorder_{recorder}, totals_{recorder.keep_totals()} {}

  void begin(const Call& call) override { tell(table_.begin, call, call.start); }
  void end(const Call& call, Ticks now) override { tell(table_.end, call, now); }
  void push(StageId stage, Ticks now) override { tell(table_.push, no_id, stage, now); }
  void pop(StageId stage, Ticks now) override { tell(table_.pop, no_id, stage, now); }
  void sync(const Call& call, Ticks now) { tell(table_.sync, call, now); }
  void tell_of(const Object& object, bool is_created, StageId stage, Ticks now) {
    tell(is_created ? table_.object_create : table_.object_destroy, no_id, stage, now, {&object});
  }

  bool is_busy() const { return busy_; }

  // The user's code runs in the program's own environment, but neither an exception nor a
  // cancellation may leave the recorder half-way through a change.
  template <class UsersCode>
  void run(UsersCode code) {
    const int hosts_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const Recorder::Suspension suspension{recorder_};
    busy_ = true;  // before the test, and in one order with `dismiss`
    bool threw = false;
    try {
      if (!owner_.dismissed_) code();
    } catch (...) {
      threw = true;
    }
    busy_.store(false, std::memory_order_release);
    pthread_setcancelstate(cancel_state, nullptr);
    errno = hosts_errno;
    if (threw) report_exception(owner_.logger_);
  }

 private:
  void tell(flopwatch_callback callback, const Call& call, Ticks now) {
    tell(callback, call.event(), call.site->stage, now,
         call.objects != nullptr ? *call.objects : Objects{});
  }

  void tell(flopwatch_callback callback, EventId event, StageId stage, Ticks now,
            const Objects& objects = {}) {
    if (callback == nullptr) return;
    const flopwatch_moment moment{event,
                                  stage,
                                  static_cast<std::int32_t>(recorder_.slot()),
                                  owner_.logger_.clock().seconds_at(now),
                                  totals_.flops.own(),
                                  {objects[0], objects[1], objects[2], objects[3]}};
    run([&] { callback(owner_.state_, &moment); });
  }

  Callbacks& owner_;
  const flopwatch_callbacks& table_;
  Recorder& recorder_;
  const Totals& totals_;
  std::atomic<bool> busy_{false};
};

Callbacks::Callbacks(Logger& logger, const flopwatch_callbacks& table, void* state)
    : logger_{logger}, table_{table}, state_{state} {}
Callbacks::~Callbacks() = default;

Subscriptions Callbacks::subscribe(Recorder& thread) {
  Thread& own = threads_.reach(thread.slot(), *this, thread);
  Subscriptions wanted;
  if (table_.begin != nullptr || table_.end != nullptr) wanted.calls = {&own};
  wanted.stages = {&own};
  wanted.syncs = {std::bind_front(&Thread::sync, &own)};
  wanted.objects = {std::bind_front(&Thread::tell_of, &own)};
  return wanted;
}

Status Callbacks::report_exception(Logger& logger) {
  return logger.misuses().report(FLOPWATCH_FAILED,
                                 "a handler's callback threw an exception; it was ignored");
}

void Callbacks::dismiss(bool may_block) {
  if (dismissed_.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{2};
  bool stuck = false;
  threads_.for_each([&](const Thread& thread) {
    while (thread.is_busy() && !stuck) {
      std::this_thread::yield();
      stuck = !may_block && std::chrono::steady_clock::now() > deadline;
    }
  });
  if (stuck) {
    logger_.misuses().report(
        FLOPWATCH_FAILED,
        "a thread is stuck in a handler's callback; the handler was not destroyed");
  } else if (table_.destroy != nullptr) {
    table_.destroy(state_);
  }
}

void Callbacks::view(Recorder& this_thread, const char* spec) {
  if (table_.view != nullptr)
    threads_.reach(this_thread.slot(), *this, this_thread).run([&] { table_.view(state_, spec); });
}

}  // namespace flopwatch::impl
