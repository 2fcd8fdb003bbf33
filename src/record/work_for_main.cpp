#include "record/work_for_main.hpp"

namespace flopwatch::impl {

void WorkForMain::add(MetricId id, double amount) {
  if (Amounts* const amounts = amounts_of_call_since(INT64_MAX)) amounts->add(id, amount);
}

void WorkForMain::release(Ticks start) {
  Amounts* const amounts = amounts_of_call_since(start);
  held_.drain([=](MetricId id, double sum) {
    if (amounts != nullptr) amounts->add(id, sum);
  });
}

Amounts* WorkForMain::amounts_of_call_since(Ticks start) {
  const auto takes_it = [=](const Node& node) {
    return node.label.site->main_only.load(std::memory_order_relaxed) && node.timer.is_running() &&
           node.start.get() <= start;
  };
  const Node* node = main_.last_main_only();
  while (node != nullptr && !takes_it(*node)) node = node->parent;
  if (node == nullptr) return nullptr;
  if (last_ != nullptr && last_->node == node) return &last_->amounts;

  auto known = by_node_.find(node);
  if (known == by_node_.end()) {
    const HostGuard guard;
    known = by_node_.emplace(node, &accounts_.reach(accounts_.size(), node)).first;
  }
  last_ = known->second;
  return &last_->amounts;
}

}  // namespace flopwatch::impl
