// Ranks compare their samples, and so learn who came when. Each function is collective, and a rank
// that runs out of memory only leaves parts unpaired.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "features/waits/call_sample.hpp"
#include "features/waits/timebase.hpp"
#include "runtime/boundary.hpp"

namespace flopwatch::impl::waits {

struct Absence;

// What became of a part. Times are in seconds.
struct Outcome {
  // If that held up a partner's call for longer than the rank was late.
  void take_lateness_of(const Absence& own, double call_from, double call_until);

  bool is_paired = false;
  // The receiver had sent nothing that the sender was still to take.
  bool is_one_way = false;
  double waited = 0;  // from the part's `waits_from` until the partners came
  double late = 0;    // for how long some partner had waited when this rank began
  double error = 0;   // of either, from clocks that differ
  double late_until = 0;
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

// A rank's time outside MPI, while an operation of its own was under way. Many MPIs move no data
// then.
struct Absence {
  // The longest, for the part in that place.
  static Absence of(const Pairing& pairing, std::size_t place) {
    constexpr std::size_t most_parts_between = 256;
    const TimedPart& own = pairing.parts[place];
    Ticks start = 0;
    Ticks end = 0;
    for (std::size_t back = 0; own.part.posted > 0 && back <= std::min(place, most_parts_between);
         ++back) {
      const TimedPart& each = pairing.parts[place - back];
      if (each.thread != own.thread) continue;
      if (each.away_since < own.part.posted) break;
      if (each.entered - each.away_since <= end - start) continue;
      start = each.away_since;
      end = each.entered;
    }
    return end > 0 ? Absence{pairing.time.seconds_at(start), pairing.time.seconds_at(end)}
                   : Absence{};
  }

  // For how long it held up a partner's call, which then must have ended soon after it.
  double delay_of(double call_from, double call_until) const {
    const double delay = until - std::max(from, call_from);
    return call_until >= until && call_until - until < delay / 4 ? delay : 0;
  }

  double from = -std::numeric_limits<double>::max();
  double until = -std::numeric_limits<double>::max();
};

inline void Outcome::take_lateness_of(const Absence& own, double call_from, double call_until) {
  if (const double delay = own.delay_of(call_from, call_until); delay > late) {
    late = delay;
    late_until = own.until;
  }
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
