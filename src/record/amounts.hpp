#pragma once

#include <array>
#include <cstdint>

#include "profile/metrics.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// Sums for the few metrics that have moved, in a hash table. One thread adds, and any may read.
class Amounts {
 public:
  Amounts() = default;
  Amounts(const Amounts&) = delete;
  Amounts& operator=(const Amounts&) = delete;
  ~Amounts();

  void add(MetricId id, double amount) {
    Published<double>* const sum = find_quickly(id);
    sum != nullptr ? sum->add(amount) : add_slow(id, amount);
  }
  // Null unless it is in the first slot where it could be.
  Published<double>* find_quickly(MetricId id) {
    Table* const table = table_.own();
    if (table == nullptr) [[unlikely]] {
      return nullptr;
    }
    return table->find_quickly(id);
  }
  // The same for a metric and the next.
  std::array<Published<double>*, 2> find_two_quickly(MetricId id) {
    Table* const table = table_.own();
    if (table == nullptr) [[unlikely]] {
      return {};
    }
    return {table->find_quickly(id), table->find_quickly(id + 1)};
  }

  void clear() {
    for (Slot& slot : slots()) slot.sum.set(0);
  }

  // These may be called from any thread. The first visits the sums that are not zero.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots()) {
      if (const double sum = slot.sum.get(); sum != 0) visit(slot.id.get(), sum);
    }
  }
  void add_to(Values& values) const {
    std::size_t metrics = 0;
    for_each([&](MetricId /*id*/, double /*sum*/) { ++metrics; });
    values.reserve(metrics);
    for_each([&](MetricId id, double sum) { values.add(id, sum); });
  }

 private:
  static constexpr MetricId unused = UINT32_MAX;

  struct Slot {
    Published<MetricId> id{unused};
    Published<double> sum;
  };
  // Readers may still be in a table that has been outgrown, so it is kept.
  struct Table {
    std::unique_ptr<Slot[]> slots;  // NOLINT(modernize-avoid-c-arrays)
    std::uint32_t mask;
    std::uint32_t used = 0;
    std::unique_ptr<Table> previous{};

    std::span<Slot> all() const { return {slots.get(), std::size_t{mask} + 1}; }
    Slot& slot_for(MetricId id) const;
    Published<double>* find_quickly(MetricId id) const {
      Slot& slot = slots[id & mask];
      return slot.id.own() == id ? &slot.sum : nullptr;
    }
  };

  std::span<Slot> slots() const {
    const Table* const table = table_.get();
    return table != nullptr ? table->all() : std::span<Slot>{};
  }
  void add_slow(MetricId id, double amount);
  Table& grow();

  Published<Table*> table_;
};

}  // namespace flopwatch::impl
