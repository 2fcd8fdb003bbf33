#pragma once

#include <cstdint>
#include <mutex>
#include <utility>

#include "record/published.hpp"

namespace flopwatch::impl {

// A handler's listeners, by thread slot. Safe from any thread.
template <class T>
class PerThread {
 public:
  // Makes the slot's listener from `arguments` if it has none yet.
  template <class... Arguments>
  T& reach(std::uint32_t slot, Arguments&&... arguments) {
    if (const T* listener = find(slot)) return const_cast<T&>(*listener);
    const std::lock_guard lock{mutex_};
    return listeners_.reach(slot, std::forward<Arguments>(arguments)...);
  }

  const T* find(std::uint32_t slot) const { return listeners_.find(slot); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t slot = 0; slot < listeners_.size(); ++slot) {
      if (const T* listener = find(slot)) visit(*listener);
    }
  }

 private:
  std::mutex mutex_;
  PublishedTable<T> listeners_;
};

}  // namespace flopwatch::impl
