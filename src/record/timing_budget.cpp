#include "record/timing_budget.hpp"

#include <algorithm>
#include <cmath>

namespace flopwatch::impl {
namespace {

// The rest of the budget is left for the coarse clock.
constexpr double share_for_calls = 0.75;
// The least that timing gets, however much counting takes.
constexpr double least_share_for_timing = 0.125;

// In periods of the coarse clock. The credit holds what half a second brings, so that a program
// with few calls has all of them timed.
constexpr double periods_of_full_credit = 125;
constexpr double periods_between_plans = TimingTerms::periods_between_plans;

}  // namespace

// Each untimed call that is open starts its timer, and at its end keeps what the coarse clock says.
void TimingBudget::catch_up(Node& innermost, const TickSource& clock) {
  if (!wants_ticks_.load(std::memory_order_relaxed)) return;
  const Ticks now = clock.now();
  const bool has_missed = missed_tick_ != 0;
  const Ticks coarse_begin = has_missed ? before_missed_tick_.load() : coarse_clock_.latest();
  const Ticks start = has_missed ? missed_tick_.exchange(0) : now;
  coarse_clock_.keep_running(now);
  for (Node* node = &innermost; node != nullptr; node = node->parent) {
    if (!node->is_untimed.own()) continue;
    Entry& entry = *entries_.own(node->number);
    entry.open = {entry.chance, false, coarse_begin};
    node->start.set(start);
    node->timer.start(start);
    node->is_untimed.set(false);
    node->tag |= tag::estimated;
  }
  if (static_cast<double>(now - planned_at_) > periods_between_plans * terms_.period) plan(now);
}

// Open calls still need the other terms when it is switched off.
void TimingBudget::set_terms(const TimingTerms& terms, const TickSource& clock) {
  if (terms.share == terms_.share) return;
  terms.share > 0 ? void(terms_ = terms) : void(terms_.share = 0);
  credit_ = periods_of_full_credit * terms_.period * terms_.share;
  credited_at_ = started_at_ = clock.now();
  plan(started_at_);
}

bool TimingBudget::note_tick(Ticks before, Ticks now) const {
  if (!wants_ticks_ || missed_tick_ != 0) return false;
  before_missed_tick_ = before;
  missed_tick_ = now;
  return true;
}

// ---- Calls ----

TimingBudget::Entry& TimingBudget::entry_of(Node& node) {
  if (listed_.size() == listed_.capacity()) {
    const HostGuard guard;
    listed_.reserve(2 * listed_.size() + 16);
  }
  Entry& entry = entries_.reach(node.number);
  if (std::exchange(entry.node, &node) == nullptr) entry.at_plan.time = started_at_;
  if (!std::exchange(entry.is_listed, true)) listed_.push_back(&entry);
  return entry;
}

bool TimingBudget::renew_countdown(Node& node, const TickSource& clock) {
  Entry& entry = entry_of(node);
  const bool is_sample = entry.is_estimated();
  end_gap(entry);
  start_gap(entry);
  if (!is_sample) {
    spend(Node::calls_between_reviews * terms_.exact_cost(), clock.now());
    return false;
  }
  entry.open = {entry.chance, true};
  samples_.add(1);
  return true;
}

void TimingBudget::start_gap(Entry& entry) {
  entry.gap = entry.is_estimated() ? TimeEstimate::draw_gap(entry.chance, random_state_) : 0;
  entry.untimed_calls.add(static_cast<std::uint64_t>(entry.gap));
  entry.node->countdown.set(static_cast<Node::Countdown>(
      entry.is_estimated() ? entry.gap : -Node::calls_between_reviews));
}

void TimingBudget::end_gap(Entry& entry) {
  const std::int32_t unused = std::max<std::int32_t>(entry.node->countdown.own(), 0);
  entry.untimed_calls.add(-static_cast<std::uint64_t>(unused));
  entry.node->timer.add(static_cast<Ticks>((entry.gap - unused) * entry.typical));
}

void TimingBudget::finish_call(Node& node, Ticks now) {
  Entry& entry = *entries_.own(node.number);
  const OpenCall& call = entry.open;
  const Ticks measured = now - node.start.own();
  node.tag &= ~tag::estimated;
  if (!call.is_sample) {
    // Catching up with the tick has made the call longer by two readings.
    const auto cutoff =
        static_cast<Ticks>(TimeEstimate::cutoff(call.chance, terms_) + terms_.exact_cost());
    const Ticks excess = entry.estimate.add_long_call(call.coarse_begin, node.start.own(),
                                                      coarse_clock_.as_of(now - cutoff), terms_);
    return node.timer.add(excess - measured);
  }
  const auto [ticks, weight] =
      entry.estimate.add_sample(measured, call.chance, entry.typical, terms_);
  node.timer.add(static_cast<Ticks>(weight * (ticks - entry.typical)));
  entry.typical += (ticks - entry.typical) / 64;
  spend(terms_.sample_cost(), now);
}

TimingBudget::Uncertainty TimingBudget::uncertainty_of(const Node& node) const {
  const Entry* const entry = entries_.find(node.number);
  if (entry == nullptr) return {};
  const auto unused = static_cast<std::uint64_t>(std::max<std::int32_t>(node.countdown.get(), 0));
  const std::uint64_t untimed = std::max(entry->untimed_calls.get(), unused) - unused;
  return {untimed, entry->estimate.error(untimed)};
}

// ---- Plans ----

// The overdraft that it allows keeps plans rare.
void TimingBudget::spend(double ticks, Ticks now) {
  const double per_period = terms_.period * terms_.share;
  const auto passed = static_cast<double>(elapsed(std::exchange(credited_at_, now), now));
  credit_ = std::min(credit_ + passed * share_for_calls * terms_.share - ticks,
                     periods_of_full_credit * per_period);
  if (credit_ < -periods_between_plans * per_period) plan(now);
}

// A call is long enough if timing it takes at most half of the budget's share of it.
void TimingBudget::measure(Entry& entry, Ticks now) const {
  const Node& node = *entry.node;
  const Progress earlier =
      std::exchange(entry.at_plan, {now, node.calls.own(), node.timer.own_ticks_at(now)});
  const auto calls = static_cast<double>(entry.at_plan.calls - earlier.calls);
  const auto ticks = static_cast<double>(entry.at_plan.ticks - earlier.ticks);
  entry.rate = calls / static_cast<double>(elapsed(earlier.time, now) + 1);
  entry.is_tiny = is_on() && (calls == 0 || ticks * terms_.share < 2 * calls * terms_.exact_cost());
  if (entry.is_tiny && !entry.is_estimated() && calls > 0)
    entry.typical = std::max(ticks / calls - terms_.clock_read, 0.0);
}

void TimingBudget::plan(Ticks now) {
  double left = share_for_calls * terms_.share;
  double active = 0;
  for (Entry* entry : listed_) {
    end_gap(*entry);
    measure(*entry, now);
    left -= entry->rate * (entry->is_tiny ? terms_.counting_cost() : terms_.exact_cost());
    active += entry->is_tiny && entry->rate > 0 ? 1 : 0;
  }
  const double for_each =
      std::max(left, least_share_for_timing * terms_.share) / std::max(active, 1.0);
  for (Entry* entry : listed_) {
    const bool is_estimated = entry->is_tiny && (entry->is_estimated() || credit_ < 0);
    entry->chance = is_estimated ? terms_.chance_for(entry->rate, for_each, entry->chance) : 1;
    entry->is_listed = entry->is_estimated() || entry->node->is_untimed.own();
    if (entry->is_estimated()) entry->estimate.start(terms_);
    start_gap(*entry);
  }
  std::erase_if(listed_, [](const Entry* entry) { return !entry->is_listed; });
  credit_ = std::max(credit_, 0.0);
  planned_at_ = now;
  if (!listed_.empty()) coarse_clock_.keep_running(now);
  if (!wants_ticks_.exchange(!listed_.empty())) missed_tick_ = 0;
}

}  // namespace flopwatch::impl
