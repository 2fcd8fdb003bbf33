#include "analysis/situation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

std::string how_it_ended(const RankState& state) {
  const bool has_exited = state.ending == Ending::exit || state.ending == Ending::finished;
  if (has_exited && !state.signal.empty()) return "exited after " + printable(state.signal);
  if (state.ending == Ending::exit) return "exited before MPI_Finalize";
  if (state.ending == Ending::signal) return "ended by " + printable(state.signal);
  if (state.ending != Ending::abort) return {};
  if (state.signal.empty() && !state.threads.empty() && !state.threads.front().mpi.function.empty())
    return formatted("aborted with code {}", state.abort_code);  // as on a fatal error
  return formatted("{}called MPI_Abort with code {}",
                   state.signal.empty() ? "" : "got " + printable(state.signal) + " and ",
                   state.abort_code);
}

std::string place_of(const ThreadState& thread) {
  std::vector<std::string> names;
  names.reserve(thread.path.size() + 1);
  for (const Step& step : thread.path) names.push_back(printable(step.name));
  if (!thread.mpi.function.empty()) names.push_back(printable(thread.mpi.function));
  return names.empty() ? "Main Stage" : formatted("{}", fmt::join(names, " > "));
}

std::string place_of(const RankState& state) {
  constexpr std::size_t most_named = 3;
  std::set<std::string> places;
  for (const ThreadState& thread : std::span{state.threads}.subspan(1))
    places.insert(place_of(thread));
  const std::string of_main = place_of(state.threads.front());
  places.erase(of_main);
  std::vector<std::string> named{places.begin(), places.end()};
  if (named.size() > most_named) {
    named.resize(most_named);
    named.back() = "elsewhere";
  }
  return of_main + (named.empty() ? "" : " (with threads in " + say::list(named) + ')');
}

double seconds_there(const ThreadState& thread) {
  if (!thread.mpi.function.empty()) return thread.mpi.seconds;
  return thread.path.empty() || thread.path.back().is_stage ? unknown : thread.path.back().seconds;
}

std::string peer_of(const OpenMpiCall& call) {
  if (call.role == PeerRole::none) return {};
  const char* const others = call.in_world ? "" : " of another communicator";
  const std::string peer =
      call.peer == OpenMpiCall::any ? "any rank" : formatted("rank {}", call.peer);
  if (call.role == PeerRole::root)
    return call.peer == OpenMpiCall::any ? "" : "with the root " + peer + others;
  return formatted("{} {}{}, {}", call.role == PeerRole::source ? "from" : "to", peer, others,
                   call.tag == OpenMpiCall::any ? "any tag" : formatted("tag {}", call.tag));
}

std::string peers_awaited_by(const RankState& state) {
  constexpr std::size_t most_named = 3;
  const OpenMpiCall& call = state.threads.front().mpi;
  if (state.pending_receives.empty()) return peer_of(call);
  std::set<std::string> all;
  for (const auto& [peer, tag, in_world] : state.pending_receives)
    all.insert(peer_of({call.function, 0, PeerRole::source, peer, tag, in_world}));
  std::vector<std::string> named{all.begin(), all.end()};
  if (named.size() > most_named) {
    named.resize(most_named);
    named.emplace_back("others");
  }
  return formatted("{}", fmt::join(named, " and "));
}

// The innermost functions. Ranks that compute are each on another line, which tells nothing.
std::string stack_of(const ThreadState& thread, bool with_first_line) {
  constexpr std::size_t most_named = 4;
  if (seconds_there(thread) < 1) return {};  // it is only passing through
  const bool has_lines = std::ranges::any_of(thread.stack, &StackFrame::line);
  std::vector<std::string> named;
  for (std::size_t i = thread.stack.size(); i-- > 0;) {
    const StackFrame& frame = thread.stack[i];
    // A library's insides would crowd out the program's own functions.
    if (has_lines && frame.line == 0 && !named.empty()) continue;
    std::string name = printable(frame.function);
    if (frame.line > 0 && (with_first_line || !named.empty()))
      name += formatted(" ({}:{})", printable(frame.file.substr(frame.file.rfind('/') + 1)),
                        frame.line);
    if (named.size() < most_named && (named.empty() || named.back() != name))
      named.push_back(std::move(name));
  }
  return formatted("{}", fmt::join(named, " < "));
}

