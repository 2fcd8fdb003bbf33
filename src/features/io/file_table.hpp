// One rank's sums for its costliest files, in fixed room. Counting is safe from any thread and in a
// signal handler.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/file_use.hpp"
#include "record/clock.hpp"
#include "record/tally.hpp"

namespace flopwatch::impl::io {

// A new file takes the place of the cheapest of a few, whose sums go to the entry for all others.
// It starts from that one's cost, so a file that is used little by little gets to stay. This is the
// Space-Saving algorithm.
class FileTable {
 public:
  // It holds until the file loses its place. None is below `of_others`.
  using Handle = std::uint32_t;
  static constexpr Handle of_others = 2;

  Handle reach(std::string_view path) noexcept;
  // 0 unless it has a place.
  Handle find(std::string_view path) const noexcept { return find(hash_of(path)); }
  bool holds(Handle handle) const noexcept {
    return handle == of_others || entries_[handle % size].handle == handle;
  }
  // With a handle that no longer holds, it counts for the others.
  void count(Handle handle, const FileCall& call, Ticks ticks, bool is_main_thread) noexcept;

  std::vector<FileUse> uses(Rank rank, double seconds_per_tick) const;

 private:
  static constexpr std::uint32_t size = 256;
  static constexpr std::uint32_t places_for_a_path = 8;

  enum Sum : std::uint8_t {
    small_ticks,
    large_ticks,
    other_ticks,
    opens,
    syncs,
    read_bytes,
    written_bytes,
    reads,
    writes = reads + size_classes,
    sum_count = writes + size_classes,
  };
  using Sums = std::array<std::uint64_t, sum_count>;
  using Path = std::array<char, 256>;

  // The tally runs on from one file to the next, so its time is the cost that a newcomer inherits.
  struct Entry {
    std::uint64_t cost() const {
      return tally[small_ticks] + tally[large_ticks] + tally[other_ticks];
    }

    std::atomic<std::uint64_t> hash{0};
    std::atomic<Handle> handle{0};
    Tally<sum_count> tally;
    // These need the lock.
    Sums of_earlier_files{};
    Path path{};
  };
  class Lock;

  static std::uint64_t hash_of(std::string_view path) noexcept {
    return std::hash<std::string_view>{}(path);
  }
  Handle find(std::uint64_t hash) const noexcept;
  Handle add(std::uint64_t hash, std::string_view path) noexcept;
  static FileUse use_from(const Sums& sums, double seconds_per_tick);

  std::array<Entry, size> entries_;
  Tally<sum_count> others_;
  mutable std::atomic<bool> is_locked_{false};
  std::uint32_t generation_ = 0;
};

}  // namespace flopwatch::impl::io
