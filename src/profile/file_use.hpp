// What the ranks did with each file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// One call on a file.
struct FileCall {
  enum class Kind : std::uint8_t { read, write, open, sync, other };

  bool moves_bytes() const { return kind == Kind::read || kind == Kind::write; }

  Kind kind;
  std::uint64_t bytes = 0;
};

// Calls are counted by their bytes: under 100, under 1,000, and so on, and from 10 million up.
inline constexpr std::size_t size_classes = 7;
inline constexpr std::size_t small_size_classes = 2;
constexpr std::size_t size_class_of(std::uint64_t bytes) {
  std::size_t place = 0;
  for (std::uint64_t limit = 100; bytes >= limit && place + 1 < size_classes; limit *= 10) ++place;
  return place;
}

// Summed over ranks and threads.
struct FileUse {
  std::string name;  // its path; empty for all files that are not listed
  std::int32_t ranks = 1;
  double seconds = 0;
  double small_seconds = 0;  // in reads and writes of the small size classes
  double large_seconds = 0;  // in the other reads and writes
  double most_seconds = 0;   // of one rank
  Rank slowest_rank = 0;
  double opens = 0;
  double syncs = 0;
  double read_bytes = 0;
  double written_bytes = 0;
  std::vector<double> reads;  // both by size class
  std::vector<double> writes;

  // The reads and writes of one class, of those below one, and of all.
  double calls_in(std::size_t size_class) const;
  double calls_below(std::size_t size_class) const;
  double calls() const { return calls_below(size_classes); }
  // Adds what the same ranks did with another file.
  void add(const FileUse& other);

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("ranks", self.ranks, Form{.least = 1});
    field("seconds", self.seconds);
    field("small_seconds", self.small_seconds);
    field("large_seconds", self.large_seconds);
    field("most_seconds", self.most_seconds);
    field("slowest_rank", self.slowest_rank);
    field("opens", self.opens);
    field("syncs", self.syncs);
    field("read_bytes", self.read_bytes);
    field("written_bytes", self.written_bytes);
    field("reads", self.reads);
    field("writes", self.writes);
  }
  bool operator==(const FileUse&) const = default;
};

inline constexpr std::size_t max_listed_files = 100;

FileUse sum_of(const std::vector<FileUse>& files);

void join_part(std::vector<FileUse>& into, std::vector<FileUse>& from);
// Their figures are of all ranks, so none is left.
void keep_rank_of_part(std::vector<FileUse>& part, Rank rank);

}  // namespace flopwatch::impl
