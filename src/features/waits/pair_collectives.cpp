// The ranks of each collective add up when they came along a tree over their communicator, and pass
// the result back down.
#include <algorithm>
#include <limits>
#include <utility>

#include "features/waits/pairing.hpp"

namespace flopwatch::impl::waits {
namespace {

// One collective on some of its ranks.
struct Arrivals {
  static constexpr double none = std::numeric_limits<double>::infinity();
  static constexpr std::int64_t several_clocks = -1;

  using Key = std::pair<std::uint64_t, std::uint32_t>;
  Key key() const { return {stream, number}; }

  void add(const Arrivals& other) {
    ranks += other.ranks;
    if (clock != other.clock) clock = several_clocks;
    last_began = std::max(last_began, other.last_began);
    root_began = std::min(root_began, other.root_began);
    first_waits_from = std::min(first_waits_from, other.first_waits_from);
    last_ended = std::max(last_ended, other.last_ended);
    shortest = std::min(shortest, other.shortest);
    longest = std::max(longest, other.longest);
    error = std::max(error, other.error);
    if (other.absence.until > absence.until) absence = other.absence;
  }

  std::uint64_t stream = 0;
  std::uint32_t number = 0;
  std::int32_t ranks = 0;
  std::int64_t clock = 0;
  double last_began = -none;
  double root_began = none;
  double first_waits_from = none;
  double last_ended = -none;
  double shortest = none;  // of the calls, if they block
  double longest = 0;
  double error = 0;
  Absence absence{};  // the one that ended last
};

double length_of(const TimedPart& own, const Timebase& time) {
  return static_cast<double>(own.left - own.entered) * time.seconds_per_tick;
}

bool blocks(const TimedPart& own) { return own.part.ends && own.part.posted == 0; }

Arrivals arrival_of(const TimedPart& own, const Timebase& time) {
  const CallPart& part = own.part;
  Arrivals arrival{part.stream, part.number, part.posted == 0 ? 1 : 0, time.clock,
                   time.seconds_at(own.began())};
  arrival.error = time.error;
  if (part.is_root) arrival.root_began = arrival.last_began;
  if (part.ends) {
    arrival.first_waits_from = time.seconds_at(own.waits_from);
    arrival.last_ended = time.seconds_at(own.left);
  }
  if (blocks(own)) arrival.shortest = arrival.longest = length_of(own, time);
  return arrival;
}

// Where all ranks end together, the one with the shortest call came last and did not wait. That
// needs no clocks to agree. It also serves for a rank that may have waited for any of the others.
Outcome outcome_of(const Pairing& pairing, std::size_t place, const Arrivals& all) {
  using Kind = CallPart::Kind;
  const Timebase& time = pairing.time;
  const TimedPart& own = pairing.parts[place];
  const CallPart& part = own.part;
  const bool has_one_clock = all.clock != Arrivals::several_clocks;
  const double began = time.seconds_at(own.began());
  const double left = time.seconds_at(own.left);
  const double length = length_of(own, time);
  if (blocks(own) &&
      (part.kind == Kind::neighbours || (part.kind == Kind::among_all && !has_one_clock)))
    return {.is_paired = true,
            .waited = length - all.shortest,
            .late = length == all.shortest ? all.longest - length : 0,
            .late_until = began};

  const bool sends_to_all = part.kind == Kind::from_root && part.is_root;
  const bool was_awaited =
      part.posted == 0 && began <= all.last_ended && (began == all.last_began || sends_to_all);
  Outcome outcome{.is_paired = true,
                  .late = was_awaited ? std::max(began - all.first_waits_from, 0.0) : 0,
                  .error = has_one_clock ? 0 : all.error + time.error,
                  .late_until = began};
  if (!part.ends) return outcome;
  const double root_came =
      part.kind == Kind::from_root ? std::min(all.root_began, left) : all.root_began;
  outcome.waited =
      std::max(waited_until(all.last_began, own, time), waited_until(root_came, own, time));
  if (blocks(own) && part.kind == Kind::to_root && all.last_began > left)
    outcome.waited = std::max(outcome.waited, length - all.shortest);
  outcome.waited += all.absence.delay_of(time.seconds_at(own.waits_from) + outcome.waited, left);
  if (const Absence absence = Absence::of(pairing, place); absence.until == all.absence.until)
    outcome.take_lateness_of(absence, all.first_waits_from, all.last_ended);
  return outcome;
}

struct Instance {
  Arrivals arrivals;
  const CallPart* part;
  std::vector<Rank> children{};
  bool is_settled = false;

  std::int64_t level() const { return part->rank > 0 ? level_in_collective(part->rank) : 0; }
};

using Instances = std::map<Arrivals::Key, Instance>;

Instances instances_in(const Pairing& pairing) {
  Instances instances;
  for (std::size_t place = 0; place < pairing.parts.size(); ++place) {
    const TimedPart& own = pairing.parts[place];
    if (!own.part.is_collective()) continue;
    Arrivals arrival = arrival_of(own, pairing.time);
    arrival.absence = Absence::of(pairing, place);
    const auto [known, is_new] = instances.try_emplace(arrival.key(), Instance{arrival, &own.part});
    if (!is_new) known->second.arrivals.add(arrival);
  }
  return instances;
}

void pass_up(Job& job, Instances& instances, std::int64_t level) {
  exchange_items<Arrivals>(
      job,
      [&](ItemsByRank<Arrivals>& outgoing) {
        for (const auto& [key, each] : instances) {
          if (each.level() == level) outgoing[each.part->peer].push_back(each.arrivals);
        }
      },
      [&](Rank from, const Arrivals& theirs) {
        const auto own = instances.find(theirs.key());
        if (own == instances.end()) return;
        own->second.arrivals.add(theirs);
        own->second.children.push_back(from);
      });
}

void pass_down(Job& job, Instances& instances) {
  exchange_items<Arrivals>(
      job,
      [&](ItemsByRank<Arrivals>& outgoing) {
        for (auto& [key, each] : instances) {
          if (!each.is_settled) continue;
          for (const Rank child : std::exchange(each.children, {}))
            outgoing[child].push_back(each.arrivals);
        }
      },
      [&](Rank /*from*/, const Arrivals& all) {
        const auto own = instances.find(all.key());
        if (own == instances.end()) return;
        own->second.arrivals = all;
        own->second.is_settled = true;
      });
}

}  // namespace

void pair_collectives(const Pairing& pairing) {
  Instances instances;
  guarded([&] { instances = instances_in(pairing); });
  std::int64_t level = 1;
  for (; level < pairing.job.size(); level *= collective_radix)
    pass_up(pairing.job, instances, level);
  for (auto& [key, each] : instances)
    each.is_settled = each.part->rank == 0 && each.arrivals.ranks == each.part->members;
  for (; level > 1; level /= collective_radix) pass_down(pairing.job, instances);

  for (std::size_t place = 0; place < pairing.parts.size(); ++place) {
    const TimedPart& own = pairing.parts[place];
    const auto instance = instances.find({own.part.stream, own.part.number});
    if (own.part.is_collective() && instance != instances.end() && instance->second.is_settled)
      pairing.outcomes[place] = outcome_of(pairing, place, instance->second.arrivals);
  }
}

}  // namespace flopwatch::impl::waits
