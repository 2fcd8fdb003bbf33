// Comparing runs: old with new, and few ranks with many.
#include "handlers/tree.hpp"
#include "made_up_runs.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

using Spent = std::vector<std::pair<std::string, MadeUpRank::Calls>>;

Profile run_of(const Spent& events, std::int32_t ranks = 1) {
  return made_up_run(ranks, [&](MadeUpRank& own, Rank) {
    for (const auto& [name, calls] : events) own.spend(name, calls);
  });
}

TEST(Comparison, SaysWhatChangedMostAndWhy) {
  const std::vector runs{run_of({{"Oftener", {.seconds = 10, .count = 2}},
                                 {"Slower", {10}},
                                 {"Same", {5}},
                                 {"Gone", {3}}}),
                         run_of({{"Oftener", {.seconds = 20, .count = 4}},
                                 {"Slower", {40}},
                                 {"Same", {5}},
                                 {"A|new", {1}}})};
  EXPECT_THAT(
      comparison_report(compare(runs, 1), runs, {.format = StudyFormat::markdown, .style = {}}),
      HasSubstr(
          "| Main Stage | (whole stage) | 28 s | 66 s | +38 s | +135.7% |  |  |  |\n"
          "| Main Stage | Slower | 10 s | 40 s | +30 s | +300.0% | 0% | +300.0% | time per call |\n"
          "| Main Stage | Oftener | 10 s | 20 s | +10 s | +100.0% | +100.0% | 0% | calls |\n"
          "| Main Stage | Gone | 3 s |  | -3 s |  |  |  | vanished |\n"
          "| Main Stage | A\\|new |  | 1 s | +1 s |  |  |  | new |\n\n"));
}

TEST(Comparison, ExplainsAChangeByOwnTime) {
  const auto with_copy = [](Ticks copy) {
    return made_up_run(1, [=](MadeUpRank& own, Rank) {
      own.logger.start(std::make_shared<Tree>(own.logger));
      own.main().begin(own.event("Outer"));
      own.spend("Inner", {50});
      Rig::pass(copy);
      own.main().end(own.event("Outer"));
    });
  };
  EXPECT_THAT(explanation_of(compare(std::vector{with_copy(0), with_copy(20)}, 1)).back(),
              HasSubstr("by own time, 'Outer' in stage 'Main Stage' (+20 s)"));
}

TEST(Comparison, ListsWhatDiffersBetweenTheRuns) {
  std::vector runs{run_of({{"A", {1}}}), run_of({{"A", {1}}}, 2)};
  runs[0].run.options = {{"-log_view", "a", ""}, {"-pc_type", "ilu", ""}};
  runs[1].run.options = {{"-log_view", "b", ""}, {"-pc_type", "gamg", ""}};
  runs[1].run.debug_build = true;
  runs[1].metadata = {{"commit", "4f2a"}};
  runs[0].provenance = {"now", {"-n", "4", "-log_view", ":a"}, "1", "", {"/a/libblas.so.3"}, {}};
  runs[1].provenance = {"later", {"-n", "8"},         "2",
                        "",      {"/b/libblas.so.3"}, {{"PETSC_OPTIONS", "-x"}}};
  for (Profile& run : runs) {
    run.placements = {{0, "", "", run.ranks()}};
    run.hosts.emplace_back().name = formatted("node{}", run.ranks());
    run.hosts[0].processor = run.ranks() == 1 ? "Rome" : "Milan";
  }
  const Comparison comparison = compare(runs, 1);
  EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("from 1 to 2 ranks"), HasSubstr("debug")));
  using Cells = Table::Row;
  EXPECT_THAT(
      further_tables(comparison).back().rows,
      ElementsAre(Cells{"Setting", "Old", "New"}, Cells{"Arguments", "-n 4", "-n 8"},
                  Cells{"commit", "(none)", "4f2a"}, Cells{"Ranks", "1", "2"},
                  Cells{"Threads", "1", "2"}, Cells{"CPU", "Rome", "Milan"},
                  Cells{"Hosts", "node1", "node2"},
                  Cells{"libblas", "/a/libblas.so.3", "/b/libblas.so.3"},
                  Cells{"PETSC_OPTIONS", "(none)", "-x"}, Cells{"-pc_type", "ilu", "gamg"}));
}

TEST(Comparison, ARunThatWaitedForACoreWasDisturbed) {
  Profile run = run_of({{"A", {100}}});
  run.metrics[metric::no_core_time].known = true;
  run.total.add({{metric::no_core_time, 4}});
  EXPECT_EQ(disturbance_of(run), std::nullopt);
  run.total.add({{metric::no_core_time, 21}});
  EXPECT_EQ(disturbance_of(run), 0.25);
}

