#include "analysis/findings.hpp"

#include <fstream>
#include <set>

#include "made_up_runs.hpp"
#include "reports/findings.hpp"

namespace flopwatch::impl {

// NOLINTNEXTLINE(misc-use-internal-linkage): GoogleTest finds it by its argument
std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  return out << finding.id << ' ' << finding.seconds << ' ' << finding.what;
}

namespace {

// The sentence must carry `words`, which are its names and numbers.
auto is_finding(std::string_view id, double seconds, const std::string& words = "") {
  return testing::AllOf(
      testing::Field(&Finding::id, id),
      testing::Field(&Finding::seconds, testing::NanSensitiveDoubleNear(seconds, 1e-9)),
      testing::Field(&Finding::what, HasSubstr(words)));
}

auto is_at(const std::string& event, Rank rank) {
  return testing::Truly([=](const Finding& finding) {
    return finding.stage == "Main Stage" && finding.event == event && finding.ranks.size() == 1 &&
           finding.ranks.front() == rank;
  });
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
              ElementsAre(testing::AllOf(
                  is_finding("uneven-work", 25, "rank 1 does 2.0 times the flops of rank 0"),
                  is_at("Work", 1))));
}

TEST(Findings, OneSlowRankWithEqualWorkStraggles) {
  EXPECT_THAT(findings_of(in_step({{100, 1e9}, {100, 1e9}, {140, 1e9}, {100, 1e9}})),
              ElementsAre(testing::AllOf(is_finding("straggler", 30, "Rank 2"), is_at("Work", 2))));
}

TEST(Findings, RanksThatShareBinsKeepTheirSlowest) {
  const auto program = [](MadeUpRank& own, Rank rank) {
    own.spend("Work", {.seconds = 180, .flops = 1e9, .in_mpi = rank == 5 ? 0 : 80});
  };
  for (const Budget budget : {Budget{}, Budget::of_cells(200), Budget::of_cells(1)}) {
    const Profile profile = made_up_run(16, program, budget);
    EXPECT_THAT(
        findings_of(profile),
        ElementsAre(testing::AllOf(is_finding("straggler", 75, "'Work'"), is_at("Work", 5),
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
  EXPECT_THAT(
      findings_of(profile),
      ElementsAre(testing::AllOf(is_finding("waiting", 9, "'VecNorm'"), is_at("VecNorm", 1))));
}

TEST(Findings, CommunicationIsMeasuredOrElseToldByPetscsNames) {
  Profile profile = in_step({{60, 1e9}, {60, 1e9}}, 40);
  EXPECT_THAT(findings_of(profile),
              ElementsAre(is_finding("communication", 40, "40% of stage 'Main Stage'")));
  profile.run.counts_mpi = false;
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("communication", 40, "40%")));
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
  EXPECT_THAT(findings_with_exchange(40), ElementsAre(is_finding("communication", 40, "40%")));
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
  EXPECT_THAT(findings_of(exchange(8)), ElementsAre(is_finding("tiny-messages", 20, "'Exchange'")));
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
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("debug-build", unknown),
                                                is_finding("outside-events", 70, "70%"),
                                                is_finding("tiny-events", 5, "'Tiny'"),
                                                is_finding("gpu-copies", unknown, "'Step'")));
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
  EXPECT_THAT(solve("SNESJacobianEval", 0, 0), ElementsAre(is_finding("callbacks", 70, "70%")));
  EXPECT_THAT(solve("PCSetUp", 0, 0), ElementsAre(is_finding("preconditioner-set-up", 70)));
  EXPECT_THAT(solve("MatSOR", 1e9, 0), ElementsAre(is_finding("left-on-cpu", 70, "'MatSOR'")));
  EXPECT_THAT(solve("Other", 0, 300), ElementsAre(is_finding("outside-solvers", 300, "25%")));
}