void join(RankGroup& group, const RankState& state) {
  const ThreadState& main = state.threads.front();
  const bool is_first = group.ranks.size() == 0;
  group.ranks.add(state.rank, state.rank);
  if (std::string peer = peers_awaited_by(state); !peer.empty())
    group.peers.emplace_back(state.rank, std::move(peer));
  group.seconds = is_first ? seconds_there(main) : std::fmin(group.seconds, seconds_there(main));
  group.age = is_first ? state.age : std::fmin(group.age, state.age);
}

// Once if all have the same, and otherwise for the first few ranks.
std::string peers_of(const RankGroup& group) {
  constexpr std::size_t most_named = 3;
  const auto& peers = group.peers;
  if (peers.empty()) return {};
  const auto is_as_first = [&](const auto& peer) { return peer.second == peers.front().second; };
  if (std::all_of(peers.begin(), peers.end(), is_as_first))
    return " (" + peers.front().second + ')';
  std::vector<std::string> named;
  for (const auto& [rank, peer] : std::span{peers}.first(std::min(peers.size(), most_named)))
    named.push_back(formatted("{} {}", rank, peer));
  if (peers.size() > most_named) named.emplace_back("...");
  return formatted(" ({})", fmt::join(named, "; "));
}

// The fewer share a place, the odder it is. Among equals, one that waits in MPI is the victim.
auto oddness(const RankGroup& group) {
  return std::tuple{
      group.status != RankStatus::failed, group.ranks.size(), group.status, group.is_in_mpi,
      -known_or(group.seconds, 0),        group.ranks.front()};
}

RankSet missing_from(std::span<const RankState> states) {
  RankSet missing;
  Rank next = 0;
  for (const RankState& state : states) {
    if (state.rank > next) missing.add(next, state.rank - 1);
    next = state.rank + 1;
  }
  if (const Rank size = states.front().origin.job_size; size > next) missing.add(next, size - 1);
  return missing;
}

std::string as_sentence(std::string clause) {
  if (char& first = clause.front(); first >= 'a' && first <= 'z')
    first = static_cast<char>(first - 'a' + 'A');
  return clause + '.';
}

// What it takes to find the place in the source, or with a debugger. It starts with a space.
std::string details_of(const RankGroup& group) {
  const bool can_attach = group.status == RankStatus::running || group.status == RankStatus::silent;
  std::string details = group.stack.empty() ? "" : " Stack: " + group.stack + '.';
  if (can_attach && !details.empty())
    details += formatted(" Rank {} is {}.", group.ranks.front(), group.process);
  return details;
}

}  // namespace

RankStatus status_of(const RankState& state) {
  if (state.ending == Ending::finished && state.signal.empty()) return RankStatus::finished;
  const bool was_asked =
      state.signal == "SIGTERM" || state.signal == "SIGINT" || state.signal == "SIGXCPU";
  if (state.ending != Ending::none) return was_asked ? RankStatus::stopped : RankStatus::failed;
  if (state.process_is_gone) return RankStatus::vanished;
  return state.seems_to_run() ? RankStatus::running : RankStatus::silent;
}

bool Situation::has(RankStatus status) const {
  return std::any_of(groups.begin(), groups.end(),
                     [=](const RankGroup& group) { return group.status == status; });
}

Situation situation_of(std::span<const RankState> states) {
  Situation situation{{}, missing_from(states), states.front().age, states.front().age};
  std::map<std::tuple<RankStatus, std::string, std::string, std::string>, std::size_t> positions;
  for (const RankState& state : states) {
    const RankStatus status = status_of(state);
    const bool is_in_mpi =
        std::none_of(state.threads.begin(), state.threads.end(),
                     [](const ThreadState& thread) { return thread.mpi.function.empty(); });
    const ThreadState& main = state.threads.front();
    const RankGroup like{
        status,
        how_it_ended(state),
        status == RankStatus::finished ? "" : place_of(state),
        is_in_mpi,
        starts_mpi(main.mpi.function),
        stack_of(main, true),
        formatted("process {} on {}", state.origin.process, printable(state.origin.host))};
    const auto [position, is_new] = positions.try_emplace(
        {status, like.how, like.where, stack_of(main, !main.mpi.function.empty())},
        situation.groups.size());
    if (is_new) situation.groups.push_back(like);
    join(situation.groups[position->second], state);
    situation.least_age = std::fmin(situation.least_age, state.age);
    situation.greatest_age = std::fmax(situation.greatest_age, state.age);
  }
  std::sort(situation.groups.begin(), situation.groups.end(),
            [](const RankGroup& a, const RankGroup& b) { return oddness(a) < oddness(b); });
  return situation;
}

