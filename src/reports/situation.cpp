#include "reports/situation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

std::string job_line(std::span<const RankState> states) {
  const Origin& origin = states.front().origin;
  std::set<std::string_view> hosts;
  double seconds = 0;
  for (const RankState& state : states) {
    hosts.insert(state.origin.host);
    seconds = std::fmax(seconds, state.taken - state.origin.started);
  }
  const auto ranks = std::max<std::int64_t>(origin.job_size, std::ssize(states));
  return formatted("{} on {} rank{} and {}, after {} (job {})",
                   printable(origin.program.substr(origin.program.rfind('/') + 1)),
                   say::whole(ranks), ranks == 1 ? "" : "s",
                   counted(static_cast<double>(hosts.size()), "host"), say::long_time(seconds),
                   printable(origin.job));
}

// Those of the running ranks, each over its own last interval.
std::vector<const RankState*> with_recent_activity(std::span<const RankState> states) {
  std::vector<const RankState*> ranks;
  for (const RankState& state : states) {
    if (status_of(state) == RankStatus::running && state.recent.seconds >= state.interval / 10)
      ranks.push_back(&state);
  }
  return ranks;
}

std::string rates_line(std::span<const RankState* const> states) {
  Activity per_second;
  double stepping_ranks = 0;
  for (const RankState* state : states) {
    const Activity& recent = state->recent;
    per_second.seconds += recent.seconds;
    per_second.steps_are_inferred |= recent.steps_are_inferred;
    stepping_ranks += recent.steps > 0 ? 1 : 0;
    for (const auto figure : {&Activity::mpi_time, &Activity::calls, &Activity::flops,
                              &Activity::sends, &Activity::sent_bytes, &Activity::steps})
      per_second.*figure += recent.*figure / recent.seconds;
  }
  const auto ranks = static_cast<double>(states.size());
  std::string line = formatted("In the last {}: ", say::duration(per_second.seconds / ranks));
  if (stepping_ranks > 0)
    print(line, "{} steps/s{}, ", say::number(per_second.steps / stepping_ranks),
          per_second.steps_are_inferred ? " (inferred)" : "");
  print(line, "{} events/s, {} flop/s", say::number(per_second.calls),
        say::number(per_second.flops));
  if (per_second.mpi_time > 0 || per_second.sends > 0)
    print(line, ", {} messages/s, {}/s, {} in MPI", say::number(per_second.sends),
          say::bytes(per_second.sent_bytes),
          say::share(std::min(per_second.mpi_time / ranks, 1.0)));
  return line;
}

// Of the rank whose memory rises fastest or, if none rises, of the largest.
std::string memory_line(std::span<const RankState* const> states, bool is_parallel) {
  const auto rate = [](const RankState* state) {
    const Activity& recent = state->recent;
    return std::abs(recent.resident_change) > recent.resident / 500
               ? recent.resident_change / recent.seconds
               : 0;
  };
  const RankState* const shown = std::ranges::max(states, {}, [&](const RankState* state) {
    return std::pair{std::max(rate(state), 0.0), state->recent.resident};
  });
  if (!(shown->recent.resident > 0)) return {};
  return formatted("Memory{}: {}, {}", is_parallel ? formatted(" of rank {}", shown->rank) : "",
                   say::bytes(shown->recent.resident),
                   rate(shown) == 0
                       ? "steady"
                       : formatted("{} by {}/s", rate(shown) > 0 ? "rising" : "falling",
                                   say::bytes(std::abs(rate(shown)))));
}

}  // namespace

std::string situation_text(const Situation& situation, const Style& style,
                           std::size_t most_groups) {
  std::string out = style.bold(wrapped(headline(situation), style.width, 2));
  for (const std::string& sentence : sentences(situation, most_groups))
    out += wrapped("  " + sentence, style.width, 4);
  return out;
}

std::string top_view(std::span<const RankState> states, const Style& style,
                     std::size_t most_lines) {
  std::string head = wrapped(job_line(states), style.width, 2);
  if (const auto active = with_recent_activity(states); !active.empty()) {
    head += wrapped(rates_line(active), style.width, 2);
    if (const std::string memory = memory_line(active, states.size() > 1); !memory.empty())
      head += wrapped(memory, style.width, 2);
  }
  const Situation situation = situation_of(states);
  for (std::size_t groups = std::min(situation.groups.size(), most_lines);; --groups) {
    std::string view = head + '\n' + situation_text(situation, style, groups);
    if (static_cast<std::size_t>(std::count(view.begin(), view.end(), '\n')) <= most_lines)
      return view;
    if (groups <= 2) return situation_text(situation, style, groups);
  }
}

}  // namespace flopwatch::impl
