// Ranks compare their samples, and so learn who came when. Each function is collective, and a rank
// that runs out of memory only leaves parts unpaired.
#pragma once

#include <cstring>
#include <map>
#include <span>
#include <vector>

#include "features/waits/call_sample.hpp"
#include "features/waits/timebase.hpp"
#include "runtime/boundary.hpp"

namespace flopwatch::impl::waits {

// What became of a part. Times are in seconds.
struct Outcome {
  bool is_paired = false;
  // The receiver had sent nothing that the sender was still to take.
  bool is_one_way = false;
  double waited = 0;  // from the part's `waits_from` until the partners came
  double late = 0;    // for how long some partner had waited when this rank began
  double error = 0;   // of either, from clocks that differ
};

struct Pairing {
  Job& job;
  const Timebase& time;
  std::span<const TimedPart> parts;
  std::span<Outcome> outcomes;  // by part
};

void pair_messages(const Pairing& pairing);
void pair_collectives(const Pairing& pairing);

// How long a part waited for someone who came then. If that was after its end, it did not.
inline double waited_until(double came, const TimedPart& own, const Timebase& time) {
  return came <= time.seconds_at(own.left) ? std::max(came - time.seconds_at(own.waits_from), 0.0)
                                           : 0;
}

template <class Item>
using ItemsByRank = std::map<Rank, std::vector<Item>>;

// Sends the items that `fill` gives, and calls take(from, item) for those that come.
template <class Item, class Fill, class Take>
void exchange_items(Job& job, Fill fill, Take take) {
  ItemsByRank<Item> outgoing;
  std::vector<Parcel> parcels;
  guarded([&] {
    fill(outgoing);
    constexpr std::size_t full = Parcel::longest / sizeof(Item) * sizeof(Item);
    for (const auto& [to, items] : outgoing) {
      const std::string_view bytes{reinterpret_cast<const char*>(items.data()),
                                   items.size() * sizeof(Item)};
      for (std::size_t start = 0; start < bytes.size(); start += full)
        parcels.push_back({to, bytes.substr(start, full)});
    }
  });
  job.exchange(parcels, [&take](Rank from, std::string_view bytes) {
    guarded([&] {
      for (Item item; bytes.size() >= sizeof item; bytes.remove_prefix(sizeof item)) {
        std::memcpy(&item, bytes.data(), sizeof item);
        take(from, item);
      }
    });
  });
}

}  // namespace flopwatch::impl::waits
