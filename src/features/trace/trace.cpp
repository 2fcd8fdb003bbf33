#include "features/trace/trace.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "profile/numbers.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {

class Trace::Thread final : public Listener {
 public:
  Thread(Trace& trace, std::uint32_t slot)
      : trace_{trace},
        label_{'[' + std::to_string(trace.rank_) + (slot > 0 ? '.' + std::to_string(slot) : "") +
               "] "},
        outside_main_stage_{slot == 0} {}

  void begin(const Call& call) override {
    write(depth_++, call.start, " Event begin: ", event_name(call.event()));
  }
  void end(const Call& call, Ticks now) override {
    write(--depth_, now, " Event end: ", event_name(call.event()));
  }

  // The push and pop of Main Stage that surround the whole run say nothing.
  void push(StageId stage, Ticks now) override {
    if (std::exchange(outside_main_stage_, false) && stage == main_stage) return;
    ++pushes_;
    const HostGuard guard;
    write(depth_, now, " Stage push: ", printable(names().stages[stage].name));
  }
  void pop(StageId stage, Ticks now) override {
    outside_main_stage_ = pushes_ == 0;
    if (outside_main_stage_) return;
    --pushes_;
    const HostGuard guard;
    write(depth_, now, " Stage pop: ", printable(names().stages[stage].name));
  }

 private:
  const Registry& names() const { return trace_.logger_.registry(); }

  const std::string& event_name(EventId event) {
    if (position(event) >= event_names_.size() || event_names_[position(event)].empty()) {
      const HostGuard guard;
      event_names_.resize(std::max<std::size_t>(event_names_.size(), position(event) + 1));
      event_names_[position(event)] = printable(names().events[event].name);
    }
    return event_names_[position(event)];
  }

  void write(std::size_t depth, Ticks now, std::string_view what, std::string_view name) {
    const HostGuard guard;
    Ticks zero = 0;
    if (trace_.time_zero_.compare_exchange_strong(zero, now)) zero = now;
    // The rate of ticks is still being refined in the first milliseconds.
    seconds_ = std::max(seconds_, static_cast<double>(elapsed(zero, now)) *
                                      trace_.logger_.clock().seconds_per_tick());
    line_.assign(2 * std::min<std::size_t>(depth, CallTree::max_depth), ' ');
    line_.append(label_).append(general(seconds_)).append(what);
    line_.append(name).push_back('\n');
    const std::shared_lock lock{trace_.write_mutex_};
    if (trace_.write_) trace_.write_(line_, seconds_);
  }

  Trace& trace_;
  std::string label_;
  bool outside_main_stage_;
  std::size_t depth_ = 0;
  std::size_t pushes_ = 0;
  double seconds_ = 0;
  std::string line_;
  std::vector<std::string> event_names_;  // printable, for those that have run
};

Trace::Trace(const Logger& logger, Rank rank, Write write)
    : logger_{logger}, rank_{rank}, write_{std::move(write)} {}
Trace::~Trace() = default;

void Trace::dismiss(bool may_block) {
  std::unique_lock lock{write_mutex_, std::try_to_lock};
  if (!lock && may_block) lock.lock();
  if (lock) write_ = nullptr;
}

Subscriptions Trace::subscribe(Recorder& thread) {
  Subscriptions wanted;
  wanted.calls = wanted.stages = {&threads_.reach(thread.slot(), *this, thread.slot())};
  return wanted;
}

}  // namespace flopwatch::impl
