// Which ranks sent how much to which, and the communicators in which they spent their time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// Between ranks of the world, in the direction of the data. A one-sided access is a message too.
struct Flow {
  Rank from = 0;
  Rank to = 0;
  double messages = 0;
  double bytes = 0;

  static void fields(auto& self, auto&& field) {
    field("from", self.from);
    field("to", self.to);
    field("messages", self.messages);
    field("bytes", self.bytes);
  }
  bool operator==(const Flow&) const = default;
};

struct Traffic {
  static constexpr std::size_t max_flows = 1 << 16;

  std::int32_t ranks = 0;      // that counted it
  std::int32_t bin_width = 1;  // a power of two; a flow names the first rank of each bin
  std::vector<Flow> flows;     // by `from` and then `to`
  std::vector<double> sizes;   // place n counts the messages from 2^(n-1) up to 2^n - 1 bytes
  double left_out = 0;         // messages whose peer is not known, or is outside the job

  // Sorts the flows and joins those of equal ends, in the narrowest bins that fit `most`.
  void normalise(std::size_t most = max_flows);

  static void fields(auto& self, auto&& field) {
    field("ranks", self.ranks);
    field("bin_width", self.bin_width, Form{.least = 1, .most = 1 << 30});
    field("flows", self.flows);
    field("sizes", self.sizes);
    field("left_out", self.left_out);
  }
  bool operator==(const Traffic&) const = default;
};

void join_part(Traffic& into, Traffic& from);
// What it sent and was sent stays, unless ranks share bins.
void keep_rank_of_part(Traffic& part, Rank rank);

// The communicators and windows of one name, origin and size. Times are summed over ranks.
struct CommunicatorUse {
  std::string name;    // the program's name, or else the origin; empty for all that are not listed
  std::string origin;  // such as "MPI_Comm_split 2 of MPI_COMM_WORLD"
  std::int32_t size = 0;
  std::int32_t ranks = 1;  // that spent time in one of them
  double seconds = 0;
  double waiting = 0;  // these two are parts of those
  double transfer = 0;

  // Adds what the same ranks did in others.
  void add(const CommunicatorUse& other);

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("origin", self.origin);
    field("size", self.size);
    field("ranks", self.ranks, Form{.least = 1});
    field("seconds", self.seconds);
    field("waiting", self.waiting);
    field("transfer", self.transfer);
  }
  bool operator==(const CommunicatorUse&) const = default;
};

inline constexpr std::size_t max_listed_communicators = 64;

void join_part(std::vector<CommunicatorUse>& into, std::vector<CommunicatorUse>& from);
// Their figures are of all ranks, so none is left.
void keep_rank_of_part(std::vector<CommunicatorUse>& part, Rank rank);

}  // namespace flopwatch::impl
