#include "handlers/gpu_timer.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace flopwatch::impl {

using Outcome = GpuClock::Outcome;

class GpuTimer::Thread final : public Listener {
 public:
  Thread(GpuTimer& timer, std::uint32_t slot) : timer_{timer}, is_main_{slot == 0} {}

  void begin(const Call& call) override { thaw(call, 0); }
  void end(const Call& call, Ticks now) override { freeze(call, now); }
  void enter(const Stay& stay) override { stage_ = stay.credited; }

  void thaw(const Call& call, Ticks /*now*/) override {
    if (call.row == nullptr) return;
    const std::lock_guard lock{calls_mutex_};
    if (calls_.size() == calls_.capacity()) {
      const HostGuard guard;
      calls_.reserve(2 * calls_.size() + 8);
    }
    calls_.emplace_back(&call, call.row);
  }

  void freeze(const Call& call, Ticks /*now*/) override {
    const std::lock_guard lock{calls_mutex_};
    std::erase_if(calls_, [&](const auto& open) { return open.first == &call; });
  }

  void begin_span(GpuStream stream) override {
    const HostGuard guard;
    if (spans_.size() == max_open_spans) {
      timer_.logger_.misuses().report(
          FLOPWATCH_OVER_LIMIT,
          "a thread has " + std::to_string(max_open_spans) +
              " GPU spans open, so an end is probably missing; the oldest was dropped");
      timer_.clock_.release(spans_.front().start);
      spans_.pop_front();
    }
    Span span;
    span.stream = stream;
    span.accounts = open_accounts(stream);
    if (!span.accounts.empty()) span.start_outcome = timer_.clock_.place(stream, span.start);
    span.host_start = timer_.logger_.clock().now();
    spans_.push_back(std::move(span));
  }

  void end_span(GpuStream stream) override {
    const Ticks now = timer_.logger_.clock().now();
    const HostGuard guard;
    const auto open = std::find_if(spans_.rbegin(), spans_.rend(),
                                   [&](const Span& span) { return span.stream == stream; });
    if (open == spans_.rend()) {
      timer_.logger_.misuses().report(
          FLOPWATCH_UNMATCHED,
          "a GPU span ended with no begin on its thread and stream; the end was ignored");
      return;
    }
    Span span = std::move(*open);
    spans_.erase(std::next(open).base());
    if (span.start_outcome == Outcome::done) return timer_.end_on_device(std::move(span));
    if (span.start_outcome == Outcome::no_device) end_on_host(span, now);
  }

 private:
  // A span during which the device came up holds its start-up, and stays untimed.
  void end_on_host(Span& span, Ticks now) {
    const Outcome outcome = timer_.clock_.place(span.stream, span.end);
    timer_.clock_.release(span.end);
    if (outcome != Outcome::no_device) return;
    const double seconds = static_cast<double>(elapsed(span.host_start, now)) *
                           timer_.logger_.clock().seconds_per_tick();
    const std::lock_guard lock{timer_.mutex_};
    credit(span, &Account::host_spans, seconds);
  }

  // Each once, and none that an enclosing span on the same stream is already timing.
  std::vector<Account*> open_accounts(GpuStream stream) {
    std::vector<Account*> accounts;
    const auto add = [&](Account& account) {
      const auto has_it = [&](const std::vector<Account*>& some) {
        return std::count(some.begin(), some.end(), &account) > 0;
      };
      const auto covers_it = [&](const Span& outer) {
        return outer.stream == stream && has_it(outer.accounts);
      };
      if (has_it(accounts) || std::any_of(spans_.begin(), spans_.end(), covers_it)) return;
      accounts.push_back(&account);
      ++account.spans;
    };

    const std::lock_guard lock{timer_.mutex_};
    add(timer_.account(no_id, all_stages));
    if (stage_ != no_id) add(timer_.account(no_id, stage_));
    for (const auto& [call, row] : calls_) add(timer_.account(row->event, row->stage));
    if (const Thread* main = is_main_ ? nullptr : timer_.threads_.find(0)) {
      const std::lock_guard mains_lock{main->calls_mutex_};
      for (const auto& [call, row] : main->calls_) add(timer_.account(row->event, row->stage, row));
    }
    return accounts;
  }

  GpuTimer& timer_;
  bool is_main_;
  StageId stage_ = main_stage;
  mutable std::mutex calls_mutex_;  // others read the main thread's
  std::vector<std::pair<const Call*, const Site*>> calls_;
  std::deque<Span> spans_;
};