TEST(Markdown, NamesNeverBecomeLinks) {
  EXPECT_EQ(markdown_text("'@ana' and a/b#12, !3 or https://x.org_ :tada: at 10:00:00"),
            "'`@ana`' and `a/b#12`, `!3` or `https://x.org_` `:tada:` at 10:00:00");
  EXPECT_EQ(markdown_text("`@a|#1` +5% Kokkos::View"), "\\``@a`\\|`#1`\\` +5% Kokkos::View");
}

Profile run_on(std::int32_t ranks, std::int32_t threads, Ticks seconds, double flops = 0) {
  Profile run = run_of({{"Work", {.seconds = seconds, .flops = flops / ranks}}}, ranks);
  run.placements = {{0, "", "", threads}};
  return run;
}

TEST(Scaling, GoesOverThreads) {
  const Scaling scaling = scaling_of({run_on(2, 4, 50), run_on(2, 1, 160)}, {});
  EXPECT_THAT(scaling.verdict,
              ElementsAre("The run scales to 4 threads, with an efficiency of 80%."));
}

TEST(Scaling, KeepsUnlikeRunsApart) {
  const std::vector runs{run_on(1, 1, 100), run_on(2, 1, 50), run_on(1, 2, 80), run_on(2, 2, 40)};
  const Scaling scaling = scaling_of(runs, {});
  EXPECT_THAT(scaling.curves.front().seconds, ElementsAre(100, 80, 50, 40));
  EXPECT_THAT(scaling.curves.front().efficiency, ElementsAre(1, 0.625, 1, 0.625));
  EXPECT_EQ(scaling.points[1].words, "2 cores (1x2)");
  EXPECT_THAT([&] { scaling_of(runs, {.axis = ScalingAxis::ranks}); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("differ in their threads")));
  EXPECT_THROW(scaling_of({runs[1], runs[2]}, {.axis = ScalingAxis::threads}),
               std::invalid_argument);
}

TEST(Scaling, RefusesOtherProgramsAndOtherProblemsUnlessTold) {
  std::vector runs{run_on(1, 1, 100, 8), run_on(2, 1, 50, 8), run_on(2, 1, 400, 64)};
  runs[1].provenance = {"now", {"-n", "2"}, "", "", {}, {}};
  runs[2].provenance = {"now", {"-n", "4"}, "", "", {}, {}};
  EXPECT_THAT([&] { scaling_of(runs, {}); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("-n 2 and -n 4")));
  runs.pop_back();
  runs[1].run.program = "pw.x";
  EXPECT_THAT([&] { scaling_of(runs, {}); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("'app' and 'pw.x'")));
  EXPECT_THAT(scaling_of(runs, {.allows_unlike_runs = true}).warnings,
              ElementsAre(HasSubstr("different programs")));
}

TEST(Scaling, DoesNotBlameCommunicationForBeingAbsentOnOneRank) {
  const Scaling scaling = scaling_of({run_of({{"Work", {1000}}, {"MPI_Allreduce", {1}}}),
                                      run_of({{"Work", {500}}, {"MPI_Allreduce", {40}}}, 2)},
                                     {});
  EXPECT_THAT(scaling.verdict,
              ElementsAre("The run scales to 2 ranks, with an efficiency of 93%."));
  EXPECT_EQ(scaling.curves.back().stops_at, std::nullopt);
}

TEST(Scaling, NamesWhereAndWhyStrongScalingStops) {
  const auto on = [](std::int32_t ranks, Ticks dot, int iterations) {
    return run_of({{"Work", {960 / ranks}}, {"Dot", {.seconds = dot, .count = iterations}}}, ranks);
  };
  const Scaling scaling =
      scaling_of({on(8, 130, 30), on(1, 40, 10), on(2, 20, 10), on(2, 20, 10), on(2, 900, 10)}, {});
  EXPECT_EQ(scaling.points.size(), 3U);
  EXPECT_THAT(scaling.curves.front().speedup, ElementsAre(1, 2, 4));
  EXPECT_THAT(scaling.curves.front().efficiency, ElementsAre(1, 1, 0.5));
  EXPECT_THAT(scaling.verdict, ElementsAre(HasSubstr("Scaling stops after 2 ranks"),
                                           HasSubstr("'Dot' goes from 40 s to 130 s"),
                                           HasSubstr("rise from 10 to 30"), HasSubstr("fastest")));
}

TEST(Scaling, WeakScalingWantsAConstantTime) {
  const std::vector runs{run_of({{"Work", {.seconds = 90, .flops = 1}}}),
                         run_of({{"Work", {.seconds = 100, .flops = 1}}}, 4)};
  EXPECT_THAT(scaling_of(runs, {ScalingKind::weak}).verdict,
              ElementsAre("The run scales to 4 ranks, with an efficiency of 90%."));
  EXPECT_THAT(scaling_of(runs, {}).warnings, ElementsAre(HasSubstr("for --weak")));
  EXPECT_THROW(scaling_of({runs[0], runs[0]}, {ScalingKind::weak}), std::invalid_argument);
}

}  // namespace
}  // namespace flopwatch::impl
