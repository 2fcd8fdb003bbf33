#include "features/gpu/gpu_timer.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "features/gpu/thread_gpu_timer.hpp"

namespace flopwatch::impl {

GpuTimer::GpuTimer(Logger& logger, GpuClock& clock) : logger_{logger}, clock_{clock} {}
GpuTimer::~GpuTimer() = default;

Subscriptions GpuTimer::subscribe(Recorder& thread) {
  Thread& own = threads_.reach(thread.slot(), *this, thread);
  Subscriptions wanted;
  wanted.calls = {&own};
  wanted.stage_changes = {[&own] { own.note_change_of_stage(); }};
  wanted.stops = {[&own] { own.drop_spans(); }};
  wanted.gpu_flops = {[&own](double flops) { own.add_gpu_flops(flops); }};
  wanted.gpu_spans = {[&own](GpuStream stream, SpanEdge edge) {
    edge == SpanEdge::begin ? own.begin_span(stream) : own.end_span(stream);
  }};
  return wanted;
}

GpuTimer::Account& GpuTimer::account(EventId event, StageId stage, const Site* host) {
  return accounts_.try_emplace({event, stage, host != nullptr}, Account{host}).first->second;
}

void GpuTimer::credit(const Span& span, double Account::*kind, double seconds) {
  for (Account* account : span.accounts) {
    ++(account->*kind);
    account->seconds += seconds;
  }
}

// A device with a full queue holds up the mark, so that is placed without a lock.
void GpuTimer::end_on_device(Span span, std::uint32_t slot) {
  constexpr std::uint64_t spans_between_polls = 16;
  const bool placed = clock_.place(span.stream, span.end) == Outcome::done;
  std::unique_lock lock{mutex_};
  const std::uint64_t serial = span.serial = ++spans_ended_;
  if (placed && pending_count_ < max_pending_spans) {
    const QueueKey key{span.end.context_id, span.stream, slot};
    arrivals_.emplace_back(key, std::move(span));
    ++pending_count_;
  } else {
    clock_.release(span.start);
    clock_.release(span.end);
  }
  lock.unlock();
  if (serial % spans_between_polls != 0) return;
  if (const std::unique_lock polling{queues_mutex_, std::try_to_lock}) collect_finished();
}

// A stream finishes its work in order, so only its oldest span need be asked about.
void GpuTimer::collect_finished() {
  {
    const std::lock_guard lock{mutex_};
    for (auto& [key, span] : arrivals_) queues_[key].push_back(std::move(span));
    arrivals_.clear();
  }
  for (auto& [key, spans] : queues_) {
    for (; !spans.empty(); spans.pop_front()) {
      const Span& span = spans.front();
      double seconds = 0;
      const Outcome outcome = clock_.measure(span.start, span.end, seconds);
      if (outcome == Outcome::not_yet) break;
      clock_.release(span.start);
      clock_.release(span.end);
      const std::lock_guard lock{mutex_};
      if (outcome == Outcome::done) credit(span, &Account::device_spans, seconds);
      --pending_count_;
    }
  }
  std::erase_if(queues_, [](const auto& queue) { return queue.second.empty(); });
}

void GpuTimer::add_figures(EventId event, StageId stage, Values& values) {
  std::unique_lock polling{queues_mutex_};
  collect_finished();
  polling.unlock();
  values.add(of(event, stage));
}

std::size_t GpuTimer::spans_to_wait_for(std::uint64_t up_to_serial) const {
  std::size_t count = 0;
  for (const auto& [key, spans] : queues_) {
    if (spans.front().serial <= given_up_through_) continue;
    const auto later = std::partition_point(
        spans.begin(), spans.end(), [&](const Span& span) { return span.serial <= up_to_serial; });
    count += static_cast<std::size_t>(later - spans.begin());
  }
  return count;
}

void GpuTimer::wait(std::chrono::milliseconds timeout) {
  using std::chrono::steady_clock;
  std::unique_lock lock{mutex_};
  const std::uint64_t last = spans_ended_;
  lock.unlock();

  auto deadline = steady_clock::now();
  for (std::size_t earlier = 0;; std::this_thread::sleep_for(std::chrono::microseconds{100})) {
    const std::lock_guard polling{queues_mutex_};
    collect_finished();
    const std::size_t left = spans_to_wait_for(last);
    if (left == 0) return;
    if (std::exchange(earlier, left) != left) deadline = steady_clock::now() + timeout;
    if (steady_clock::now() >= deadline) return void(given_up_through_ = last);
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
    values.add(metric::gpu_span_flops, account.flops);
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
