// What a timeline is told of MPI's traffic.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace flopwatch::impl {

// A communicator as one of its ranks sees it.
struct Communicator {
  static constexpr std::uint64_t unknown_id = 0;
  static constexpr std::uint64_t world_id = 1;

  std::uint64_t id = unknown_id;  // the same on all its ranks, and on no other communicator
  std::int32_t rank = 0;
  std::int32_t side = 0;  // 1 or 2 for the groups of an intercommunicator

  std::int32_t side_of_peers() const { return side == 0 ? 0 : 3 - side; }
  bool operator==(const Communicator&) const = default;
};

// Timelines store positions in this list, so it may only grow at the end.
inline constexpr std::array<std::string_view, 17> collective_names{"Barrier",
                                                                   "Bcast",
                                                                   "Gather",
                                                                   "Gatherv",
                                                                   "Scatter",
                                                                   "Scatterv",
                                                                   "Allgather",
                                                                   "Allgatherv",
                                                                   "Alltoall",
                                                                   "Alltoallv",
                                                                   "Alltoallw",
                                                                   "Allreduce",
                                                                   "Reduce",
                                                                   "Reduce_scatter",
                                                                   "Scan",
                                                                   "Exscan",
                                                                   "Reduce_scatter_block"};

// Past the end if it is not listed.
constexpr std::uint32_t collective_named(std::string_view name) {
  return static_cast<std::uint32_t>(
      std::find(collective_names.begin(), collective_names.end(), name) - collective_names.begin());
}

// A receive has a ticket, by which a rank's receives sort in the order of their posting.
using Ticket = std::uint64_t;

struct Transfer {
  // An unseen receive takes a message, but nobody learns when, or of what size.
  enum class Kind : std::uint8_t { send, post, receive, unseen_receive, collective };
  // For a collective's peer, which is its root.
  enum : std::int32_t { no_root = -1, root_is_here = -2, root_is_in_this_group = -3 };

  Kind kind = Kind::send;
  Communicator communicator{};
  std::int32_t peer = 0;  // a rank in the communicator
  std::int32_t tag = 0;
  double bytes = 0;   // for a collective, what the rank puts in
  Ticket ticket = 0;  // what the post of a receive returned, if it had one

  std::uint32_t collective = 0;
  std::uint64_t instance = 0;  // how many collectives the communicator has had before
  double bytes_taken = 0;
};

}  // namespace flopwatch::impl
