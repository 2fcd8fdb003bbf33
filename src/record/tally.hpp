#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "record/published.hpp"

namespace flopwatch::impl {

// Sums that any thread may add to, also in a signal handler. One thread, the owner, does so with no
// locked instruction.
template <std::size_t size>
class Tally {
 public:
  void add(std::size_t place, std::uint64_t amount, bool is_owner) noexcept {
    is_owner ? own_[place].add(amount)
             : void(of_others_[place].fetch_add(amount, std::memory_order_relaxed));
  }
  std::uint64_t operator[](std::size_t place) const noexcept {
    return own_[place].get() + of_others_[place].load(std::memory_order_relaxed);
  }

 private:
  std::array<Published<std::uint64_t>, size> own_;
  std::array<std::atomic<std::uint64_t>, size> of_others_{};
};

}  // namespace flopwatch::impl
