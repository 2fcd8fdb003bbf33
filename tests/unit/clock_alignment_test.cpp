#include "features/timeline/clock_alignment.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <bit>
#include <thread>

#include "fake_job.hpp"

namespace flopwatch::impl {
namespace {

// True time moves by one with each reading, on whichever rank.
std::atomic<Ticks> true_time{0};
thread_local Ticks own_skew = 0;

// Ranks are dealt to the hosts in turn, and each host's clock is a billion ahead of the last one's.
std::vector<timeline::Alignment> aligned(Rank ranks, Rank hosts, Rank in_a_container = -1) {
  std::vector<timeline::Alignment> alignments(static_cast<std::size_t>(ranks));
  Post post;
  std::deque<std::jthread> threads;
  for (Rank rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      own_skew = rank % hosts * Ticks{1'000'000'000} + (rank == in_a_container ? 7'000'000 : 0);
      const Clock clock{{[] { return ++true_time + own_skew; }, "fake", 1}};
      FakeJob job{post, rank, ranks};
      alignments[static_cast<std::size_t>(rank)] =
          align_clocks(job, clock, static_cast<std::uint64_t>(rank % hosts)).value();
    });
  }
  threads.clear();
  return alignments;
}

struct Offset {
  explicit Offset(const timeline::Alignment& alignment) {
    for (const timeline::Link& link : alignment.links) {
      ticks += link.own_ticks - link.other_ticks;
      error += link.error;
      steps += link.error > 0 ? 1 : 0;
    }
  }

  Ticks ticks = 0;
  double error = 0;
  int steps = 0;
};

TEST(ClockAlignment, FindsEachHostsOffsetWithinItsErrorInLogarithmicSteps) {
  constexpr Rank hosts = 11;
  const auto alignments = aligned(25, hosts);
  for (std::size_t rank = 0; rank < alignments.size(); ++rank) {
    const Offset offset{alignments[rank]};
    const std::size_t host = rank % hosts;
    EXPECT_NEAR(static_cast<double>(offset.ticks), 1e9 * static_cast<double>(host), offset.error);
    EXPECT_EQ(offset.steps, std::popcount(host));
    EXPECT_EQ(offset.ticks, Offset{alignments[host]}.ticks);
  }
}

TEST(ClockAlignment, NoticesAClockOfItsOwnOnASharedHost) {
  const auto alignments = aligned(3, 1, 2);
  EXPECT_EQ(Offset{alignments[1]}.error, 0);
  const Offset apart{alignments[2]};
  EXPECT_NEAR(static_cast<double>(apart.ticks), 7e6, apart.error);
}

}  // namespace
}  // namespace flopwatch::impl
