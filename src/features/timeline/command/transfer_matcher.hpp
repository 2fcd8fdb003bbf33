#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

#include "features/timeline/command/communicator_table.hpp"
#include "features/timeline/command/external_sorter.hpp"
#include "features/timeline/command/rank_clock.hpp"
#include "features/timeline/command/record_reader.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl::timeline {

// One rank's part in a message or a collective. The times are its clock's estimates.
struct Endpoint {
  Rank rank;
  std::uint32_t slot;
  Ticket ticket;
  Nanoseconds entered;  // the MPI call; a message leaves then
  Nanoseconds done;     // a message arrives then
};

struct Message {
  Endpoint send;
  Endpoint receive;
  std::int32_t tag;
  double bytes;
};

// A job's transfers. It finds those that belong together.
class TransferMatcher {
 public:
  explicit TransferMatcher(const Scratch& scratch)
      : sends_{scratch}, receives_{scratch}, collectives_{scratch} {}

  // For a transfer, or some that were left out. Ranks come one after another.
  void add(const Record& record, const Endpoint& part);

  // MPI gives the nth send with some communicator, ranks and tag to the nth such receive that was
  // posted. This visits those of which both ends are there, and agree in size.
  void for_each_message(const std::function<void(const Message&)>& visit);
  // Those of which each member's part is there.
  void for_each_collective(const std::function<void(const std::vector<Endpoint>&)>& visit);

  const CommunicatorTable& communicator_table() const { return communicator_table_; }
  std::uint64_t ends_of_messages() const { return ends_; }

 private:
  struct MessageEnd {
    std::uint64_t communicator;
    std::int32_t senders_side, sender, receiver, tag;
    std::uint64_t left_out;  // if not 0, it stands for so many, which follow the part's ticket
    double bytes;
    Endpoint part;

    auto channel() const { return std::tie(communicator, senders_side, sender, receiver, tag); }
    auto key() const { return std::tuple{channel(), part.ticket / ticket_step, left_out != 0}; }
  };
  struct CollectivePart {
    std::uint64_t communicator;
    std::uint64_t instance;
    Endpoint part;

    auto key() const { return std::pair{communicator, instance}; }
  };

  ExternalSorter<MessageEnd> sends_;
  ExternalSorter<MessageEnd> receives_;
  ExternalSorter<CollectivePart> collectives_;
  CommunicatorTable communicator_table_;
  std::uint64_t ends_ = 0;
};

}  // namespace flopwatch::impl::timeline
