#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

#include "profile/rank_state.hpp"
#include "timeline/rank_clock.hpp"
#include "timeline/record_reader.hpp"
#include "timeline/rosters.hpp"
#include "timeline/sorted_pile.hpp"

namespace flopwatch::impl::timeline {

// One rank's part in a message or a collective. The times are its clock's estimates.
struct Part {
  Rank rank;
  std::uint32_t slot;
  Ticket ticket;
  Nanoseconds entered;  // the MPI call; a message leaves then
  Nanoseconds done;     // a message arrives then
};

struct Message {
  Part send;
  Part receive;
  std::int32_t tag;
  double bytes;
};

// A job's transfers. It finds those that belong together.
class Traffic {
 public:
  explicit Traffic(const Scratch& scratch)
      : sends_{scratch}, receives_{scratch}, collectives_{scratch} {}

  // For a transfer, or some that were left out. Ranks come one after another.
  void add(const Record& record, const Part& part);

  // MPI gives the nth send with some communicator, ranks and tag to the nth such receive that was
  // posted. This visits those of which both ends are there, and agree in size.
  void for_each_message(const std::function<void(const Message&)>& visit);
  // Those of which each member's part is there.
  void for_each_collective(const std::function<void(const std::vector<Part>&)>& visit);

  const Rosters& rosters() const { return rosters_; }
  std::uint64_t ends_of_messages() const { return ends_; }

 private:
  struct End {
    std::uint64_t communicator;
    std::int32_t senders_side, sender, receiver, tag;
    std::uint64_t left_out;  // if not 0, it stands for so many, which follow the part's ticket
    double bytes;
    Part part;

    auto channel() const { return std::tie(communicator, senders_side, sender, receiver, tag); }
    auto key() const { return std::tuple{channel(), part.ticket / ticket_step, left_out != 0}; }
  };
  struct Share {
    std::uint64_t communicator;
    std::uint64_t instance;
    Part part;

    auto key() const { return std::pair{communicator, instance}; }
  };

  SortedPile<End> sends_;
  SortedPile<End> receives_;
  SortedPile<Share> collectives_;
  Rosters rosters_;
  std::uint64_t ends_ = 0;
};

}  // namespace flopwatch::impl::timeline
