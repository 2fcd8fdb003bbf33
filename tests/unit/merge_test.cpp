#include "profile/merge.hpp"

#include "analysis/selection.hpp"
#include "made_up_cells.hpp"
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

TEST(Values, HoldOnlyWhatIsNotZeroInOrder) {
  Values values{{9000, 3}, {metric::sends, 2}, {metric::time, 1}, {metric::open, 5}};
  values.add(metric::open, -5);
  std::vector<std::pair<MetricId, double>> visited;
  values.for_each([&](MetricId id, double value) { visited.emplace_back(id, value); });
  EXPECT_THAT(visited, ElementsAre(testing::Pair(metric::time, 1), testing::Pair(metric::sends, 2),
                                   testing::Pair(9000, 3)));
  EXPECT_EQ(values[8999], 0);

  values.add_thread({{metric::time, 4}, {metric::mpi_time, 2}, {9000, 1}});
  EXPECT_EQ(values,
            (Values{{metric::time, 4}, {metric::mpi_time, 2}, {metric::sends, 2}, {9000, 4}}));
  EXPECT_FALSE(values.empty());
  EXPECT_TRUE(Values{}.empty());
}

TEST(Values, TicksBecomeWholeNanosecondsAndSoDoTheirSums) {
  const auto cell = [](Rank rank, double ticks) {
    Values values{{metric::time, ticks}, {metric::sync_time, 1}, {metric::gpu_time, 0.25}};
    ticks_to_seconds(values, 1e-6 / 3);
    return Cell::of_rank(rank, values);
  };
  Cell both = cell(0, 1);
  both.join(cell(1, 10));
  EXPECT_EQ(both[metric::time], (Spread{333e-9, 3333e-9, 3666e-9, 0, 1}));
  EXPECT_EQ(both[metric::sync_time].sum, 666e-9);
  EXPECT_EQ(both[metric::gpu_time].sum, 0.5);
}

TEST(Merge, AMetricThatSomeRanksLackIsUnknownOnlyInTheirCells) {
  for (const Rank lacking : {0, 1}) {
    const auto rank = [=](Rank number) {
      Profile own = with_one_row(number, {{metric::gpu_time, number == lacking ? 0.0 : 7.0}});
      own.metrics[metric::gpu_time].known = number != lacking;
      own.metrics[metric::peak_rise].known = false;
      if (number == lacking) return own;
      own.events.push_back({"Own", ""});
      own.stages[0].events[1] = Cell::of_rank(number, {{metric::gpu_time, 3}});
      return own;
    };
    const Profile job = merge(rank(0), rank(1));
    const Rank knowing = 1 - lacking;
    EXPECT_TRUE(job.knows(metric::gpu_time));
    EXPECT_FALSE(job.knows(metric::peak_rise));
    const Cell& shared = job.stages[0].events.at(0);
    EXPECT_EQ(shared[metric::gpu_time], unknown_spread);
    EXPECT_FALSE(is_known(shared.bins.at(position(lacking)).sums[metric::gpu_time]));
    EXPECT_EQ(shared.bins.at(position(knowing)).sums[metric::gpu_time], 7);
    EXPECT_EQ(job.stages[0].events.at(1)[metric::gpu_time], (Spread{3, 3, 3, knowing, knowing}));
  }
}

TEST(Budget, InBytesTakesTheTreesRanksFirstAndChargesForRarerMetrics) {
  const auto job_within = [](std::size_t bins, const Values& values) {
    Profile job;
    for (Rank rank = 0; rank < 8; ++rank) {
      Profile own = with_one_row(rank, values);
      add_tree(own, 2);
      job = merge(std::move(job), std::move(own), Budget{bins * sizeof(Bin)});
    }
    EXPECT_EQ(job.tree[1].cell[metric::time], (Spread{1, 8, 36, 0, 7}));
    return std::pair{job.bin_width, job.tree[1].cell.bins.size()};
  };
  // Each rank has the total, a stage, an event and two nodes.
  EXPECT_THAT(job_within(40, {}), testing::Pair(1, 8));
  EXPECT_THAT(job_within(39, {}), testing::Pair(1, 1));
  EXPECT_THAT(job_within(24, {}), testing::Pair(1, 1));
  EXPECT_THAT(job_within(23, {}), testing::Pair(2, 1));
  EXPECT_THAT(job_within(24, {{metric::sends, 1}}), testing::Pair(2, 1));
}

TEST(Budget, SumsALargeTreeUnlessItIsGivenInCells) {
  EXPECT_FALSE(job_with_tree(2, 2048).tree_is_summed);
  EXPECT_FALSE(job_with_tree(2, 2049, Budget::of_cells(10'000)).tree_is_summed);
  const Profile job = job_with_tree(3, 2049);
  EXPECT_TRUE(job.tree_is_summed);
  EXPECT_EQ(job.bin_width, 1);
  ASSERT_EQ(job.tree.size(), 2049);
  EXPECT_EQ(job.tree.back().cell[metric::time], (Spread{1, 3, 6, 0, 2}));
  EXPECT_THAT(job.tree.back().cell.bins,
              ElementsAre(Bin{0, 3, {{metric::count, 3}, {metric::time, 6}}}));

  const Profile one = only_rank(job, 1);
  EXPECT_THAT(one.tree, IsEmpty());
  EXPECT_EQ(one.total[metric::time].sum, 10'000);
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
  for (unsigned seed = 0; seed < 60; ++seed) {
    const std::array budgets{Budget{}, Budget::of_cells(30 + seed), Budget{3000 + 200 * seed}};
    const Budget& budget = budgets[seed % budgets.size()];
    std::vector<Profile> parts;
    Profile in_order;
    for (Rank rank = 0; rank < 11; ++rank) {
      Profile& own = parts.emplace_back(random_profile(rank, seed));
      own.run.counts_mpi = seed % 4 == 0;
      if (seed % 5 != 0 && rank != 4) add_tree(own, 2 + position(rank) % 3);
      if (seed % 7 == 0 && rank % 4 < 2) own.metrics[metric::gpu_time].known = false;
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
    job = merge(std::move(job), rig.snapshot(rank), Budget::of_cells(30));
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
