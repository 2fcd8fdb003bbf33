// The two ends of each message tell each other when they began and ended.
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "features/waits/pairing.hpp"

namespace flopwatch::impl::waits {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

// One end of a message, from all the calls that had a part in it.
struct End {
  auto key() const { return std::tuple{stream, number, is_sender}; }
  void add(const End& other) {
    began = std::min(began, other.began);
    waits_from = std::min(waits_from, other.waits_from);
    ended = std::max(ended, other.ended);
    if (other.absence.until > absence.until) absence = other.absence;
  }

  std::uint64_t stream;
  std::uint32_t number;
  std::uint32_t is_sender;
  std::int32_t tag;
  float bytes;
  std::int64_t clock;
  double began;       // never, if it has only been probed for
  double waits_from;  // in the call that ended it; never, if none has
  double ended;
  Absence absence{};
};

End end_of(const TimedPart& own, const Timebase& time) {
  const CallPart& part = own.part;
  return {part.stream,
          part.number,
          part.kind == CallPart::Kind::send ? 1U : 0U,
          part.tag,
          part.bytes,
          time.clock,
          part.kind != CallPart::Kind::probe ? time.seconds_at(own.began()) : never,
          part.ends ? time.seconds_at(own.waits_from) : never,
          part.ends ? time.seconds_at(own.left) : -never};
}

void join_equal_ends(std::vector<End>& ends) {
  std::ranges::sort(ends, {}, &End::key);
  std::size_t kept = 0;
  for (const End& end : ends)
    kept > 0 && ends[kept - 1].key() == end.key() ? ends[kept - 1].add(end)
                                                  : void(ends[kept++] = end);
  ends.resize(kept);
}

// An own part, and the peer's end.
struct Pair {
  std::size_t place;
  const TimedPart* own;
  End theirs;
  double error = 0;
};

// No message is received before it is sent. Where the peer's clock has drifted so far that one
// seems to be, its times move by the least that puts those around it right.
void mend_drift(std::span<Pair> pairs, const Timebase& time) {
  double least = -never;
  double most = never;
  for (const auto& [place, own, theirs, error] : pairs) {
    if (theirs.is_sender != 0) most = std::min(most, time.seconds_at(own->left) - theirs.began);
    if (theirs.is_sender == 0 && std::isfinite(theirs.ended))
      least = std::max(least, time.seconds_at(own->began()) - theirs.ended);
  }
  const double shift = least <= most ? std::clamp(0.0, least, most) : (least + most) / 2;
  const double error = std::min(std::abs(most - least) / 2, time.error + std::abs(shift));
  for (Pair& pair : pairs) {
    for (double* each : {&pair.theirs.began, &pair.theirs.waits_from, &pair.theirs.ended,
                         &pair.theirs.absence.from, &pair.theirs.absence.until})
      *each += shift;
    pair.error = error;
  }
}

// `pairs` are those with one peer, in the order of the calls.
void settle(std::span<Pair> pairs, const Pairing& pairing) {
  constexpr std::size_t pairs_of_one_drift = 32;
  const Timebase& time = pairing.time;
  for (std::size_t first = 0; first < pairs.size() && pairs[0].theirs.clock != time.clock;
       first += pairs_of_one_drift)
    mend_drift(pairs.subspan(first, std::min(pairs_of_one_drift, pairs.size() - first)), time);

  double taken_until = -never;  // by the peer, of what this rank has sent so far
  for (const auto& [place, own, theirs, error] : pairs) {
    const double left = time.seconds_at(own->left);
    const bool receives = theirs.is_sender != 0;
    if (!receives) taken_until = std::max(taken_until, theirs.ended);
    if (receives && theirs.clock == time.clock && theirs.began > left) continue;  // not its message
    const double began = time.seconds_at(own->began());
    const bool was_awaited = own->part.kind != CallPart::Kind::probe &&
                             (receives || own->began() == own->entered) && began <= theirs.ended;
    pairing.outcomes[place] = {
        .is_paired = true,
        .is_one_way = receives && taken_until < theirs.began,
        .waited =
            own->part.ends
                ? waited_until(receives ? std::min(theirs.began, left) : theirs.began, *own, time)
                : 0,
        .late = was_awaited ? std::max(began - theirs.waits_from, 0.0) : 0,
        .error = error,
        .late_until = began};
    if (!own->part.ends) continue;
    Outcome& outcome = pairing.outcomes[place];
    outcome.waited += theirs.absence.delay_of(time.seconds_at(own->waits_from), left);
    outcome.take_lateness_of(Absence::of(pairing, place), theirs.waits_from, theirs.ended);
  }
}

}  // namespace

void pair_messages(const Pairing& pairing) {
  std::map<Rank, std::vector<std::size_t>> places;  // of the parts, by peer
  ItemsByRank<End> of_peers;
  exchange_items<End>(
      pairing.job,
      [&](ItemsByRank<End>& outgoing) {
        for (std::size_t place = 0; place < pairing.parts.size(); ++place) {
          const TimedPart& own = pairing.parts[place];
          if (!own.part.is_message()) continue;
          places[own.part.peer].push_back(place);
          outgoing[own.part.peer].emplace_back(end_of(own, pairing.time)).absence =
              Absence::of(pairing, place);
        }
      },
      [&](Rank from, const End& end) {
        if (places.contains(from)) of_peers[from].push_back(end);
      });

  guarded([&] {
    for (auto& [peer, ends] : of_peers) {
      join_equal_ends(ends);
      std::vector<Pair> pairs;
      for (const std::size_t place : places[peer]) {
        const TimedPart& own = pairing.parts[place];
        End wanted = end_of(own, pairing.time);
        wanted.is_sender = 1 - wanted.is_sender;
        const auto theirs = std::ranges::lower_bound(ends, wanted.key(), {}, &End::key);
        if (theirs != ends.end() && theirs->key() == wanted.key() && theirs->tag == wanted.tag &&
            theirs->bytes == wanted.bytes)
          pairs.push_back({place, &own, *theirs});
      }
      settle(pairs, pairing);
    }
  });
}

}  // namespace flopwatch::impl::waits
