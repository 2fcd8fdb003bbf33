#include "record/work_for_main.hpp"

namespace flopwatch::impl {

// The main thread may relink flat nodes meanwhile, so the walk is bounded.
template <class Visit>
void WorkForMain::for_calls_since(Ticks start, Visit visit) {
  const Node* node = main_.last_main_only();
  for (std::uint32_t steps = 0; node != nullptr; node = main_.outer_of(*node)) {
    if (node->label.site->main_only.load(std::memory_order_relaxed) && node->is_open() &&
        node->start.get() <= start) {
      visit(amounts_for(*node));
      if (!node->is_flat) return;
    }
    if (node->is_flat && ++steps > main_.size()) return;
  }
}

void WorkForMain::add(MetricId id, double amount) {
  for_calls_since(INT64_MAX, [=](Amounts& amounts) { amounts.add(id, amount); });
}

void WorkForMain::release(Ticks start) {
  for_calls_since(start, [this](Amounts& amounts) {
    held_.for_each([&](MetricId id, double sum) { amounts.add(id, sum); });
  });
  held_.clear();
}

Amounts& WorkForMain::amounts_for(const Node& node) {
  if (last_ != nullptr && last_->node == &node) return last_->amounts;
  auto known = by_node_.find(&node);
  if (known == by_node_.end()) {
    const HostGuard guard;
    known = by_node_.emplace(&node, &accounts_.reach(accounts_.size(), &node)).first;
  }
  last_ = known->second;
  return last_->amounts;
}

}  // namespace flopwatch::impl
