#include "features/io/file_table.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <map>

#include "profile/costliest.hpp"
#include "profile/metrics.hpp"
#include "system/no_signals.hpp"

namespace flopwatch::impl::io {

// With signals blocked, no handler can wait for its own thread, or jump out and leave it locked.
class FileTable::Lock {
 public:
  explicit Lock(const FileTable& table) noexcept : is_locked_{table.is_locked_} {
    // Yielding would not help a holder of lower priority, and nanosleep could cancel the thread.
    for (const timespec nap{0, 10'000}; is_locked_.exchange(true);)
      syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, nullptr);
  }
  ~Lock() { is_locked_ = false; }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  NoSignals no_signals_;
  std::atomic<bool>& is_locked_;
};

FileTable::Handle FileTable::find(std::uint64_t hash) const noexcept {
  for (std::uint32_t step = 0; step < places_for_a_path; ++step) {
    const Entry& entry = entries_[(hash + step) % size];
    if (const Handle handle = entry.handle; handle != 0 && entry.hash == hash) return handle;
  }
  return 0;
}

FileTable::Handle FileTable::add(std::uint64_t hash, std::string_view path) noexcept {
  const Lock lock{*this};
  if (const Handle known = find(hash)) return known;
  const auto worth = [this](std::uint64_t place) {
    return entries_[place].handle != 0 ? entries_[place].cost() + 1 : 0;
  };
  std::uint64_t place = hash % size;
  for (std::uint32_t step = 1; step < places_for_a_path; ++step) {
    if (worth((hash + step) % size) < worth(place)) place = (hash + step) % size;
  }
  Entry& entry = entries_[place];
  entry.handle = 0;
  for (std::size_t sum = 0; sum < sum_count; ++sum) entry.of_earlier_files[sum] = entry.tally[sum];

  // Of a long path, the end says most.
  const std::string_view dots = path.size() < entry.path.size() ? "" : "...";
  path.remove_prefix(dots.empty() ? 0 : path.size() + dots.size() + 1 - entry.path.size());
  *std::ranges::copy(path, std::ranges::copy(dots, entry.path.begin()).out).out = '\0';
  entry.hash = hash;
  generation_ = generation_ % (UINT32_MAX / size) + 1;
  return entry.handle = generation_ * size + static_cast<Handle>(place);
}

FileTable::Handle FileTable::reach(std::string_view path) noexcept {
  if (path.empty()) return of_others;
  const std::uint64_t hash = hash_of(path);
  const Handle known = find(hash);
  return known != 0 ? known : add(hash, path);
}

void FileTable::count(Handle handle, const FileCall& call, Ticks ticks,
                      bool is_main_thread) noexcept {
  using enum FileCall::Kind;
  auto& tally = handle != of_others && holds(handle) ? entries_[handle % size].tally : others_;
  const auto add = [&](std::size_t sum, std::uint64_t amount) {
    tally.add(sum, amount, is_main_thread);
  };
  const std::size_t size_class = size_class_of(call.bytes);
  add(!call.moves_bytes()               ? other_ticks
      : size_class < small_size_classes ? small_ticks
                                        : large_ticks,
      static_cast<std::uint64_t>(ticks));
  if (call.moves_bytes()) {
    add((call.kind == read ? reads : writes) + size_class, 1);
    add(call.kind == read ? read_bytes : written_bytes, call.bytes);
  } else if (call.kind != other) {
    add(call.kind == open ? opens : syncs, 1);
  }
}

FileUse FileTable::use_from(const Sums& sums, double seconds_per_tick) {
  const auto sum = [&](std::size_t place) { return static_cast<double>(sums[place]); };
  FileUse use;
  use.small_seconds = rounded_to_nanoseconds(sum(small_ticks) * seconds_per_tick);
  use.large_seconds = rounded_to_nanoseconds(sum(large_ticks) * seconds_per_tick);
  use.seconds = rounded_to_nanoseconds(use.small_seconds + use.large_seconds +
                                       sum(other_ticks) * seconds_per_tick);
  use.opens = sum(opens);
  use.syncs = sum(syncs);
  use.read_bytes = sum(read_bytes);
  use.written_bytes = sum(written_bytes);
  for (std::size_t size_class = 0; size_class < size_classes; ++size_class) {
    use.reads.push_back(sum(reads + size_class));
    use.writes.push_back(sum(writes + size_class));
  }
  return use;
}

// Nothing is allocated under the lock, since the allocator may write to a file.
std::vector<FileUse> FileTable::uses(Rank rank, double seconds_per_tick) const {
  std::vector<std::pair<Path, Sums>> copies(size + 1);
  Sums& of_all_others = copies.back().second;
  for (std::size_t sum = 0; sum < sum_count; ++sum) of_all_others[sum] = others_[sum];
  {
    const Lock lock{*this};
    for (std::size_t place = 0; place < size; ++place) {
      const Entry& entry = entries_[place];
      copies[place].first = entry.path;
      for (std::size_t sum = 0; sum < sum_count; ++sum) {
        copies[place].second[sum] = entry.tally[sum] - entry.of_earlier_files[sum];
        of_all_others[sum] += entry.of_earlier_files[sum];
      }
    }
  }
  std::map<std::string_view, FileUse> by_path;
  for (const auto& [path, sums] : copies) {
    if (sums != Sums{}) by_path[path.data()].add(use_from(sums, seconds_per_tick));
  }
  std::vector<FileUse> all;
  for (auto& [path, use] : by_path) all.emplace_back(std::move(use)).name = path;
  keep_costliest(all, max_listed_files);
  for (FileUse& use : all) {
    use.most_seconds = use.seconds;
    use.slowest_rank = rank;
  }
  return all;
}

}  // namespace flopwatch::impl::io
