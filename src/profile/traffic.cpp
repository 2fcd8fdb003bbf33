#include "profile/traffic.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "profile/costliest.hpp"

namespace flopwatch::impl {

void Traffic::normalise(std::size_t most) {
  const auto ends = [](const Flow& flow) { return std::pair{flow.from, flow.to}; };
  for (;; bin_width *= 2) {
    for (Flow& flow : flows) {
      flow.from -= flow.from % bin_width;
      flow.to -= flow.to % bin_width;
    }
    if (!std::ranges::is_sorted(flows, {}, ends)) std::ranges::sort(flows, {}, ends);
    std::size_t kept = 0;
    for (const Flow& flow : flows) {
      if (kept == 0 || ends(flows[kept - 1]) != ends(flow)) {
        flows[kept++] = flow;
        continue;
      }
      flows[kept - 1].messages += flow.messages;
      flows[kept - 1].bytes += flow.bytes;
    }
    flows.resize(kept);
    if (kept <= most) return;
  }
}

void join_part(Traffic& into, Traffic& from) {
  into.ranks += from.ranks;
  into.bin_width = std::max(into.bin_width, from.bin_width);
  into.flows.insert(into.flows.end(), from.flows.begin(), from.flows.end());
  add_by_place(into.sizes, from.sizes);
  into.left_out += from.left_out;
  into.normalise();
}

void keep_rank_of_part(Traffic& part, Rank rank) {
  part.sizes.clear();
  std::erase_if(part.flows, [=](const Flow& flow) { return flow.from != rank && flow.to != rank; });
  if (part.bin_width > 1) part = {};
}

void CommunicatorUse::add(const CommunicatorUse& other) {
  ranks = std::max(ranks, other.ranks);
  seconds += other.seconds;
  waiting += other.waiting;
  transfer += other.transfer;
}

void join_part(std::vector<CommunicatorUse>& into, std::vector<CommunicatorUse>& from) {
  const auto key = [](const CommunicatorUse& use) {
    return use.name.empty() ? std::tuple<std::string, std::string, std::int32_t>{}
                            : std::tuple{use.name, use.origin, use.size};
  };
  for (CommunicatorUse& theirs : from) {
    const auto ours = std::ranges::find(into, key(theirs), key);
    if (ours == into.end()) {
      into.push_back(std::move(theirs));
      continue;
    }
    theirs.ranks += ours->ranks;
    ours->add(theirs);
  }
  keep_costliest(into, max_listed_communicators);
}

void keep_rank_of_part(std::vector<CommunicatorUse>& part, Rank /*rank*/) { part.clear(); }

}  // namespace flopwatch::impl
