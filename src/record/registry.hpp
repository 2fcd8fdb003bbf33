// The names of events, stages, classes, counters and gauges. They outlive any one log.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "record/ids.hpp"

namespace flopwatch::impl {

inline constexpr std::size_t max_name_bytes = 16'384;

// Names of one kind, numbered from 0. Safe from any thread.
class Names {
 public:
  struct Entry {
    std::string name;
    ClassId group = no_id;  // of an event
    std::string unit{};     // of a counter
  };

  Names(const char* kind, std::uint32_t limit, std::mutex& mutex)
      : kind_{kind}, limit_{limit}, mutex_{mutex} {}

  // The id of the name, whose first entry is kept; no_id if there is no room for another.
  std::int32_t add(Entry entry);
  std::int32_t find(std::string_view name) const;
  // The id must be valid. The entry never moves or changes.
  const Entry& operator[](std::int32_t id) const;

  std::int32_t size() const { return size_.load(std::memory_order_acquire); }
  bool contains(std::int32_t id) const { return id >= 0 && id < size(); }
  const char* kind() const { return kind_; }
  std::uint32_t limit() const { return limit_; }

 private:
  const char* kind_;
  std::uint32_t limit_;
  std::mutex& mutex_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string_view, std::int32_t> ids_;
  std::atomic<std::int32_t> size_{0};
};

struct Registry {
  Registry() { stages.add({"Main Stage"}); }

  std::mutex mutex;  // no other lock is ever taken under it
  Names events{"event", 1U << 20, mutex};
  Names stages{"stage", 1U << 14, mutex};
  Names classes{"class", 1U << 14, mutex};
  Names counters{"counter", 1U << 12, mutex};
  Names gauges{"sampled value", 1U << 16, mutex};
};

}  // namespace flopwatch::impl
