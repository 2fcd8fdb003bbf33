#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "profile/rank_state.hpp"
#include "profile/transfer.hpp"

namespace flopwatch::impl::timeline {

// Which ranks have used each communicator. A program may make millions of them, mostly with the
// same members, and those share a member list.
class CommunicatorTable {
 public:
  using Number = std::uint32_t;
  struct Member {
    std::int32_t side;
    std::int32_t rank;  // in the communicator
    Rank rank_in_job;

    auto operator<=>(const Member&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  // All of one rank's uses must come before the next rank's.
  void add(const Communicator& communicator, Rank rank) {
    Number& member_list = by_id_[communicator.id];
    if (member_list != empty && links_[member_list].last.rank_in_job == rank) return;
    const Member member{communicator.side, communicator.rank, rank};
    const auto [longer, is_new] =
        extensions_.try_emplace({member_list, member}, static_cast<Number>(links_.size()));
    if (is_new) links_.push_back({member_list, member, links_[member_list].size + 1});
    member_list = longer->second;
  }

  Number of(std::uint64_t id) const { return by_id_.at(id); }
  std::size_t size(Number member_list) const { return links_[member_list].size; }
  // In the order of sides and ranks.
  std::vector<Member> members(Number member_list) const {
    std::vector<Member> all;
    for (; member_list != empty; member_list = links_[member_list].shorter)
      all.push_back(links_[member_list].last);
    std::sort(all.begin(), all.end());
    return all;
  }

 private:
  static constexpr Number empty = 0;
  struct Link {
    Number shorter;
    Member last;
    std::uint32_t size;
  };

  std::vector<Link> links_{Link{}};
  std::map<std::pair<Number, Member>, Number> extensions_;
  std::unordered_map<std::uint64_t, Number> by_id_;
};

}  // namespace flopwatch::impl::timeline
