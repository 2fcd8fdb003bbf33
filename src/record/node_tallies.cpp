#include "record/node_tallies.hpp"

namespace flopwatch::impl {

void NodeTallies::reserve() {
  if (!table_) table_ = std::make_unique<Table>();
}

NodeTallies::Entry* NodeTallies::place_of(const Node& node) const noexcept {
  const std::size_t first = first_place_of(node);
  for (std::size_t step = 0; step < table_->size(); ++step) {
    Entry& entry = (*table_)[(first + step) % table_->size()];
    if (const Node* const holder = entry.node_; holder == &node || holder == nullptr) return &entry;
  }
  return nullptr;
}

// Half of the table is kept for roots, so that every sum has a place.
NodeTallies::Entry& NodeTallies::find_or_add(const Node& node) noexcept {
  for (const Node* wanted = &node;;) {
    Entry* const entry = place_of(*wanted);
    if (entry != nullptr && entry->node_ == wanted) return *entry;
    if (wanted->parent != nullptr && (entry == nullptr || used_ >= max_nodes)) {
      wanted = wanted->parent;
    } else if (entry == nullptr) {
      return table_->front();
    } else if (const Node* none = nullptr; entry->node_.compare_exchange_strong(none, wanted)) {
      ++used_;
    }
  }
}

void NodeTallies::add_to(const Node& node, Values& values) const {
  const Entry* const entry = used_ > 0 ? place_of(node) : nullptr;
  if (entry == nullptr || entry->node_ != &node) return;
  for (MetricId place = 0; place < metrics; ++place) {
    const std::uint64_t sum = entry->sums_[place];
    if (sum > 0) values.add(first_metric + place, static_cast<double>(sum));
  }
}

}  // namespace flopwatch::impl
