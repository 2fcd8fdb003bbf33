// Sums for the nodes of the call trees that may be added to at any moment: in a signal handler,
// inside the allocator, or while the thread's recorder is in mid-change. Adding neither allocates
// nor locks.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "profile/metrics.hpp"
#include "record/node.hpp"
#include "record/tally.hpp"

namespace flopwatch::impl {

class NodeTallies {
 public:
  static constexpr MetricId first_metric = metric::io_time;
  static constexpr MetricId metrics = metric::thread_wait_time + 1 - first_metric;
  static constexpr std::uint32_t max_nodes = 1024;

  class Entry {
   public:
    // The node's own thread is the owner.
    void add(MetricId id, std::uint64_t amount, bool is_owner = true) {
      sums_.add(id - first_metric, amount, is_owner);
    }

   private:
    friend NodeTallies;

    std::atomic<const Node*> node_{nullptr};
    Tally<metrics> sums_;
  };

  // It must come before `of`, on one thread at a time.
  void reserve();
  // Past the limit, it is that of the nearest caller that has one, or of the root.
  Entry& of(const Node& node) noexcept {
    Entry& first = (*table_)[first_place_of(node)];
    return first.node_ == &node ? first : find_or_add(node);
  }

  void add_to(const Node& node, Values& values) const;

 private:
  using Table = std::array<Entry, std::size_t{2} * max_nodes>;

  static std::size_t first_place_of(const Node& node) {
    return (reinterpret_cast<std::uintptr_t>(&node) * 0x9e37'79b9'7f4a'7c15U >> 40) %
           std::tuple_size_v<Table>;
  }
  Entry& find_or_add(const Node& node) noexcept;
  // The node's own entry, or else the free one that it would get. Null if there is neither.
  Entry* place_of(const Node& node) const noexcept;

  std::unique_ptr<Table> table_;
  std::atomic<std::uint32_t> used_{0};
};

}  // namespace flopwatch::impl
