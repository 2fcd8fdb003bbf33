#include "adapters/mpi/roll_call.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <random>
#include <thread>
#include <vector>

#include "fake_job.hpp"

namespace flopwatch::impl::mpi {
namespace {

class FakeNeighbours final : public Neighbours {
 public:
  FakeNeighbours(Job& job, const std::vector<bool>& present) : job_{job}, present_{present} {}

  bool is_present(Rank rank) override { return ++questions, has(rank); }
  void tell(Rank rank, bool are_all_present) override {
    EXPECT_TRUE(has(rank)) << "the program on that rank could receive it";
    job_.send(rank, are_all_present ? "y" : "n");
  }
  bool hear(Rank rank) override { return job_.receive(rank, nullptr) == "y"; }
  void give_up_on(Rank /*rank*/) override {}

  unsigned questions = 0;

 private:
  bool has(Rank rank) const { return present_[static_cast<std::size_t>(rank)]; }

  Job& job_;
  const std::vector<bool>& present_;
};

void check_roll_call(const std::vector<bool>& present) {
  const auto size = static_cast<Rank>(present.size());
  const bool all = std::count(present.begin(), present.end(), true) == size;
  Post post;
  {
    std::deque<std::jthread> ranks;
    for (Rank rank = 0; rank < size; ++rank) {
      if (!present[static_cast<std::size_t>(rank)]) continue;
      ranks.emplace_back([&, rank] {
        FakeJob job{post, rank, size};
        FakeNeighbours neighbours{job, present};
        EXPECT_EQ(call_roll(neighbours, rank, size).kind,
                  all ? Attendance::all : Attendance::only_some);
        EXPECT_LE(neighbours.questions, std::bit_width(present.size()));
      });
    }
  }
  for (const auto& [route, unread] : post.boxes) EXPECT_TRUE(unread.empty());
}

TEST(RollCall, AnySetOfAFewRanksGetsTheTruth) {
  for (unsigned size = 1; size <= 6; ++size) {
    for (unsigned set = 1; set < 1U << size; ++set) {
      std::vector<bool> present(size);
      for (unsigned rank = 0; rank < size; ++rank) present[rank] = (set >> rank & 1) != 0;
      check_roll_call(present);
    }
  }
}

TEST(RollCall, OneAbsentRankAmongManyIsNoticedByAll) {
  std::mt19937 random{1};
  for (int round = 0; round < 5; ++round) {
    std::vector<bool> present(100, true);
    present[random() % present.size()] = round == 0;
    check_roll_call(present);
  }
}

}  // namespace
}  // namespace flopwatch::impl::mpi
