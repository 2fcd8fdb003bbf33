#include "features/timeline/clock_alignment.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

#include "record/ids.hpp"
#include "runtime/boundary.hpp"
#include "runtime/job/exchange.hpp"

namespace flopwatch::impl {
namespace {

constexpr int round_trips = 24;

std::string word_of(std::int64_t number) {
  std::string word(8, '\0');
  timeline::put_word(word.data(), static_cast<std::uint64_t>(number));
  return word;
}

std::int64_t number_in_word(std::string_view word) {
  return static_cast<std::int64_t>(timeline::first_word(word));
}

struct Relatives {
  std::optional<Rank> parent;
  bool parent_is_on_this_host = false;
  std::vector<Rank> children;  // those with the most below them first

  void add_from_tree_over(const std::vector<Rank>& ranks, Rank own) {
    const auto place =
        static_cast<std::size_t>(std::find(ranks.begin(), ranks.end(), own) - ranks.begin());
    if (place > 0) parent = ranks[place & (place - 1)];
    const std::size_t span = place > 0 ? place & -place : std::bit_ceil(ranks.size());
    for (std::size_t step = span / 2; step > 0; step /= 2) {
      if (place + step < ranks.size()) children.push_back(ranks[place + step]);
    }
  }
};

// `all` has a word for the host of each rank.
Relatives relatives_in(const Job& job, std::string_view own, std::string_view all) {
  if (all.size() != own.size() * position(job.size()))
    throw std::runtime_error{"the ranks' hosts are not known"};
  std::vector<Rank> leaders;
  std::vector<Rank> neighbours;
  std::unordered_set<std::string_view> hosts;
  for (Rank rank = 0; rank < job.size(); ++rank) {
    const auto its = all.substr(own.size() * position(rank), own.size());
    if (hosts.insert(its).second) leaders.push_back(rank);
    if (its == own) neighbours.push_back(rank);
  }
  Relatives relatives;
  relatives.parent_is_on_this_host = neighbours.front() != job.rank();
  if (!relatives.parent_is_on_this_host) relatives.add_from_tree_over(leaders, job.rank());
  relatives.add_from_tree_over(neighbours, job.rank());
  return relatives;
}

// The parent read its clock within each round trip, so the quickest errs by half of it at most.
// A parent whose own alignment is lost sends no configuration, but still answers.
std::optional<timeline::Alignment> ask(Job& job, const Clock& clock, const Relatives& relatives) {
  const Rank parent = *relatives.parent;
  std::string config;
  guarded([&] { config = job.receive(parent, nullptr); });
  const double parents_rate = config.empty() ? 1 : std::bit_cast<double>(number_in_word(config));

  timeline::Link link;
  Ticks quickest = std::numeric_limits<Ticks>::max();
  for (int trip = 0; trip < round_trips; ++trip) {
    const Ticks before = clock.now();
    job.send(parent, word_of(before));
    const Ticks theirs = number_in_word(job.receive(parent, nullptr));
    const Ticks length = elapsed(before, clock.now());
    if (length >= quickest) continue;
    quickest = length;
    link = {before + length / 2, theirs, clock.seconds_per_tick() / parents_rate,
            (static_cast<double>(length) / 2 + 1) * clock.seconds_per_tick()};
  }
  const bool may_be_one_clock = link.other_ticks >= link.own_ticks - quickest / 2 - 1 &&
                                link.other_ticks <= link.own_ticks + quickest / 2 + 1;
  if (relatives.parent_is_on_this_host && may_be_one_clock) link = {link.own_ticks, link.own_ticks};
  if (config.empty()) return std::nullopt;
  return guarded(std::optional<timeline::Alignment>{}, [&] {
    auto alignment = timeline::facts_in<timeline::Alignment>(
        std::string_view{config}.substr(8 + timeline::chunk_header_size));
    alignment.links.push_back(link);
    return std::optional{std::move(alignment)};
  });
}

void answer(Job& job, const Clock& clock, Rank child,
            const std::optional<timeline::Alignment>& own) {
  const std::string rate = word_of(std::bit_cast<std::int64_t>(clock.seconds_per_tick()));
  job.send(child,
           guarded(std::string{}, [&] { return own ? rate + timeline::chunk_of(*own) : ""; }));
  for (int trip = 0; trip < round_trips; ++trip) {
    job.receive(child, nullptr);
    job.send(child, word_of(clock.now()));
  }
}

}  // namespace

std::optional<timeline::Alignment> align_clocks(Job& job, const Clock& clock, std::uint64_t host) {
  const std::string own_host = word_of(static_cast<std::int64_t>(host));
  const std::string hosts = broadcast(job, gather(job, own_host));
  Relatives relatives;
  const Status found = guarded([&] { relatives = relatives_in(job, own_host, hosts); });
  if (!holds_on_all(job, found == FLOPWATCH_OK)) return std::nullopt;

  std::optional<timeline::Alignment> own =
      relatives.parent
          ? ask(job, clock, relatives)
          : timeline::Alignment{moment_at(clock.now(), clock), clock.seconds_per_tick(), {}};
  for (const Rank child : relatives.children) answer(job, clock, child, own);
  broadcast(job, gather(job, {}));  // a rank that went ahead could take a processor from the others
  return own;
}

timeline::Moment moment_at(Ticks ticks, const Clock& clock) {
  const double seconds_per_tick = clock.seconds_per_tick();
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const double since = static_cast<double>(elapsed(ticks, clock.now())) * seconds_per_tick;
  return {ticks, now.count() - std::llround(1e9 * since)};
}

}  // namespace flopwatch::impl
