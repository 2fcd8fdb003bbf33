// Pairing the ranks' samples of calls, with threads for ranks and a tick for a second.
#include <deque>
#include <random>
#include <thread>

#include "fake_job.hpp"
#include "features/waits/estimate.hpp"
#include "rig.hpp"

namespace flopwatch::impl::waits {
namespace {

using Kind = CallPart::Kind;
using Parts = std::vector<TimedPart>;
using Calls = std::vector<SampledCall>;

const Node some_node;

TimedPart message(Kind kind, Rank peer, Ticks entered, Ticks left, std::uint32_t number = 1) {
  return {{.kind = kind, .number = number, .stream = 7, .bytes = 8, .peer = peer},
          entered,
          left,
          entered,
          &some_node};
}

TimedPart ending(TimedPart end, Ticks posted) {
  end.part.posted = posted;
  return end;
}

TimedPart beginning(TimedPart begin) {
  begin.part.ends = false;
  return begin;
}

TimedPart collective(Kind kind, Rank rank, std::int32_t size, Ticks entered, Ticks left) {
  TimedPart own =
      message(kind, rank > 0 ? parent_in_collective(rank) : unknown_rank, entered, left);
  own.part.rank = rank;
  own.part.members = size;
  own.part.is_root = kind == Kind::from_root && rank == 1;
  return own;
}

// Ranks with a clock of their own have it ahead by `drift` for each rank.
std::vector<Calls> paired(const std::vector<Parts>& job, std::optional<double> drift = {}) {
  const auto size = static_cast<Rank>(job.size());
  std::vector<Calls> calls(job.size());
  Post post;
  std::deque<std::jthread> ranks;
  for (Rank rank = 0; rank < size; ++rank) {
    ranks.emplace_back([&, rank] {
      FakeJob own{post, rank, size};
      const Parts& parts = job[position(rank)];
      std::vector<Outcome> outcomes(parts.size());
      const Timebase time{0, drift.value_or(0) * rank, 1, 0, drift ? rank : 0};
      pair_messages({own, time, parts, outcomes});
      pair_collectives({own, time, parts, outcomes});
      calls[position(rank)] = calls_in(parts, outcomes, sample::all, time);
    });
  }
  ranks.clear();
  return calls;
}

// Of each rank's last call; -1 if that is not paired.
std::vector<double> last(const std::vector<Calls>& job, double SampledCall::*figure) {
  std::vector<double> figures;
  figures.reserve(job.size());
  for (const Calls& calls : job)
    figures.push_back(calls.back().is_paired ? calls.back().*figure : -1);
  return figures;
}
std::vector<double> waited(const std::vector<Calls>& job) {
  return last(job, &SampledCall::waited);
}
std::vector<double> late(const std::vector<Calls>& job) { return last(job, &SampledCall::late); }

TEST(Waits, AReceiverWaitsUntilTheSendBegins) {
  const auto job = paired({{message(Kind::send, 1, 50, 51)}, {message(Kind::receive, 0, 10, 55)}});
  EXPECT_THAT(waited(job), ElementsAre(0, 40));
  EXPECT_THAT(late(job), ElementsAre(40, 0));
  EXPECT_TRUE(job[1][0].is_one_way);
}

TEST(Waits, ASenderWaitsOnlyIfItIsStillThereWhenTheReceiveIsPosted) {
  const Parts receiver{ending(message(Kind::receive, 0, 45, 50), 40)};
  const auto blocked = paired({{message(Kind::send, 1, 10, 50)}, receiver});
  EXPECT_THAT(waited(blocked), ElementsAre(30, 0));
  EXPECT_THAT(late(blocked), ElementsAre(0, 30));
  EXPECT_THAT(waited(paired({{message(Kind::send, 1, 10, 12)}, receiver})), ElementsAre(0, 0));
  const Parts without_blocking{beginning(message(Kind::send, 1, 10, 11)),
                               ending(message(Kind::send, 1, 25, 50), 10)};
  EXPECT_THAT(waited(paired({without_blocking, receiver})), ElementsAre(15, 0));
}

TEST(Waits, APartnerThatHasPostedButStaysOutsideMpiIsWaitedFor) {
  TimedPart receive = ending(message(Kind::receive, 0, 90, 92), 5);
  receive.away_since = 6;
  const auto job = paired({{message(Kind::send, 1, 10, 92)}, {receive}});
  EXPECT_THAT(waited(job), ElementsAre(80, 0));
  EXPECT_THAT(late(job), ElementsAre(0, 80));
  EXPECT_THAT(waited(paired({{message(Kind::send, 1, 10, 150)}, {receive}})), ElementsAre(0, 0))
      << "its return did not end the send";
}

TEST(Waits, InAScanARankWaitsThoughItEndsBeforeTheLastBegins) {
  const auto job = paired({{collective(Kind::to_root, 0, 3, 30, 31)},
                           {collective(Kind::to_root, 1, 3, 1, 31)},
                           {collective(Kind::to_root, 2, 3, 60, 61)}});
  EXPECT_THAT(waited(job), ElementsAre(0, 29, 0));
}

TEST(Waits, ACallWithSeveralReceivesWaitsForTheLastAndNeedsThemAll) {
  Parts all{ending(message(Kind::receive, 1, 10, 60), 5),
            ending(message(Kind::receive, 2, 10, 60), 6)};
  const Parts first{message(Kind::send, 0, 50, 51)};
  const Parts second{message(Kind::send, 0, 30, 31)};
  EXPECT_THAT(waited(paired({all, first, second})), ElementsAre(40, 0, 0));
  all[0].receives = 3;
  EXPECT_THAT(waited(paired({all, first, second})), ElementsAre(-1, 0, 0));
}

TEST(Waits, AProbeWaitsInPlaceOfItsReceive) {
  const auto job = paired({{message(Kind::send, 1, 50, 51)},
                           {message(Kind::probe, 0, 10, 52), message(Kind::receive, 0, 53, 54)}});
  EXPECT_EQ(job[1][0].waited, 40);
  EXPECT_EQ(job[1][1].waited, 0);
  EXPECT_EQ(job[0][0].late, 40);
}

TEST(Waits, InAnExchangeNobodyIsALateSender) {
  const auto job = paired({{message(Kind::send, 1, 10, 55), message(Kind::receive, 1, 10, 55)},
                           {message(Kind::send, 0, 50, 55), message(Kind::receive, 0, 50, 55)}});
  EXPECT_THAT(waited(job), ElementsAre(40, 0));
  EXPECT_FALSE(job[0][0].is_one_way);
}

TEST(Waits, EndsThatDifferAreNotPaired) {
  TimedPart other = message(Kind::receive, 0, 10, 55);
  other.part.tag = 32;
  EXPECT_THAT(waited(paired({{message(Kind::send, 1, 50, 51)}, {other}})), ElementsAre(-1, -1));
}

TEST(Waits, MessagesInBothDirectionsMendAClockThatHasDrifted) {
  // Each takes 2 on its way, and the ranks take turns to come 40 late.
  const Parts first{message(Kind::send, 1, 10, 52), message(Kind::receive, 1, 10, 52),
                    message(Kind::send, 1, 100, 101, 2), message(Kind::receive, 1, 100, 101, 2)};
  const Parts second{message(Kind::send, 0, 50, 51), message(Kind::receive, 0, 50, 51),
                     message(Kind::send, 0, 60, 102, 2), message(Kind::receive, 0, 60, 102, 2)};
  for (const double drift : {-1000, 0, 1000}) {
    const auto job = paired({first, second}, drift);
    EXPECT_NEAR(job[0][0].waited, 40, 2 * job[0][0].error) << drift;
    EXPECT_NEAR(job[1][1].waited, 40, 2 * job[1][1].error) << drift;
    EXPECT_EQ(job[0][0].error, drift != 0 ? 2 : 0);
  }
}

TEST(Waits, AllRanksOfACollectiveWaitForTheLastWhateverTheirClocks) {
  constexpr Rank size = 70;  // three levels of the tree
  std::vector<Parts> job;
  std::vector<double> waits;
  for (Rank rank = 0; rank < size; ++rank) {
    job.push_back({collective(Kind::among_all, rank, size, rank == 67 ? 200 : 1 + rank, 203)});
    waits.push_back(rank == 67 ? 0 : 199 - rank);
  }
  for (const std::optional<double> drift : {std::optional<double>{}, {1000}}) {
    const auto calls = paired(job, drift);
    EXPECT_EQ(waited(calls), waits);
    EXPECT_EQ(late(calls)[67], 199);
    EXPECT_EQ(std::ranges::count(late(calls), 0), size - 1);
  }
  job[66][0].part.number = 2;
  EXPECT_THAT(waited(paired(job)), testing::Each(-1));
}

TEST(Waits, InABroadcastRanksWaitOnlyForTheRoot) {
  const auto job = paired({{collective(Kind::from_root, 0, 3, 10, 35)},
                           {collective(Kind::from_root, 1, 3, 30, 31)},
                           {collective(Kind::from_root, 2, 3, 90, 91)}});
  EXPECT_THAT(waited(job), ElementsAre(20, 0, 0));
  EXPECT_EQ(late(job)[1], 20);
}

TEST(Waits, ACollectiveThatDoesNotBlockIsAwaitedWhereItEnds) {
  const auto rank = [](Rank own, Ticks begin, Ticks wait) {
    return Parts{beginning(collective(Kind::among_all, own, 2, begin, begin + 1)),
                 ending(collective(Kind::among_all, own, 2, wait, 60), begin)};
  };
  EXPECT_THAT(waited(paired({rank(0, 10, 30), rank(1, 50, 52)})), ElementsAre(20, 0));
}

// A million calls that each move data for 2, after the wait that `wait_of` gives.
Values estimated(const std::function<Ticks(std::uint32_t)>& wait_of, double& true_waiting) {
  constexpr std::uint32_t count = 1'000'000;
  CallSample sample;
  Ticks now = 1;
  for (std::uint32_t number = 1; number <= count; ++number) {
    const Ticks length = wait_of(number) + 2;
    sample.add(message(Kind::receive, 0, now, now + length, number));
    now += length;
  }
  EXPECT_LT(sample.parts.size(), CallSample::capacity);
  std::vector<Outcome> outcomes;
  outcomes.reserve(sample.parts.size());
  for (const TimedPart& own : sample.parts)
    outcomes.push_back({true, true, static_cast<double>(own.left - own.entered - 2)});
  const Calls calls = calls_in(sample.parts, outcomes, sample.threshold, {0, 0, 1});
  std::vector<const SampledCall*> all;
  all.reserve(calls.size());
  for (const SampledCall& call : calls) all.push_back(&call);
  const auto seconds = static_cast<double>(now - 1);
  true_waiting = seconds - 2.0 * count;
  return estimate_waiting({"MPI_Recv", count, seconds, 8.0 * count}, all);
}

TEST(Waits, TheEstimateFromASampleHoldsForPeriodicRandomAndRareWaits) {
  std::minstd_rand random{1};
  const std::vector<std::function<Ticks(std::uint32_t)>> programs{
      [](std::uint32_t number) { return number % 64 == 0 ? 100 : 0; },
      [](std::uint32_t number) { return number > 900'000 ? 10 : 0; },
      [&](std::uint32_t /*number*/) { return static_cast<Ticks>(random() % 10); },
      [](std::uint32_t number) { return number == 500'001 ? 50'000'000 : 1; }};
  for (const auto& wait_of : programs) {
    double waiting = 0;
    const Values found = estimated(wait_of, waiting);
    EXPECT_NEAR(found[metric::mpi_wait_time], waiting, 0.05 * waiting);
    EXPECT_NEAR(found[metric::mpi_wait_time], waiting, found[metric::mpi_wait_error]);
    EXPECT_DOUBLE_EQ(found[metric::mpi_wait_time] + found[metric::mpi_transfer_time],
                     waiting + 2e6);
  }
}

TEST(Waits, CallsWithoutASampleAreTransferOnlyIfTheyCannotWait) {
  EXPECT_EQ(estimate_waiting({"MPI_Irecv", 1, 5}, {}), (Values{{metric::mpi_transfer_time, 5}}));
  for (const char* function : {"MPI_Win_lock", "MPI_Init", "MPI_Iprobe", "MPI_Intercomm_merge"})
    EXPECT_TRUE(estimate_waiting({function, 1, 5}, {}).empty()) << function;
}

}  // namespace
}  // namespace flopwatch::impl::waits
