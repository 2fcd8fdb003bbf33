#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace flopwatch::impl {

// A handle is an id plus one, so that an invalid id is null.
inline void* handle_of(std::int32_t id) {
  return reinterpret_cast<void*>(std::intptr_t{id} + 1);  // NOLINT(performance-no-int-to-ptr)
}
inline std::int32_t id_of(const void* handle) {
  return static_cast<std::int32_t>(reinterpret_cast<std::intptr_t>(handle) - 1);
}

// Remembers the handles of names without a lock, for clients that give the name at every call.
// Entries stay for good, and names that find no room are made again each time.
class HandleCache {
 public:
  template <class Make>
  void* handle_of(std::string_view name, Make make) {
    if (void* const known = find(name)) return known;
    void* const made = make();
    if (made != nullptr) add(name, made);
    return made;
  }

  // Null if it is not remembered.
  void* find(std::string_view name) noexcept { return search(name).handle; }

  void add(std::string_view name, void* handle) {
    Slot* const slot = search(name).free_slot;
    if (slot == nullptr) return;
    auto entry = std::make_unique<Entry>(Entry{std::string{name}, handle});
    const Entry* empty = nullptr;
    if (slot->compare_exchange_strong(empty, entry.get())) static_cast<void>(entry.release());
  }

 private:
  struct Entry {
    std::string name;
    void* handle;
  };
  using Slot = std::atomic<const Entry*>;

  struct Found {
    void* handle;
    Slot* free_slot;
  };

  Found search(std::string_view name) noexcept {
    constexpr std::size_t probes = 8;
    const std::size_t hash = std::hash<std::string_view>{}(name);
    for (std::size_t probe = 0; probe < probes; ++probe) {
      Slot& slot = slots_[(hash + probe) % slots_.size()];
      const Entry* entry = slot.load(std::memory_order_acquire);
      if (entry == nullptr) return {nullptr, &slot};
      if (entry->name == name) return {entry->handle, nullptr};
    }
    return {};
  }

  std::array<Slot, 8192> slots_{};
};

}  // namespace flopwatch::impl
