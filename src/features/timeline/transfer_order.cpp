#include "features/timeline/transfer_order.hpp"

#include <algorithm>
#include <utility>

#include "features/timeline/shared/format.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

TransferOrder::Placement TransferOrder::place(const Transfer& transfer, bool is_wanted) {
  using Kind = Transfer::Kind;
  const std::lock_guard lock{mutex_};
  Transfer placed = transfer;
  if (placed.ticket == 0)
    placed.ticket =
        (last_ += timeline::ticket_step) + (placed.kind == Kind::post && is_wanted ? 1 : 0);
  if (placed.kind == Kind::unseen_receive) placed.kind = Kind::receive;

  // A receive whose post was not shown may belong in the middle of a count.
  const bool has_a_place = placed.ticket % 2 == 1 || placed.ticket > last_receive_counted_;
  if (is_wanted && has_a_place && transfer.kind != Kind::unseen_receive) {
    last_shown_ = std::max(last_shown_, placed.ticket);
    return {placed.ticket, true, take_counts()};
  }
  const bool is_message = placed.kind == Kind::send || placed.kind == Kind::receive;
  return {placed.ticket, false, is_message ? leave_out(placed) : std::vector<LeftOut>{}};
}

std::vector<TransferOrder::LeftOut> TransferOrder::leave_out(const Transfer& message) {
  constexpr std::size_t most_channels = 4096;
  const HostGuard guard;
  if (message.ticket <= last_shown_) return {{message, 1}};
  if (message.kind == Transfer::Kind::receive)
    last_receive_counted_ = std::max(last_receive_counted_, message.ticket);
  const Communicator& in = message.communicator;
  const Channel channel{message.kind, in.id, in.rank, in.side, message.peer, message.tag};
  ++counts_.try_emplace(channel, LeftOut{message, 0}).first->second.count;
  return counts_.size() < most_channels ? std::vector<LeftOut>{} : take_counts();
}

std::vector<TransferOrder::LeftOut> TransferOrder::take_counts() {
  if (counts_.empty()) return {};
  const HostGuard guard;
  std::vector<LeftOut> taken;
  for (const auto& [channel, counted] : std::exchange(counts_, {})) taken.push_back(counted);
  return taken;
}

}  // namespace flopwatch::impl
