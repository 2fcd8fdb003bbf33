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

// Each rank's rate is over its own last interval.
std::string rates_line(std::span<const RankState> states) {
  Activity per_second;
  double ranks = 0;
  for (const RankState& state : states) {
    const Activity& recent = state.recent;
    if (status_of(state) != RankStatus::running || !(recent.seconds >= state.interval / 10))
      continue;
    ++ranks;
    per_second.seconds += recent.seconds;
    for (const auto figure : {&Activity::mpi_time, &Activity::calls, &Activity::flops,
                              &Activity::sends, &Activity::sent_bytes})
      per_second.*figure += recent.*figure / recent.seconds;
  }
  if (ranks == 0) return {};
  std::string line =
      formatted("In the last {}: {} events/s, {} flop/s", say::duration(per_second.seconds / ranks),
                say::number(per_second.calls), say::number(per_second.flops));
  if (per_second.mpi_time > 0 || per_second.sends > 0)
    print(line, ", {} messages/s, {}/s, {} in MPI", say::number(per_second.sends),
          say::bytes(per_second.sent_bytes),
          say::share(std::min(per_second.mpi_time / ranks, 1.0)));
  return line;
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
  if (const std::string rates = rates_line(states); !rates.empty())
    head += wrapped(rates, style.width, 2);
  const Situation situation = situation_of(states);
  for (std::size_t groups = std::min(situation.groups.size(), most_lines);; --groups) {
    std::string view = head + '\n' + situation_text(situation, style, groups);
    if (static_cast<std::size_t>(std::count(view.begin(), view.end(), '\n')) <= most_lines)
      return view;
    if (groups <= 2) return situation_text(situation, style, groups);
  }
}

}  // namespace flopwatch::impl
