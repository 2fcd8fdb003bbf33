#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "profile/transfer.hpp"

namespace flopwatch::impl {

// Gives a rank's transfers their tickets. Messages are paired by counting, so those that a timeline
// does not show must keep their place among those that it does. Any number of them in a row need
// only a count for each channel. Safe from any thread.
class TransferOrder {
 public:
  // So many like the transfer, placed at its ticket.
  struct LeftOut {
    Transfer transfer;
    std::uint64_t count;
  };
  struct Placement {
    Ticket ticket;
    bool is_shown;
    std::vector<LeftOut> left_out;  // to be recorded now
  };

  Placement place(const Transfer& transfer, bool is_wanted);

 private:
  // A send or a receive, its communicator, peer and tag.
  using Channel = std::tuple<Transfer::Kind, std::uint64_t, std::int32_t, std::int32_t,
                             std::int32_t, std::int32_t>;

  std::vector<LeftOut> leave_out(const Transfer& message);
  std::vector<LeftOut> take_counts();

  std::mutex mutex_;
  Ticket last_ = 0;
  Ticket last_shown_ = 0;
  Ticket last_receive_counted_ = 0;
  std::map<Channel, LeftOut> counts_;  // all of them after `last_shown_`
};

}  // namespace flopwatch::impl
