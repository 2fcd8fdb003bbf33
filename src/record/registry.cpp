#include "record/registry.hpp"

#include <utility>

namespace flopwatch::impl {

std::int32_t Names::add(Entry entry) {
  const std::lock_guard lock{mutex_};
  if (const auto known = ids_.find(entry.name); known != ids_.end()) return known->second;
  const std::int32_t id = size();
  if (position(id) == limit_) return no_id;

  entries_.resize(position(id) + 1);  // it is this long already if the last add ran out of memory
  entries_.back() = std::move(entry);
  ids_.emplace(entries_.back().name, id);
  size_.store(id + 1, std::memory_order_release);
  return id;
}

std::int32_t Names::find(std::string_view name) const {
  const std::lock_guard lock{mutex_};
  const auto known = ids_.find(name);
  return known != ids_.end() ? known->second : no_id;
}

const Names::Entry& Names::operator[](std::int32_t id) const {
  const std::lock_guard lock{mutex_};
  return entries_[position(id)];
}

}  // namespace flopwatch::impl
