#include "handlers/tree.hpp"

#include <algorithm>
#include <random>

#include "profile/bytes.hpp"
#include "profile/merge.hpp"
#include "reports/branches.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

struct TreeOfCalls : WithRig {
  TreeOfCalls() { logger.start(tree); }

  // The flame graph, with seconds for microseconds.
  static std::string stacks(const Profile& profile) {
    std::string text = flame_graph_report(profile);
    for (std::size_t at = 0; (at = text.find("000000\n")) != std::string::npos;) text.erase(at, 6);
    return text;
  }
  std::string stacks() { return stacks(snapshot()); }

  std::shared_ptr<Tree> tree = std::make_shared<Tree>(logger);
};

TEST_F(TreeOfCalls, EachLevelOfARecursionIsANode) {
  main().begin(a);
  run(a, 4);
  run(b, 2);
  pass(1);
  main().end(a);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;A 1\nMain Stage;A;A 4\nMain Stage;A;B 2\n");
}

TEST_F(TreeOfCalls, WhatOverlapsGoesOnBelowTheParent) {
  main().begin(a);
  pass(1);
  main().begin(b);
  main().push_stage(s);
  pass(8);
  main().end(a);
  pass(4);
  main().end(b);
  main().end(b);
  pass(2);
  main().pop_stage();
  pass(16);
  EXPECT_EQ(stacks(),
            "Main Stage 16\nMain Stage;A 1\nMain Stage;A;B 0\nMain Stage;A;B;S 8\n"
            "Main Stage;B 0\nMain Stage;B;S 4\nMain Stage;S 2\n");
  double calls = 0;
  for (const TreeNode& node : snapshot().tree) calls += node.cell[metric::count].sum;
  EXPECT_EQ(calls, 4);
}

TEST_F(TreeOfCalls, AViewChangesNothingAndShowsTheRunningPart) {
  main().begin(a);
  pass(1);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;A 1\n");
  pass(2);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;A 3\n");
  EXPECT_EQ(snapshot().tree.at(1).cell[metric::count].sum, 1);
}

TEST_F(TreeOfCalls, NodesAreKeptApartWhateverTheirNames) {
  run(event("A;B"), 8);
  run(event("S"), 4);
  main().push_stage(s);
  pass(2);
  main().pop_stage();
  run(event("self"), 1);
  EXPECT_EQ(stacks(),
            "Main Stage 0\nMain Stage;A\\x3bB 8\nMain Stage;S 4\nMain Stage;S (stage) 2\n"
            "Main Stage;self (event) 1\n");
}

TEST_F(TreeOfCalls, PausesAndMutesLeaveNoHoles) {
  logger.sites().mute(a, main_stage, true);
  logger.pause(true);
  run(a, 1);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;A 1\n");
}

TEST_F(TreeOfCalls, OtherThreadsHaveARootOfTheirOwn) {
  Recorder& one = logger.admit_thread();
  Recorder& two = logger.admit_thread();
  main().begin(a);
  one.updated().begin(b);
  run(two, b, 2, 10);
  one.updated().end(b);
  main().end(a);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;A 2\nOther threads 0\nOther threads;B 4\n");
  EXPECT_EQ(snapshot().tree.at(1).cell[metric::flops].sum, 10);
}

TEST_F(TreeOfCalls, DeeperCallsFoldIntoTheLastNode) {
  for (int i = 0; i < 1500; ++i) main().begin(a);
  main().push_stage(s);
  run(b, 1);
  main().pop_stage();
  for (int i = 0; i < 1500; ++i) main().end(a);
  run(b, 2);
  const Profile profile = snapshot();
  ASSERT_EQ(profile.tree.size(), 2 + CallTree::max_depth);
  EXPECT_EQ(profile.tree[CallTree::max_depth].cell[metric::time].sum, 1);
  EXPECT_EQ(profile.tree.back().parent, 0);
  EXPECT_THAT(tree_report(profile), HasSubstr("[1024] A"));
}

TEST_F(TreeOfCalls, NothingIsCreditedWhileItIsStopped) {
  main().push_stage(s);
  run(a, 1, 1);
  logger.stop(tree);
  run(a, 100, 100);
  logger.start(tree);
  run(a, 2, 2);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;S 0\nMain Stage;S;A 3\n");
  EXPECT_EQ(snapshot().tree.at(0).cell[metric::flops].sum, 3);
  EXPECT_EQ(snapshot().tree.at(1).cell[metric::count].sum, 2);
}

