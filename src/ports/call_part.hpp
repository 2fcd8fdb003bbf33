// What the MPI layer tells of a sample of the program's messages and collectives, so that ranks can
// find out afterwards who waited for whom.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "profile/traffic.hpp"
#include "profile/unknown.hpp"

namespace flopwatch::impl {

// Each lasts for ever.
struct CommunicatorLabel {
  std::string name;
  std::string origin;
  std::int32_t size = 0;

  auto operator<=>(const CommunicatorLabel&) const = default;
};

// Partners number the operations of a stream alike, from 1, and choose by that number alone. So
// they take the same sample without a message, and an exchange with many neighbours is taken whole.
// Multiples of the golden ratio fall into step with no period of the program's. A stream's first
// operations are favoured, so that rare calls are in the sample beside frequent ones.
namespace sample {

using Threshold = std::uint64_t;
inline constexpr std::uint32_t favoured = 1024;
inline constexpr Threshold all = Threshold{favoured} << 32;

constexpr std::uint32_t scrambled(std::uint32_t number) { return number * 0x9e37'79b9U; }
constexpr bool has(Threshold threshold, std::uint32_t number) {
  return Threshold{scrambled(number)} * std::min(number, favoured) < threshold;
}
// For how many operations one in the sample stands.
constexpr double weight(Threshold threshold, std::uint32_t number) {
  return std::max(1.0, 0x1p32 * std::min(number, favoured) / static_cast<double>(threshold));
}

}  // namespace sample

// One rank's part in an operation, within one call of MPI. A call may have many.
struct CallPart {
  enum class Kind : std::uint8_t {
    send,
    receive,
    probe,       // it finds the message of a later receive
    among_all,   // no rank can end before all have begun
    from_root,   // the others need only the root
    to_root,     // or any other in which some ranks may end early
    neighbours,  // each needs some others
    unpaired,    // its partners are not known
  };

  bool is_message() const { return kind <= Kind::probe; }
  bool is_collective() const { return !is_message() && kind != Kind::unpaired; }

  Kind kind = Kind::unpaired;
  bool ends = true;  // the operation, on this rank
  bool is_root = false;
  std::uint32_t number = 0;
  std::uint64_t stream = 0;  // the same on all partners
  const CommunicatorLabel* label = nullptr;
  // In ticks, or 0: when an earlier call began the operation, and when polls began to find nothing.
  std::int64_t posted = 0;
  std::int64_t polled_since = 0;
  float bytes = 0;
  std::int32_t tag = 0;
  // In the world: the other end of a message, or the parent in a tree over a collective's ranks.
  Rank peer = unknown_rank;
  std::int32_t rank = 0;  // in the communicator
  std::int32_t members = 0;
};

// That tree has this many branches at each level.
inline constexpr std::int32_t collective_radix = 8;

// The distance from a rank, other than the first, to its parent is a multiple of this.
constexpr std::int64_t level_in_collective(std::int32_t rank) {
  std::int64_t level = 1;
  while (rank % (level * collective_radix) == 0) level *= collective_radix;
  return level;
}
constexpr std::int32_t parent_in_collective(std::int32_t rank) {
  return static_cast<std::int32_t>(rank - rank % (level_in_collective(rank) * collective_radix));
}

// The layer's counts of messages. Both may be called from any thread.
struct TrafficSource {
  // Also begins a new sample, with all operations in it.
  void (*clear)();
  Traffic (*read)();
};

}  // namespace flopwatch::impl
