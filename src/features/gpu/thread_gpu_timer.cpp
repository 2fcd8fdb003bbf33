#include "features/gpu/thread_gpu_timer.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {

void GpuTimer::Thread::begin(const Call& call) {
  if (call.row == nullptr) return;
  const std::lock_guard lock{calls_mutex_};
  if (calls_.size() == calls_.capacity()) {
    const HostGuard guard;
    calls_.reserve(2 * calls_.size() + 8);
  }
  calls_.push_back({&call, call.row, {}});
}

void GpuTimer::Thread::end(const Call& call, Ticks /*now*/) {
  const std::lock_guard lock{calls_mutex_};
  std::erase_if(calls_, [&](const OpenCall& open) { return open.call == &call; });
}

void GpuTimer::Thread::drop_spans() {
  while (!spans_.empty()) drop_oldest_span();
}

void GpuTimer::Thread::drop_oldest_span() {
  timer_.clock_.release(spans_.front().start);
  spans_.pop_front();
}

void GpuTimer::Thread::begin_span(GpuStream stream) {
  const HostGuard guard;
  if (spans_.size() == max_open_spans) {
    timer_.logger_.misuses().report(
        FLOPWATCH_OVER_LIMIT,
        "a thread has " + std::to_string(max_open_spans) +
            " GPU spans open, so an end is probably missing; the oldest was dropped");
    drop_oldest_span();
  }

  Span span;
  span.stream = stream;
  {
    const std::lock_guard lock{timer_.mutex_};
    span.accounts = current_accounts();
    for (const Span& outer : spans_) {
      if (outer.stream != stream) continue;
      for (Account* timed_already : outer.accounts) std::erase(span.accounts, timed_already);
    }
    for (Account* account : span.accounts) ++account->spans;
  }
  if (!span.accounts.empty()) span.start_outcome = timer_.clock_.place(stream, span.start);

  const bool is_timed = span.accounts.empty() || span.start_outcome != Outcome::failed;
  const double early_flops = std::exchange(attribution(), {is_timed}).early_flops;
  if (is_timed && early_flops > 0) credit_flops(early_flops);
  span.host_start = timer_.logger_.clock().now();
  spans_.push_back(std::move(span));
}

void GpuTimer::Thread::end_span(GpuStream stream) {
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
  if (span.start_outcome == Outcome::done) return timer_.end_on_device(std::move(span), slot_);
  if (span.start_outcome == Outcome::no_device) end_on_host(span, now);
}

// A span during which the device came up holds its start-up, and stays untimed.
void GpuTimer::Thread::end_on_host(Span& span, Ticks now) {
  const Outcome outcome = timer_.clock_.place(span.stream, span.end);
  timer_.clock_.release(span.end);
  if (outcome != Outcome::no_device) return;
  const double seconds = static_cast<double>(elapsed(span.host_start, now)) *
                         timer_.logger_.clock().seconds_per_tick();
  const std::lock_guard lock{timer_.mutex_};
  credit(span, &Account::host_spans, seconds);
}

void GpuTimer::Thread::add_gpu_flops(double flops) {
  const bool in_timed_span = std::any_of(spans_.begin(), spans_.end(), [](const Span& span) {
    return span.start_outcome != Outcome::failed;
  });
  if (in_timed_span || attribution().latest_is_timed == true) return credit_flops(flops);
  if (!attribution().latest_is_timed) attribution().early_flops += flops;
}

void GpuTimer::Thread::credit_flops(double flops) {
  const HostGuard guard;
  const std::lock_guard lock{timer_.mutex_};
  for (Account* account : current_accounts()) account->flops += flops;
}

// Each once. It needs the timer's lock.
std::vector<GpuTimer::Account*> GpuTimer::Thread::current_accounts() {
  std::vector<Account*> accounts{&timer_.account(no_id, all_stages)};
  const auto add = [&](Account& account) {
    if (std::count(accounts.begin(), accounts.end(), &account) == 0) accounts.push_back(&account);
  };
  if (const StageId stage = recorder_.credited_stage(); stage != no_id)
    add(timer_.account(no_id, stage));
  for (const OpenCall& open : calls_) {
    if (!open.call->is_frozen) add(timer_.account(open.row->event, open.row->stage));
  }
  if (const Thread* main = slot_ == 0 ? nullptr : timer_.threads_.find(0)) {
    const std::lock_guard lock{main->calls_mutex_};
    // As with flops, an event of this thread that began earlier is not done for the main thread's.
    const Ticks since = calls_.empty() ? INT64_MAX : calls_.front().call->start;
    for (const OpenCall& open : main->calls_) {
      if (!open.call->is_frozen && open.call->start <= since)
        add(timer_.account(open.row->event, open.row->stage, open.row));
    }
  }
  return accounts;
}

}  // namespace flopwatch::impl