GpuTimer::GpuTimer(Logger& logger, GpuClock& clock) : logger_{logger}, clock_{clock} {}
GpuTimer::~GpuTimer() = default;

Listener& GpuTimer::listener(std::uint32_t slot) { return threads_.reach(slot, *this, slot); }

GpuTimer::Account& GpuTimer::account(EventId event, StageId stage, const Site* host) {
  return accounts_.try_emplace({event, stage, host != nullptr}, Account{host}).first->second;
}

void GpuTimer::credit(const Span& span, double Account::*kind, double seconds) {
  for (Account* account : span.accounts) {
    ++(account->*kind);
    account->seconds += seconds;
  }
}

// A device with a full queue holds up the mark, so that is placed without the lock.
void GpuTimer::end_on_device(Span span) {
  constexpr std::uint64_t spans_between_polls = 16;
  const bool placed = clock_.place(span.stream, span.end) == Outcome::done;
  const std::lock_guard lock{mutex_};
  span.serial = ++spans_ended_;
  if (span.serial % spans_between_polls == 0) collect_finished();
  if (placed && pending_count_ < max_pending_spans) {
    pending_[span.stream].push_back(std::move(span));
    ++pending_count_;
  } else {
    clock_.release(span.start);
    clock_.release(span.end);
  }
}

// A stream finishes its work in order, so only its oldest span need be asked about.
void GpuTimer::collect_finished() {
  for (auto& [stream, spans] : pending_) {
    for (; !spans.empty(); spans.pop_front(), --pending_count_) {
      const Span& span = spans.front();
      double seconds = 0;
      const Outcome outcome = clock_.measure(span.start, span.end, seconds);
      if (outcome == Outcome::not_yet) break;
      if (outcome == Outcome::done) credit(span, &Account::device_spans, seconds);
      clock_.release(span.start);
      clock_.release(span.end);
    }
  }
  std::erase_if(pending_, [](const auto& stream) { return stream.second.empty(); });
}

void GpuTimer::collect() { collect_and_count(0); }

std::size_t GpuTimer::collect_and_count(std::uint64_t up_to_serial) {
  const std::lock_guard lock{mutex_};
  collect_finished();
  std::size_t left = 0;
  for (const auto& [stream, spans] : pending_) {
    const auto later = std::partition_point(
        spans.begin(), spans.end(), [&](const Span& span) { return span.serial <= up_to_serial; });
    left += static_cast<std::size_t>(later - spans.begin());
  }
  return left;
}

void GpuTimer::wait(std::chrono::milliseconds patience) {
  using std::chrono::steady_clock;
  std::unique_lock lock{mutex_};
  const std::uint64_t last = spans_ended_;
  lock.unlock();

  auto deadline = steady_clock::now();
  for (std::size_t earlier = 0; const std::size_t left = collect_and_count(last); earlier = left) {
    if (left != earlier) deadline = steady_clock::now() + patience;
    if (steady_clock::now() >= deadline) return;
    std::this_thread::sleep_for(std::chrono::microseconds{100});
  }
}

Values GpuTimer::of(EventId event, StageId stage) const {
  const std::lock_guard lock{mutex_};
  const bool every_stage = event != no_id && stage == all_stages;
  Values values;
  for (auto entry = accounts_.lower_bound({event, stage, false}); entry != accounts_.end();
       ++entry) {
    const auto& [key, account] = *entry;
    if (std::get<0>(key) != event || (std::get<1>(key) != stage && !every_stage)) break;
    // As with flops, only an event that no other thread runs gets the others' work.
    if (account.host != nullptr && !account.host->main_only) continue;
    values.add(metric::gpu_time, account.seconds);
    values.add(metric::gpu_spans, account.spans);
    values.add(metric::gpu_device_spans, account.device_spans);
    values.add(metric::gpu_host_spans, account.host_spans);
  }
  return values;
}

void GpuTimer::contribute(Profile& profile, Rank /*rank*/) const {
  if (profile.ranks() == 0) return;
  for (StageId id = 0; position(id) < profile.stages.size(); ++id) {
    StageProfile& stage = profile.stages[position(id)];
    for (auto& [event, cell] : stage.events) cell.add(of(static_cast<EventId>(event), id));
    if (stage.total.ranks > 0) stage.total.add(of(no_id, id));
  }
  profile.total.add(of(no_id, all_stages));
}

}  // namespace flopwatch::impl