TEST(Findings, MultigridsSetUpIsNotAlsoThePreconditioners) {
  const Profile profile = made_up_run(1, [](MadeUpRank& own, Rank) {
    own.main().begin(own.event("PCSetUp"));
    own.spend("MatPtAP", {.seconds = 70, .flops = 1});
    own.main().end(own.event("PCSetUp"));
    own.spend("KSPSolve", {.seconds = 30});
  });
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("multigrid-set-up", 70)));
}

// As a text log has it: no tree, and no time in MPI.
Profile as_a_log(Profile profile) {
  profile.tree.clear();
  profile.run.counts_mpi = false;
  profile.run.read_from = text_summary;
  return profile;
}

Profile solving(std::int32_t ranks, const std::function<void(MadeUpRank&)>& inside,
                Ticks before = 0) {
  return as_a_log(made_up_run(ranks, [&](MadeUpRank& own, Rank) {
    Rig::pass(before);
    own.main().begin(own.event("KSPSolve"));
    inside(own);
    own.main().end(own.event("KSPSolve"));
  }));
}

TEST(Findings, ManyIterationsComeBeforeTheCommunicationThatTheyCause) {
  const auto with_iterations = [](int iterations) {
    return findings_of(solving(2, [=](MadeUpRank& own) {
      own.spend("PCApply", {.seconds = 20, .count = iterations + 1});
      own.spend("MatMult", {.seconds = 30, .count = iterations},
                {{metric::sends, iterations}, {metric::sent_bytes, 8 * iterations}});
      own.spend("VecNorm", {.seconds = 50, .count = iterations});
    }));
  };
  EXPECT_THAT(with_iterations(300),
              ElementsAre(is_finding("many-iterations", 90, "300 iterations")));
  EXPECT_THAT(with_iterations(30), ElementsAre(is_finding("communication", 50)));
}

TEST(Findings, AnInnerSolversIterationsAreNotTheOuterOnes) {
  EXPECT_THAT(findings_of(solving(1,
                                  [](MadeUpRank& own) {
                                    own.main().begin(own.event("MatMult"));
                                    own.spend("PCApply", {.seconds = 100, .count = 500});
                                    own.main().end(own.event("MatMult"));
                                  })),
              IsEmpty());
}

TEST(Findings, EventsInsideASolveCoverNoMoreThanIt) {
  const auto iterate = [](MadeUpRank& own) {
    own.main().begin(own.event("PCApply"));
    own.spend("MatSolve", {.seconds = 15, .flops = 1});
    own.main().end(own.event("PCApply"));
    own.spend("MatMult", {.seconds = 15, .flops = 1});
  };
  EXPECT_THAT(findings_of(solving(1, iterate, 70)),
              ElementsAre(is_finding("outside-events", 70, "About 70%")));
}

TEST(Findings, AFactorisationIsTheSolversCost) {
  const Profile profile = as_a_log(made_up_run(1, [](MadeUpRank& own, Rank) {
    own.main().begin(own.event("PCSetUp"));
    own.spend("MatLUFactorSym", {.seconds = 80});
    own.spend("MatLUFactorNum", {.seconds = 15, .flops = 1});
    own.main().end(own.event("PCSetUp"));
    own.spend("KSPSolve", {.seconds = 5});
  }));
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("factorisation", 95)));
  EXPECT_THAT(findings_report(profile), testing::Not(HasSubstr("reuse")));
}

TEST(Findings, ExplicitTimeSteppingHasNoSolverToTune) {
  const Profile profile = as_a_log(made_up_run(1, [](MadeUpRank& own, Rank) {
    own.main().begin(own.event("TSStep"));
    own.spend("TSFunctionEval", {.seconds = 100});
    own.main().end(own.event("TSStep"));
  }));
  EXPECT_THAT(findings_of(profile), ElementsAre(is_finding("callbacks", 100)));
  EXPECT_THAT(findings_report(profile), testing::Not(HasSubstr("solver")));
}

