#include "handlers/callbacks.hpp"

#include <thread>

namespace flopwatch::impl {

class Callbacks::Thread final : public Listener {
 public:
  Thread(Callbacks& owner, std::uint32_t slot)
      : owner_{owner}, table_{owner.table_}, recorder_{owner.logger_.thread(slot)} {}

  void begin(const Call& call) override { tell(table_.begin, call, call.start()); }
  void end(const Call& call, Ticks now) override { tell(table_.end, call, now); }
  void push(StageId stage, Ticks now) override { tell(table_.push, no_id, stage, now); }
  void pop(StageId stage, Ticks now) override { tell(table_.pop, no_id, stage, now); }
  void synced(const Call& call, Ticks now) override { tell(table_.sync, call, now); }
  void created(const Object& object, StageId stage, Ticks now) override {
    tell(table_.object_create, no_id, stage, now, {&object});
  }
  void destroyed(const Object& object, StageId stage, Ticks now) override {
    tell(table_.object_destroy, no_id, stage, now, {&object});
  }

  bool is_busy() const { return busy_; }

 private:
  void tell(flopwatch_callback callback, const Call& call, Ticks now) {
    tell(callback, call.site->event, call.site->stage, now,
         call.objects != nullptr ? *call.objects : Objects{});
  }

  void tell(flopwatch_callback callback, EventId event, StageId stage, Ticks now,
            const Objects& objects = {}) {
    if (callback == nullptr) return;
    const HostGuard guard;
    const flopwatch_moment moment{event,
                                  stage,
                                  static_cast<std::int32_t>(recorder_.slot()),
                                  owner_.logger_.clock().seconds_at(now),
                                  recorder_.totals()[metric::flops],
                                  {objects[0], objects[1], objects[2], objects[3]}};
    const Recorder::Suspension suspension{recorder_};
    busy_ = true;  // before the test, and in one order with `dismiss`
    if (!owner_.dismissed_) call(callback, moment);
    busy_.store(false, std::memory_order_release);
  }

  // An exception would leave the recorder half-way through a change.
  void call(flopwatch_callback callback, const flopwatch_moment& moment) {
    try {
      callback(owner_.state_, &moment);
    } catch (...) {
      owner_.logger_.misuses().report(FLOPWATCH_FAILED,
                                      "a handler's callback threw an exception; it was ignored");
    }
  }

  Callbacks& owner_;
  const flopwatch_callbacks& table_;
  Recorder& recorder_;
  std::atomic<bool> busy_{false};
};

Callbacks::Callbacks(Logger& logger, const flopwatch_callbacks& table, void* state)
    : logger_{logger}, table_{table}, state_{state} {}
Callbacks::~Callbacks() = default;

Listener& Callbacks::listener(std::uint32_t slot) { return threads_.reach(slot, *this, slot); }

void Callbacks::dismiss() {
  if (dismissed_.exchange(true)) return;
  threads_.for_each([](const Thread& thread) {
    while (thread.is_busy()) std::this_thread::yield();
  });
  if (table_.destroy != nullptr) table_.destroy(state_);
}

void Callbacks::view(const char* spec) const {
  if (table_.view != nullptr && !dismissed_) table_.view(state_, spec);
}

}  // namespace flopwatch::impl
