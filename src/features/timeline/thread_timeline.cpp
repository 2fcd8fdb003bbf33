#include "features/timeline/thread_timeline.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {
namespace {

using timeline::Head;
using timeline::number_for;
using timeline::Other;

constinit const Call no_call;

// MPI's own metrics are left out, since its calls and messages are there themselves.
bool is_recorded_work(MetricId id) {
  return id >= metric::first_counter || id == metric::gpu_flops || id == metric::bytes_to_gpu ||
         id == metric::bytes_from_gpu;
}

}  // namespace

ThreadTimeline::ThreadTimeline(Timeline& timeline, std::uint32_t slot, const Totals& totals)
    : version_{timeline.version_},
      logger_{timeline.logger_},
      totals_{totals},
      flops_{totals.flops.own()},
      changes_{totals.changes},
      open_{&no_call},
      stream_{timeline.channel_, timeline.clock_.source(), timeline.start_},
      timeline_{timeline},
      slot_{slot},
      work_{totals.others},
      flops_claimed_{slot == 0 ? -1 : flops_} {}

// ---- Whether to record ----

ThreadTimeline::Mode ThreadTimeline::mode() {
  const std::uint32_t version = version_.load(std::memory_order_acquire);
  if (std::exchange(decided_at_version_, version) != version) {
    const HostGuard guard;
    chosen_.clear();
    decide();
  }
  if (mode_ == Mode::recording && (stream_.has_stopped() || timeline_.is_broken()))
    mode_ = Mode::dropping;
  if (mode_ != Mode::recording) recording_at_version_ = 0;
  return mode_;
}

void ThreadTimeline::decide() {
  mode_ = is_in_chosen_stage() && timeline_.is_on_ ? Mode::recording : Mode::leaving_out;
}

// Main Stage lies under all others, so choosing it does not choose them.
bool ThreadTimeline::is_in_chosen_stage() {
  if (stages_.empty()) return timeline_.main_is_in_chosen_stage_;
  const auto is_chosen = [this](const Pushed& pushed) {
    auto known = chosen_.find(pushed.stage);
    if (known == chosen_.end()) {
      const HostGuard guard;
      known = chosen_.emplace(pushed.stage, timeline_.is_chosen(pushed.stage)).first;
    }
    return known->second;
  };
  const bool skips_main = slot_ == 0 && stages_.size() > 1;
  const bool chosen =
      std::any_of(stages_.rbegin(), stages_.rend() - (skips_main ? 1 : 0), is_chosen);
  if (slot_ == 0) timeline_.main_is_in_chosen_stage_ = chosen;
  return chosen;
}

void ThreadTimeline::note_change_of_stage() {
  decide();
  mode();
}

bool ThreadTimeline::admits_call() {
  if (mode() == Mode::dropping) dropped_calls_.add(1);
  if (mode_ != Mode::recording) return false;
  if (open_.size() == open_.capacity()) {
    const HostGuard guard;
    open_.reserve(2 * open_.size() + 16);
  }
  if (flops_claimed_.load(std::memory_order_relaxed) >= 0) flops_ = flops_claimed_.exchange(-1);
  recording_at_version_ = decided_at_version_;
  return true;
}

// ---- Calls and stages ----

[[gnu::flatten]] void ThreadTimeline::begin(const Call& call) {
  if (version_.load(std::memory_order_relaxed) != recording_at_version_ || stream_.has_stopped() ||
      has_unrecorded_work() || open_.size() == open_.capacity()) [[unlikely]] {
    return begin_slow(call);
  }
  open_.push_back(&call);
  stream_.put(call.start, Head::begin, position(call.event()));
}

[[gnu::noinline]] void ThreadTimeline::begin_slow(const Call& call) {
  if (!admits_call()) return;
  record_work(call.start);
  open_.push_back(&call);
  stream_.put(call.start, Head::begin, position(call.event()));
}

[[gnu::flatten]] void ThreadTimeline::end(const Call& call, Ticks now) {
  if (open_.back() != &call || has_unrecorded_work() || gets_flops_of_others(call)) [[unlikely]] {
    return end_slow(&call, now);
  }
  open_.pop_back();
  stream_.put(now, Head::end);
}

[[gnu::noinline]] void ThreadTimeline::end_slow(const Call* call, Ticks now) {
  const auto found = std::find(open_.rbegin(), open_.rend(), call);
  if (found == open_.rend()) return;
  record_work(now);
  if (found == open_.rbegin()) {
    open_.pop_back();
    return stream_.put(now, Head::end);
  }
  stream_.put(now, Other::end_outer, {static_cast<std::uint64_t>(found - open_.rbegin())});
  open_.erase(found.base() - 1);
}