TEST_F(TreeOfCalls, AStopEndsItsOpenCallsForGood) {
  main().begin(a);
  pass(1);
  logger.stop(tree);
  main();
  logger.start(tree);
  run(b, 4);
  main().end(a);
  EXPECT_EQ(stacks(), "Main Stage 0\nMain Stage;B 4\nMain Stage;A 1\n");
  EXPECT_THAT(of(a), ElementsAre(1, 5, 0));
}

TEST_F(TreeOfCalls, AddsUpToTheRunAfterAnyCalls) {
  std::mt19937 random{1};
  for (int step = 0; step < 3000; ++step) {
    const auto id = static_cast<std::int32_t>(random() % 2);
    const auto choice = random() % 10;
    if (choice < 2) main().begin(id);
    if (choice >= 2 && choice < 5) main().end(id);
    if (choice == 5) main().push_stage(id + 1);
    if (choice == 6 || choice == 7) main().pop_stage();
    if (choice == 8) main().add(metric::sends, 1);
    main().add_flops(1);
    pass(id);
  }
  const Profile profile = snapshot();
  for (const MetricId id : {metric::time, metric::flops, metric::sends}) {
    EXPECT_EQ(profile.tree[0].cell[id].sum, profile.total[id].sum);
    std::vector<double> self;
    for (const TreeNode& node : profile.tree) {
      self.push_back(node.cell[id].sum);
      if (node.parent != no_parent) self[node.parent] -= node.cell[id].sum;
    }
    EXPECT_GE(*std::min_element(self.begin(), self.end()), 0);
  }
}

// Rank 0: A 90 s. Rank 1: B 2 s, then A 60 s with B 20 s inside. Both run for 100 s.
Profile two_ranks_with_trees() {
  Profile job;
  for (const Rank rank : {0, 1}) {
    Rig rig;
    rig.logger.start(std::make_shared<Tree>(rig.logger));
    if (rank == 1) rig.run(rig.event("B"), 2);
    rig.main().begin(rig.event("A"));
    if (rank == 1) rig.run(rig.event("B"), 20, 40e6);
    Rig::pass(rank == 0 ? 90 : 40);
    rig.main().end(rig.event("A"));
    Rig::pass(rank == 0 ? 10 : 38);
    job = merge(job, profile_from_bytes(to_bytes(rig.snapshot(rank))));
  }
  job.run.threshold = 5;
  return job;
}

TEST(TreeReports, TheFlameGraphIsTheMeanOverRanksAndAddsUpToTheRun) {
  EXPECT_EQ(flame_graph_report(two_ranks_with_trees()),
            "Main Stage 25000000\nMain Stage;A 65000000\nMain Stage;A;B 10000000\n");
}

TEST(TreeReports, XmlHasSelfAndOtherWithTheirSpreads) {
  std::string xml = xml_report(two_ranks_with_trees());
  std::erase_if(xml, [](char letter) { return letter == ' ' || letter == '\n'; });
  const auto spread = [](const std::string& name, const char* mean, const char* min,
                         const char* max) {
    return HasSubstr("<name>" + name + "</name><time><avgvalue>" + mean + "</avgvalue><minvalue>" +
                     min + "</minvalue><maxvalue>" + max + "</maxvalue>");
  };
  EXPECT_THAT(xml, spread("A", "75.", "60.", "90."));
  EXPECT_THAT(xml, spread("self", "65.", "40.", "90."));
  EXPECT_THAT(xml, spread("self", "24.", "10.", "38."));
  EXPECT_THAT(xml, spread("other", "1.", "0.", "2."));
  EXPECT_THAT(xml, HasSubstr("<mflops><avgvalue>1.</avgvalue><minvalue>0.</minvalue><maxvalue>2."));
}

TEST(TreeReports, TheTerminalsShowsImbalance) {
  const std::string text = tree_report(two_ranks_with_trees());
  EXPECT_THAT(text, testing::ContainsRegex(
                        "\n    A +75.000000 +75.0% +65.000000 +1 +0 +2 of 2 +1.20 +0\n"));
  EXPECT_THAT(text, HasSubstr("other (1 below the threshold)"));
}

}  // namespace
}  // namespace flopwatch::impl
