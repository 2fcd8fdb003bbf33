#include "features/timeline/command/transfer_matcher.hpp"

#include <algorithm>

namespace flopwatch::impl::timeline {

void TransferMatcher::add(const Record& record, const Endpoint& part) {
  const Transfer& transfer = record.transfer;
  const Communicator& in = transfer.communicator;
  if (transfer.kind == Transfer::Kind::post) return;
  if (transfer.kind != Transfer::Kind::collective && record.count == 0) ++ends_;
  if (in.id == Communicator::unknown_id) return;
  communicator_table_.add(in, part.rank);
  if (transfer.kind == Transfer::Kind::collective) {
    collectives_.add({in.id, transfer.instance, part});
  } else if (transfer.kind == Transfer::Kind::send) {
    sends_.add(
        {in.id, in.side, in.rank, transfer.peer, transfer.tag, record.count, transfer.bytes, part});
  } else {
    receives_.add({in.id, in.side_of_peers(), transfer.peer, in.rank, transfer.tag, record.count,
                   transfer.bytes, part});
  }
}

void TransferMatcher::for_each_message(const std::function<void(const Message&)>& visit) {
  struct Side {
    ExternalSorter<MessageEnd>::Reader ends;
    std::uint64_t passed = 0;  // of those that the front stands for

    std::uint64_t left() const {
      return std::max<std::uint64_t>(ends.front().left_out, 1) - passed;
    }
    void pass(std::uint64_t count) {
      passed += count;
      if (left() > 0) return;
      ends.pop();
      passed = 0;
    }
  };
  Side sends{ExternalSorter<MessageEnd>::Reader{sends_}};
  Side receives{ExternalSorter<MessageEnd>::Reader{receives_}};
  while (!sends.ends.empty() && !receives.ends.empty()) {
    const MessageEnd& send = sends.ends.front();
    const MessageEnd& receive = receives.ends.front();
    if (send.channel() != receive.channel()) {
      Side& behind = send.channel() < receive.channel() ? sends : receives;
      behind.pass(behind.left());
      continue;
    }
    if (send.left_out == 0 && receive.left_out == 0 && send.bytes == receive.bytes)
      visit({send.part, receive.part, send.tag, send.bytes});
    const std::uint64_t both = std::min(sends.left(), receives.left());
    sends.pass(both);
    receives.pass(both);
  }
}

void TransferMatcher::for_each_collective(
    const std::function<void(const std::vector<Endpoint>&)>& visit) {
  std::vector<Endpoint> parts;
  for (ExternalSorter<CollectivePart>::Reader shares{collectives_}; !shares.empty();
       parts.clear()) {
    const CollectivePart first = shares.front();
    for (; !shares.empty() && shares.front().key() == first.key(); shares.pop())
      parts.push_back(shares.front().part);
    if (parts.size() == communicator_table_.size(communicator_table_.of(first.communicator)))
      visit(parts);
  }
}

}  // namespace flopwatch::impl::timeline
