// Containers that one thread writes and any thread may read, without locks or locked instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "system/host_guard.hpp"
#include "system/published_value.hpp"

namespace flopwatch::impl {

// An array of Published items. When it grows it keeps its old storage, so a reader that is still
// there sees values that are out of date but were once true.
template <class T>
class PublishedVector {
 public:
  std::span<const T> get() const {
    const std::uint32_t size = size_.get();  // first, since storage grows before the size does
    return {data_.get(), size};
  }

  // The rest is for the writer only.
  std::uint32_t size() const { return size_.own(); }
  T& operator[](std::uint32_t index) { return data_.own()[index]; }
  const T& operator[](std::uint32_t index) const { return data_.own()[index]; }

  // The item at `index`, after growing to hold it.
  T& reach(std::uint32_t index) {
    if (index >= size()) [[unlikely]] {
      if (index >= capacity_) reserve(index + 1);
      size_.set(index + 1);
    }
    return (*this)[index];
  }

  // Readers see the new item only once `fill` has set it.
  template <class Fill>
  void append(Fill fill) {
    const std::uint32_t index = size();
    if (index == capacity_) [[unlikely]] {
      reserve(index + 1);
    }
    fill((*this)[index]);
    size_.set(index + 1);
  }

  void clear() { size_.set(0); }

 private:
  struct Storage {
    std::vector<T> items;
    std::unique_ptr<Storage> previous;
  };

  [[gnu::noinline]] void reserve(std::uint32_t wanted) {
    const HostGuard guard;
    const std::uint32_t capacity = std::max(wanted, 2 * capacity_);
    auto larger = std::make_unique<Storage>();
    larger->items.reserve(capacity);
    for (std::uint32_t i = 0; i < size(); ++i) larger->items.push_back((*this)[i]);
    larger->items.resize(capacity);
    larger->previous = std::move(storage_);
    storage_ = std::move(larger);
    data_.set(storage_->items.data());
    capacity_ = capacity;
  }

  Published<T*> data_;
  Published<std::uint32_t> size_;
  std::uint32_t capacity_ = 0;
  std::unique_ptr<Storage> storage_;
};

// Items made on first use, found by number, that never move.
template <class T>
class PublishedTable {
 public:
  PublishedTable() = default;
  PublishedTable(const PublishedTable&) = delete;
  PublishedTable& operator=(const PublishedTable&) = delete;
  ~PublishedTable() {
    for (const auto& item : items_.get()) delete item.own();
  }

  // Null if the item has not been made.
  const T* find(std::uint32_t index) const {
    const auto items = items_.get();
    return index < items.size() ? items[index].get() : nullptr;
  }
  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.get().size()); }

  // For the writer only.
  T* own(std::uint32_t index) {
    if (index >= items_.size()) [[unlikely]] {
      return nullptr;
    }
    return items_[index].own();
  }

  template <class... Arguments>
  T& reach(std::uint32_t index, Arguments&&... arguments) {
    T* item = own(index);
    return item != nullptr ? *item : make(index, std::forward<Arguments>(arguments)...);
  }

 private:
  template <class... Arguments>
  [[gnu::noinline]] T& make(std::uint32_t index, Arguments&&... arguments) {
    const HostGuard guard;
    Published<T*>& slot = items_.reach(index);
    slot.set(new T(std::forward<Arguments>(arguments)...));
    return *slot.own();
  }

  PublishedVector<Published<T*>> items_;
};

}  // namespace flopwatch::impl