void ThreadTimeline::push(StageId stage, Ticks now) {
  if (stages_.size() == stages_.capacity()) {
    const HostGuard guard;
    stages_.reserve(2 * stages_.size() + 8);
  }
  stages_.push_back({stage, false});
  decide();
  if (!admits_call()) return;
  record_work(now);
  stages_.back().is_recorded = true;
  open_.push_back(nullptr);
  stream_.put(now, Other::push, {position(stage)});
}

void ThreadTimeline::pop(StageId /*stage*/, Ticks now) {
  if (stages_.empty()) return;
  if (stages_.back().is_recorded) end_slow(nullptr, now);
  stages_.pop_back();
  if (slot_ == 0) is_in_chosen_stage();  // other threads may ask before the change is noted
}

// ---- Work ----

void ThreadTimeline::record_work(Ticks now) {
  const double total = totals_.flops.own();
  double flops = total - std::exchange(flops_, total);
  if (slot_ == 0 && logger_.others_work()) flops += claim_flops_of_others();
  if (flops > 0) stream_.put(now, Head::flops, number_for(flops));
  if (std::exchange(changes_, totals_.changes) == totals_.changes) return;
  if (work_.size() < totals_.others.size()) {
    const HostGuard guard;
    work_.resize(totals_.others.size());
  }
  for (MetricId id = 0; id < work_.size(); ++id) {
    const double gain = totals_.others[id] - std::exchange(work_[id], totals_.others[id]);
    if (gain > 0 && is_recorded_work(id)) stream_.put(now, Other::work, {id, number_for(gain)});
  }
}

double ThreadTimeline::claim_flops_of_others() {
  double flops = 0;
  timeline_.threads_.for_each([&](const ThreadTimeline& other) {
    double claimed = other.flops_claimed_;
    const double total = other.totals_.flops.get();
    if (claimed >= 0 && total > claimed &&
        other.flops_claimed_.compare_exchange_strong(claimed, total))
      flops += total - claimed;
  });
  return flops;
}

void ThreadTimeline::add_sample(GaugeId gauge, double value) {
  if (mode() == Mode::recording)
    stream_.put(timeline_.clock_.now(), Other::sample, {position(gauge), number_for(value)});
}

// ---- Messages ----

Ticket ThreadTimeline::add_transfer(const Transfer& transfer, Ticks entered, Ticks now) {
  const bool is_message =
      transfer.kind == Transfer::Kind::send || transfer.kind == Transfer::Kind::receive;
  if (mode() == Mode::dropping && is_message) dropped_messages_.add(1);
  const auto placement = timeline_.order_.place(transfer, mode_ == Mode::recording);
  for (const auto& [like, count] : placement.left_out) {
    use(like.communicator, now);
    stream_.put(
        now, like.kind == Transfer::Kind::send ? Other::sends_left_out : Other::receives_left_out,
        {like.ticket, count, position(like.peer), position(like.tag)});
  }
  if (placement.is_shown) record(transfer, placement.ticket, elapsed(entered, now), now);
  return placement.ticket;
}

void ThreadTimeline::record(const Transfer& transfer, Ticket ticket, Ticks length, Ticks now) {
  const auto ticks = static_cast<std::uint64_t>(length);
  if (transfer.kind == Transfer::Kind::post) return stream_.put(now, Other::post, {ticket, ticks});
  use(transfer.communicator, now);
  const std::uint64_t bytes = number_for(transfer.bytes);
  if (transfer.kind == Transfer::Kind::collective)
    return stream_.put(now, Other::collective,
                       {ticket, ticks, position(transfer.peer), transfer.collective, bytes,
                        number_for(transfer.bytes_taken), transfer.instance});
  stream_.put(now, transfer.kind == Transfer::Kind::send ? Other::send : Other::receive,
              {ticket, ticks, position(transfer.peer), position(transfer.tag), bytes});
}

void ThreadTimeline::use(const Communicator& communicator, Ticks now) {
  if (std::exchange(communicator_, communicator) != communicator)
    stream_.put(now, Other::communicator,
                {communicator.id, position(communicator.rank), position(communicator.side)});
}

void ThreadTimeline::add_to(timeline::Progress& progress) const {
  progress.seconds_waited = std::max(
      progress.seconds_waited, static_cast<double>(stream_.waited()) * progress.seconds_per_tick);
  progress.dropped_calls += dropped_calls_.get();
  progress.dropped_messages += dropped_messages_.get();
}

}  // namespace flopwatch::impl