TEST(Findings, ACrawlingVectorSumPointsAtTheMachine) {
  const auto at_rate = [](double rate) {
    return findings_of(as_a_log(made_up_run(1, [=](MadeUpRank& own, Rank) {
      own.spend("VecAXPY", {.seconds = 10, .flops = 10 * rate, .count = 20});
    })));
  };
  EXPECT_THAT(at_rate(2e7), ElementsAre(is_finding("slow-machine", unknown)));
  EXPECT_THAT(at_rate(5e8), IsEmpty());
}

TEST(Findings, TimeInMpiIsNeverOutsideEvents) {
  const Profile profile = made_up_run(1, [](MadeUpRank& own, Rank) {
    own.spend("Work", {.seconds = 50});
    own.main().add(metric::mpi_time, 50);
    Rig::pass(50);
  });
  EXPECT_THAT(findings_of(profile), IsEmpty());
}

TEST(Findings, ARankThatNeverRanAnEventIsNamed) {
  const Profile profile = made_up_run(2, [](MadeUpRank& own, Rank rank) {
    if (rank == 0) own.spend("Output", {.seconds = 100, .flops = 1});
    own.spend("VecNorm", {.seconds = Ticks{100} * rank, .in_mpi = Ticks{100} * rank});
  });
  EXPECT_THAT(findings_of(profile).at(0).evidence, HasSubstr("It never ran on rank 1."));
}

TEST(Findings, ImbalancesThatCancelCostNothing) {
  EXPECT_THAT(findings_of(made_up_run(
                  2,
                  [](MadeUpRank& own, Rank rank) {
                    own.spend("Fluid", {.seconds = 20 + 60 * rank, .flops = 1e9 + 3e9 * rank});
                    own.spend("Solid", {.seconds = 80 - 60 * rank, .flops = 4e9 - 3e9 * rank});
                  })),
              IsEmpty());
}

TEST(Findings, AFewBusyRanksAreNoStraggler) {
  std::vector<std::pair<Ticks, double>> ranks(10, {0, 0});
  ranks[3] = ranks[4] = {100, 0};
  EXPECT_THAT(findings_of(in_step(ranks)), ElementsAre(is_finding("few-busy-ranks", 80)));
}

TEST(Findings, PollsThatAreAllTimedAreToldOfTheBudget) {
  Profile profile = made_up_run(
      1, [](MadeUpRank& own, Rank) { own.spend("MPI_Test", {.seconds = 10, .count = 1000}); });
  for (EventInfo& event : profile.events) event.class_name = mpi_class;
  profile.run.seconds_per_pair = 0.005;
  ASSERT_THAT(findings_of(profile), ElementsAre(is_finding("tiny-events", 5)));
  EXPECT_THAT(findings_of(profile)[0].advice, HasSubstr("-log_overhead 1"));
}

TEST(Findings, ABadEndComesFirstAndCaveatsLast) {
  Profile profile = in_step({{50, 1e9}, {100, 2e9}});
  profile.run.synchronised = true;
  profile.run.exit_status = 3;
  EXPECT_EQ(findings_of(profile).size(), 2) << "no event had a barrier";
  profile.stages[0].events.begin()->second.set(metric::sync_time, uniform_spread(1, 0, 2));
  EXPECT_THAT(findings_of(profile),
              ElementsAre(is_finding("failed", unknown, "3"), is_finding("uneven-work", 25),
                          is_finding("added-barriers", unknown)));
}

TEST(Findings, TheDocsListEachIdOnce) {
  std::vector<std::string> listed;
  std::ifstream page{FLOPWATCH_SOURCE_DIR "/docs/findings.md"};
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) listed.push_back(line.substr(3, line.find('`', 3) - 3));
  }
  EXPECT_THAT(listed, testing::UnorderedElementsAreArray(finding_ids()));
  EXPECT_EQ(std::set(listed.begin(), listed.end()).size(), listed.size());
}

}  // namespace
}  // namespace flopwatch::impl
