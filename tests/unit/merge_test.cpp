#include "profile/merge.hpp"

#include "profile/bytes.hpp"
#include "random_profile.hpp"

namespace flopwatch::impl {
namespace {

std::size_t bins_in(const Profile& profile) {
  std::size_t bins = profile.total.bins.size();
  for (const StageProfile& stage : profile.stages) {
    bins += stage.total.bins.size();
    for (const auto& [event, cell] : stage.events) bins += cell.bins.size();
  }
  return bins;
}

TEST(Merge, SamplesFarFromZeroKeepTheirDeviation) {
  Rig low;
  Rig high;
  for (const double value : {8e9, 8e9 + 2})
    low.main().sample(low.registry.gauges.add({"Bytes"}), value);
  for (const double value : {8e9 + 4, 8e9 + 6})
    high.main().sample(high.registry.gauges.add({"Bytes"}), value);
  EXPECT_THAT(merge(low.snapshot(0), high.snapshot(1)).gauges,
              ElementsAre(Gauge{"Bytes", {4, 32e9 + 12, 8e9, 8e9 + 6, 20}}));
}

TEST(Merge, MatchesEverythingByName) {
  const auto rank = [](Rank number, const std::vector<std::string>& names) {
    Rig rig;
    for (const std::string& name : names) {
      const Ticks size = name == "x" ? 1 : 100;
      rig.main().push_stage(rig.stage(name));
      rig.main().begin(rig.event(name));
      rig.main().add_to_counter(rig.registry.counters.add({name}), static_cast<double>(size));
      Rig::pass(size * (number + 1));
      rig.main().end(rig.event(name));
      rig.main().pop_stage();
    }
    return rig.snapshot(number);
  };
  const Profile job = merge(rank(0, {"x", "y"}), rank(1, {"z", "y", "x"}));

  EXPECT_THAT(job.events, ElementsAre(EventInfo{"x", ""}, EventInfo{"y", ""}, EventInfo{"z", ""}));
  const Cell& x = job.stages.at(1).events.at(0);
  const Cell& y = job.stages.at(2).events.at(1);
  const Cell& z = job.stages.at(3).events.at(2);
  EXPECT_EQ(x[metric::time], (Spread{1, 2, 3, 0, 1}));
  EXPECT_EQ(y[metric::time], (Spread{100, 200, 300, 0, 1}));
  EXPECT_EQ(z[metric::time], (Spread{200, 200, 200, 1, 1}));
  EXPECT_EQ(z.ranks, 1);
  EXPECT_EQ(x[metric_of(0)].sum, 2);
  EXPECT_EQ(x[metric_of(2)].sum, 0);
  EXPECT_EQ(z[metric_of(2)].sum, 100);
  EXPECT_EQ(x.bins.at(1).sums[metric_of(0)], 1);
}

TEST(Merge, ACounterMayShareItsNameWithAStandardMetric) {
  Rig first;
  first.main().add_flops(1);
  Rig second;
  second.main().add_to_counter(second.registry.counters.add({"flops"}), 10);
  const Profile job = merge(first.snapshot(0), second.snapshot(1));
  EXPECT_EQ(job.total[metric::flops].sum, 1);
  EXPECT_EQ(job.total[metric_of(0)], (Spread{0, 10, 10, 0, 1}));
}

TEST(Merge, ASecondOnEachRankIsASecondOnAnyNumberOfRanks) {
  Profile job;
  for (Rank rank = 0; rank < 4; ++rank) {
    Rig rig;
    rig.run(rig.event("A"), 1);
    job = merge(std::move(job), rig.snapshot(rank));
    const Spread time = job.stages[0].events.at(0)[metric::time];
    EXPECT_EQ(time.max, 1);
    EXPECT_EQ(time.sum / job.ranks(), 1);
  }
}

TEST(Merge, IsAssociativeWithAndWithoutBinning) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const std::size_t budget = seed % 2 == 0 ? default_rank_budget : 30 + seed;
    std::vector<Profile> parts;
    Profile in_order;
    for (Rank rank = 0; rank < 11; ++rank) {
      parts.push_back(random_profile(rank, seed));
      in_order = merge(std::move(in_order), parts.back(), budget);
    }
    for (std::mt19937 random{seed}; parts.size() > 1;) {
      const auto left = parts.begin() + static_cast<long>(random() % (parts.size() - 1));
      *left = merge(*left, left[1], budget);
      parts.erase(left + 1);
    }
    ASSERT_EQ(parts.front(), in_order) << "seed " << seed;
  }
}

TEST(Merge, BinsRanksPastTheBudgetAndStillNamesTheSlowest) {
  Profile job;
  for (Rank rank = 0; rank < 100; ++rank) {
    Rig rig;
    rig.run(rig.event("A"), rank == 77 ? 9 : 1);
    job = merge(std::move(job), rig.snapshot(rank), 30);
    ASSERT_LE(bins_in(job), 30);
  }
  const Cell& cell = job.stages[0].events.at(0);
  EXPECT_EQ(job.bin_width, 16);
  EXPECT_EQ(cell[metric::time], (Spread{1, 9, 108, 0, 77}));
  EXPECT_EQ(cell.bins.at(4).sums[metric::time], 15 + 9);
  EXPECT_EQ(cell.bins.back().ranks, 4);
}

TEST(Bytes, CarryAProfileExactly) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Profile profile = merge(random_profile(0, seed), random_profile(1, seed));
    ASSERT_EQ(profile_from_bytes(to_bytes(profile)), profile);
  }
}

TEST(Bytes, ThatAreCutShortAreRefused) {
  const std::string bytes = to_bytes(random_profile(0, 3));
  for (std::size_t size = 0; size < bytes.size(); size += 13) {
    EXPECT_THROW(profile_from_bytes(bytes.substr(0, size)), std::runtime_error);
  }
}

}  // namespace
}  // namespace flopwatch::impl
