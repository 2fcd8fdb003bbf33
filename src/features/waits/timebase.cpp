#include "features/waits/timebase.hpp"

#include <array>
#include <bit>
#include <limits>

#include "runtime/job/exchange.hpp"

namespace flopwatch::impl::waits {
namespace {

constexpr int round_trips = 6;

using Words = std::array<std::int64_t, sizeof(Timebase) / sizeof(std::int64_t)>;

// The parent read its clock within each round trip, so the quickest errs by half of it at most.
Timebase ask_parent(Job& job, const Clock& clock) {
  const Rank parent = parent_in_tree(job.rank());
  Words words{};
  for (std::int64_t& word : words) word = receive_number(job, parent);
  const auto theirs = std::bit_cast<Timebase>(words);

  Timebase own{.seconds_per_tick = clock.mean_seconds_per_tick(), .clock = job.rank()};
  Ticks quickest = std::numeric_limits<Ticks>::max();
  bool is_one_clock = true;
  for (int trip = 0; trip < round_trips; ++trip) {
    const Ticks before = clock.now();
    send_number(job, parent, 0);
    const Ticks answer = receive_number(job, parent);
    const Ticks length = elapsed(before, clock.now());
    is_one_clock = is_one_clock && answer >= before && answer <= before + length;
    if (length >= quickest) continue;
    quickest = length;
    own.anchor = before + length / 2;
    own.seconds = theirs.seconds_at(answer);
  }
  own.error = theirs.error + static_cast<double>(quickest) / 2 * own.seconds_per_tick;
  return is_one_clock ? theirs : own;
}

}  // namespace

Timebase agree_on_time(Job& job, const Clock& clock) {
  const Timebase own = job.rank() != 0 ? ask_parent(job, clock)
                                       : Timebase{clock.now(), 0, clock.mean_seconds_per_tick()};
  const Children below{job};
  for (const Rank* child = below.end(); child != below.begin();) {
    --child;
    for (const std::int64_t word : std::bit_cast<Words>(own)) send_number(job, *child, word);
    for (int trip = 0; trip < round_trips; ++trip) {
      receive_number(job, *child);
      send_number(job, *child, clock.now());
    }
  }
  return own;
}

}  // namespace flopwatch::impl::waits