bool is_unfinished(const Profile& profile) {
  return !profile.states.empty() && !situation_of(profile.states).is_finished();
}

bool has_snapshots_of_different_ages(const Profile& profile) {
  return !profile.states.empty() && ratio_of(profile.total[metric::time]) > 1.05;
}

std::string failure_of(const Run& run, const std::string& subject) {
  if (run.exit_status.value_or(0) != 0)
    return formatted("{} failed, with exit status {}.", subject, *run.exit_status);
  return run.is_cut_short ? subject + ' ' + printable(early_end_text(run)) + '.' : "";
}

std::string verdict(const Situation& situation) {
  if (situation.is_finished()) return "The run has finished";
  if (situation.groups.size() == 1 && situation.has(RankStatus::finished))
    return "The run may not have finished";
  return situation.has(RankStatus::running) ? "The run has not finished" : "The run did not finish";
}

std::string age_of_data(const Situation& situation) {
  const auto age = [](double seconds) {
    return seconds < 120 ? formatted("{:.0f} s", seconds) : say::long_time(seconds);
  };
  const std::string least = age(situation.least_age);
  const std::string greatest = age(situation.greatest_age);
  return formatted("The data is {} old", least == greatest ? least : least + " to " + greatest);
}

std::string headline(const Situation& situation) {
  return verdict(situation) + ". " + age_of_data(situation) + '.';
}

std::string clause(const RankGroup& group) {
  const bool one = group.ranks.size() == 1;
  const std::string who = say::ranks(group.ranks);
  const char* const has = one ? "has" : "have";
  const char* const was = one ? "was" : "were";
  const std::string where = group.where + peers_of(group);
  const bool is_long = group.seconds >= 1;
  const std::string time = say::long_time(group.seconds);
  const std::string after = is_long ? ", after " + time + " there" : "";
  switch (group.status) {
    case RankStatus::finished:
      return formatted("{} {} finished", who, has);
    case RankStatus::running:
      return is_long ? formatted("{} {} been in {} for {}", who, has, where, time)
                     : formatted("{} {} in {}", who, one ? "is" : "are", where);
    case RankStatus::silent:
      return formatted("{} {} been silent for {}, and {} last seen in {}{}", who, has,
                       say::long_time(group.age), was, where, after);
    case RankStatus::vanished:
      return formatted("{} ended without a final snapshot, and {} last seen in {}{}", who, was,
                       where, after);
    default:
      return formatted("{} {} in {}{}", who, group.how, where, after);
  }
}

std::vector<std::string> sentences(const Situation& situation, std::size_t most_groups) {
  const auto& groups = situation.groups;
  const auto largest = std::max_element(
      groups.begin(), groups.end(),
      [](const RankGroup& a, const RankGroup& b) { return a.ranks.size() < b.ranks.size(); });
  const std::size_t first_ones =
      groups.size() <= most_groups ? groups.size() : std::max<std::size_t>(most_groups, 2) - 1;
  std::vector<std::string> told;
  std::int64_t untold = 0;
  for (const RankGroup& group : groups) {
    if (told.size() < first_ones || &group == &*largest) {
      told.push_back(as_sentence(clause(group)) + details_of(group));
    } else {
      untold += group.ranks.size();
    }
  }
  if (untold > 0)
    told.push_back(
        formatted("{} more {} elsewhere.", say::whole(untold), untold == 1 ? "is" : "are"));
  if (const RankSet& missing = situation.missing; missing.size() > 0)
    told.push_back(as_sentence(say::ranks(missing) + (missing.size() == 1 ? " is" : " are") +
                               " missing, with no snapshot"));
  return told;
}

}  // namespace flopwatch::impl
