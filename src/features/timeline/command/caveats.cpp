#include "features/timeline/command/caveats.hpp"

#include <algorithm>
#include <set>

#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::timeline {
namespace {

using Sentences = std::vector<std::string>;

// Empty if there are none.
template <class Test>
std::string ranks_that(const JobIndex& index, Test test) {
  RankSet found;
  for (const auto& [rank, indexed] : index.ranks) {
    if (test(indexed)) found.add(rank, rank);
  }
  return found.size() > 0 ? say::ranks(found) : "";
}

template <class Figure>
double greatest(const JobIndex& index, Figure figure) {
  double most = 0;
  for (const auto& [rank, indexed] : index.ranks)
    most = std::max(most, static_cast<double>(figure(indexed)));
  return most;
}

void add_damage(Sentences& sentences, const JobIndex& index) {
  constexpr std::size_t most_listed = 5;
  std::size_t damaged = 0;
  for (const auto& [rank, indexed] : index.ranks) {
    if (!indexed.damage.empty() && ++damaged <= most_listed)
      sentences.push_back(formatted("{} is damaged: {}; only what comes before is shown",
                                    printable(indexed.path.filename().native()), indexed.damage));
  }
  if (damaged > most_listed)
    sentences.push_back(formatted("{} more files are damaged", damaged - most_listed));
}

void add_endings(Sentences& sentences, const JobIndex& index) {
  const auto in_state = [&](State state) {
    return ranks_that(index, [=](const IndexedRank& rank) {
      return rank.progress.state == state && rank.damage.empty();
    });
  };
  if (const std::string who = in_state(State::aborted); !who.empty())
    sentences.push_back(who + " called MPI_Abort");
  if (const std::string who = in_state(State::running); !who.empty())
    sentences.push_back(formatted(
        "the timeline of {} is cut off: the job was killed or still runs, or the disk was full. "
        "Calls that were open end where it does",
        who));

  if (const std::string who =
          ranks_that(index, [](const auto& rank) { return rank.has_stopped_early; });
      !who.empty()) {
    double calls = 0;
    double messages = 0;
    for (const auto& [rank, indexed] : index.ranks) {
      calls += static_cast<double>(indexed.progress.dropped_calls);
      messages += static_cast<double>(indexed.progress.dropped_messages);
    }
    sentences.push_back(formatted(
        "{} reached -log_timeline_limit, and dropped at least {} calls and {} sends and receives",
        who, say::number(calls), say::number(messages)));
  }
  if (const double waited =
          greatest(index, [](const auto& rank) { return rank.progress.seconds_waited; });
      waited >= 0.001)
    sentences.push_back("the program waited up to " + say::duration(waited) +
                        " for its timeline to be written; the waits have a track of their own");
}

void add_missing_ranks(Sentences& sentences, const JobIndex& index) {
  const std::int64_t job_size = index.ranks.begin()->second.identity.job_size;
  if (!index.cut.ranks && job_size > std::ssize(index.ranks))
    sentences.push_back(formatted("it has {} of the job's {} ranks",
                                  say::whole(std::ssize(index.ranks)), say::whole(job_size)));
  if (!index.cut.ranks && index.ends_without_partner > 0)
    sentences.push_back(formatted(
        "{} sends and receives have no arrow, since their other end is not in the timeline",
        say::whole(static_cast<std::int64_t>(index.ends_without_partner))));
}

void add_clocks(Sentences& sentences, const JobIndex& index) {
  std::set<std::string_view> hosts;
  for (const auto& [rank, indexed] : index.ranks) hosts.insert(indexed.identity.host);
  const auto aligned = [&](int times) {
    return hosts.size() > 1 && greatest(index, [=](const auto& rank) {
                                 return rank.clock.times_aligned() == times;
                               }) > 0;
  };
  if (aligned(0))
    sentences.emplace_back(
        "the ranks did not align their clocks, so the hosts agree only as well as their calendar "
        "clocks do");
  if (aligned(1))
    sentences.emplace_back("the clocks were aligned only once, so their drift is not known");
  if (const double delay =
          greatest(index, [](const auto& rank) { return rank.clock.greatest_delay(); });
      delay >= 10'000)
    sentences.push_back("clocks were put forward by up to " + say::duration(1e-9 * delay) +
                        ", so that no message arrives before it left");
}

}  // namespace

std::vector<std::string> caveats_of(const JobIndex& index) {
  Sentences sentences;
  for (const auto add : {add_damage, add_endings, add_missing_ranks, add_clocks})
    add(sentences, index);
  return sentences;
}

}  // namespace flopwatch::impl::timeline
