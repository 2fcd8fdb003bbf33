#include "analysis/findings.hpp"

#include "made_up_runs.hpp"
#include "reports/findings.hpp"

namespace flopwatch::impl {
namespace {

auto is_finding(const std::string& what, double seconds) {
  return testing::AllOf(testing::Field(&Finding::what, HasSubstr(what)),
                        testing::Field(&Finding::seconds, testing::DoubleNear(seconds, 1e-9)));
}

// Each rank works, and then waits in a reduction for the slowest.
Profile in_step(const std::vector<std::pair<Ticks, double>>& seconds_and_flops, Ticks latency = 0) {
  const Ticks slowest = std::max_element(seconds_and_flops.begin(), seconds_and_flops.end())->first;
  return made_up_run(
      static_cast<std::int32_t>(seconds_and_flops.size()), [&](MadeUpRank& own, Rank rank) {
        const auto [seconds, flops] = seconds_and_flops[static_cast<std::size_t>(rank)];
        const Ticks wait = slowest - seconds + latency;
        own.spend("Work", {.seconds = seconds, .flops = flops});
        own.spend("VecNorm", {.seconds = wait, .in_mpi = wait}, {{metric::reductions, 1}});
      });
}

TEST(Findings, AHealthyRunHasNone) {
  const Profile profile = in_step({{100, 1e9}, {103, 1e9}, {98, 1e9}, {101, 1e9}}, 5);
  EXPECT_THAT(findings_of(profile), IsEmpty());
  EXPECT_THAT(findings_report(profile), HasSubstr("nothing stands out"));
}

TEST(Findings, UnevenWorkIsNamedOnceAndNotAlsoAsWaiting) {
  EXPECT_THAT(findings_of(in_step({{50, 1e9}, {100, 2e9}})),
              ElementsAre(is_finding(
                  "'Work' is split unevenly: rank 1 does 2.0 times the flops of rank 0", 25)));
}

TEST(Findings, OneSlowRankWithEqualWorkStraggles) {
  EXPECT_THAT(findings_of(in_step({{100, 1e9}, {100, 1e9}, {140, 1e9}, {100, 1e9}})),
              ElementsAre(is_finding("Rank 2 straggles in 'Work'", 30)));
}

TEST(Findings, RanksThatShareBinsKeepTheirSlowest) {
  const auto program = [](MadeUpRank& own, Rank rank) {
    own.spend("Work", {.seconds = 180, .flops = 1e9, .in_mpi = rank == 5 ? 0 : 80});
  };
  for (const Budget budget : {Budget{}, Budget::of_cells(200), Budget::of_cells(1)}) {
    EXPECT_THAT(
        findings_of(made_up_run(16, program, budget)),
        ElementsAre(testing::AllOf(is_finding("in 'Work'", 75),
                                   testing::Field(&Finding::evidence, HasSubstr("on rank 5, ")))));
  }
}

TEST(Findings, WaitingPointsAtWorkThatHasNoEvent) {
  Profile profile = made_up_run(2, [](MadeUpRank& own, Rank rank) {
    own.spend("Work", {.seconds = 80});
    Rig::pass(Ticks{18} * rank);
    own.spend("VecNorm", {.seconds = 20 - 18 * rank});
  });
  profile.run.counts_mpi = false;
  EXPECT_THAT(findings_of(profile),
              ElementsAre(is_finding("Ranks wait for each other in 'VecNorm'", 9)));
}

TEST(Findings, CommunicationIsMeasuredOrElseToldByPetscsNames) {
  Profile profile = in_step({{60, 1e9}, {60, 1e9}}, 40);
  EXPECT_THAT(findings_of(profile),
              ElementsAre(is_finding("Communication takes 40% of stage 'Main Stage'", 40)));
  profile.run.counts_mpi = false;
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("Communication takes 40%", 40)));
}

TEST(Findings, StartingMpiIsNotCommunication) {
  const auto findings_with_exchange = [](Ticks seconds) {
    return findings_of(made_up_run(2, [=](MadeUpRank& own, Rank) {
      own.spend("MPI_Init", {.seconds = 50, .in_mpi = 50});
      own.spend("Exchange", {.seconds = seconds, .in_mpi = seconds});
      own.spend("Work", {.seconds = 50 - seconds});
    }));
  };
  EXPECT_THAT(findings_with_exchange(1), IsEmpty());
  EXPECT_THAT(findings_with_exchange(40), ElementsAre(is_finding("Communication takes 40%", 40)));
}

TEST(Findings, TinyMessages) {
  const auto exchange = [](double bytes_each) {
    return made_up_run(2, [=](MadeUpRank& own, Rank) {
      own.spend("Work", {.seconds = 80});
      own.spend("Exchange", {.seconds = 20, .in_mpi = 20},
                {{metric::sends, 1e6},
                 {metric::receives, 1e6},
                 {metric::sent_bytes, 1e6 * bytes_each},
                 {metric::received_bytes, 1e6 * bytes_each}});
    });
  };
  EXPECT_THAT(findings_of(exchange(8)),
              ElementsAre(is_finding("tiny messages are sent in 'Exchange'", 20)));
  EXPECT_THAT(findings_of(exchange(8000)), IsEmpty());
}

TEST(Findings, ADebugBuildComesFirstAndTheRestByStake) {
  Profile profile = made_up_run(1, [](MadeUpRank& own, Rank) {
    Rig::pass(70);
    own.spend("Tiny", {.seconds = 10, .count = 1000});
    own.spend("Step", {.seconds = 20, .count = 100},
              {{metric::copies_to_gpu, 100}, {metric::bytes_to_gpu, 1e12}});
  });
  profile.run.debug_build = true;
  profile.run.seconds_per_pair = 0.005;
  EXPECT_THAT(findings_of(profile),
              ElementsAre(is_finding("debug build", 50),
                          is_finding("70% of the run is outside any event", 70),
                          is_finding("between the CPU and the GPU in every call of 'Step'", 20),
                          is_finding("'Tiny' are too short to time", 5)));
}

TEST(Findings, WhereASolversTimeGoes) {
  const auto solve = [](const char* part, double flops, Ticks before) {
    return findings_of(made_up_run(1, [=](MadeUpRank& own, Rank) {
      own.spend("ReadMesh", {.seconds = before});
      own.main().begin(own.event("KSPSolve"));
      own.spend(part, {.seconds = 70, .flops = flops});
      own.spend("MatMult", {.seconds = 30, .flops = 1e9}, {{metric::gpu_flops, 1e9}});
      own.main().end(own.event("KSPSolve"));
    }));
  };
  EXPECT_THAT(solve("SNESJacobianEval", 0, 0), ElementsAre(is_finding("callbacks take 70%", 70)));
  EXPECT_THAT(solve("PCSetUp", 0, 0), ElementsAre(is_finding("Setting up the preconditioner", 70)));
  EXPECT_THAT(solve("MatSOR", 1e9, 0),
              ElementsAre(is_finding("The CPU does all the work of 'MatSOR'", 70)));
  EXPECT_THAT(solve("Other", 0, 300),
              ElementsAre(is_finding("Only 25% of the run is in the solvers", 300)));
}

}  // namespace
}  // namespace flopwatch::impl
