// Made-up samples, from their naming to the reports.
#include "analysis/comparison.hpp"
#include "analysis/functions.hpp"
#include "analysis/scaling.hpp"
#include "analysis/selection.hpp"
#include "analysis/situation.hpp"
#include "features/sampling/attribution.hpp"
#include "features/sampling/safety.hpp"
#include "features/sampling/stack_builder.hpp"
#include "features/sampling/thread_sampler.hpp"
#include "handlers/tree.hpp"
#include "profile/bytes.hpp"
#include "profile/function_name.hpp"
#include "profile/merge.hpp"
#include "reports/functions.hpp"
#include "reports/overview.hpp"
#include "rig.hpp"

namespace flopwatch::impl::sampling {
namespace {

using Role = CodeObject::Role;

// A period is one tick, and so one second.
struct SampledRank : Rig {
  explicit SampledRank(const std::string& folder = "/one/") {
    logger.start(std::make_shared<Tree>(logger));
    app.binary.path.insert(0, folder);
  }

  // Functions lie 100 apart, in the order in which they are first named.
  static RawFrame in(const CodeObject& object, const std::string& symbol, Address offset = 1) {
    auto found = std::find(symbols.begin(), symbols.end(), symbol);
    if (found == symbols.end()) found = symbols.insert(found, symbol);
    const auto start = static_cast<Address>(100 * (found - symbols.begin() + 1));
    return {RawFrame::Kind::native, 0, &object, start, start + offset};
  }
  RawFrame own(const std::string& symbol, Address offset = 1) const {
    return in(app, symbol, offset);
  }

  // The frames are outermost first, and come below the usual entry unless the first is a gap.
  void add(const SampleContext& context, const SampledTime& time, std::vector<RawFrame> frames) {
    if (frames.front().kind != RawFrame::Kind::gap)
      frames.insert(frames.begin(), {own("_start"), in(libc, "__libc_start_main")});
    std::reverse(frames.begin(), frames.end());
    builder.add({context, time, frames});
  }
  void work(int seconds, const std::vector<RawFrame>& frames) {
    for (int i = 0; i < seconds; ++i) add(context_of(main(), &main()), {1, 0, 1}, frames);
    pass(seconds);
  }
  void call_mpi(const MpiFunction& function, int seconds, const std::vector<RawFrame>& frames) {
    main().announce_mpi_call(function, {});
    main().enter_mpi(event(std::string{function.name}, registry.classes.add({"MPI"})));
    frames.empty() ? pass(seconds) : work(seconds, frames);
    main().leave_mpi();
  }

  Profile profile(Rank rank = 0, double stretch = 1) {
    Profile result = snapshot(rank);
    Stacks stacks = builder.stacks();
    stacks.ranks = 1;
    stacks.rate = 1;
    result.stacks = fitted_to_tree(std::move(stacks), result, stretch);
    note_own_times(result.stacks, rank);
    return result;
  }

  static inline std::vector<std::string> symbols;
  CodeObject app{{"app", "1a"}};
  const CodeObject libc{{"/lib/libc.so.6", "2b"}};
  const CodeObject libmpi{{"/lib/libmpi.so.40", "3c"}, Role::mpi};
  const CodeObject ours{{"/lib/libflopwatch.so", "4d"}, Role::flopwatch};
  StackBuilder builder{registry,
                       {[](const CodeObject& /*object*/, std::span<const Address> addresses) {
                          std::vector<std::string> names;
                          for (const Address address : addresses)
                            names.push_back(symbols[address / 100 - 1]);
                          return names;
                        },
                        [](const RawFrame& /*frame*/) {
                          return PythonCode{"Solver.step", "/src/heat.py", 10, "\xd8"};
                        }}};
};

// With seconds for microseconds.
std::string folded(const Profile& profile) {
  std::string text = stacks_report(profile);
  for (std::size_t at = 0; (at = text.find("000000\n")) != std::string::npos;) text.erase(at, 6);
  return text;
}

FunctionRow row_named(const Profile& profile, std::string_view name) {
  for (const FunctionRow& row : functions_of(profile.stacks)) {
    if (row.scope->name == name) return row;
  }
  throw std::out_of_range{std::string{name}};
}

struct Sampling : testing::Test, SampledRank {
  const EventId solve = event("KSPSolve");
  const StageId solving = stage("Solve");
  const MpiFunction allreduce{"MPI_Allreduce"};
};

TEST_F(Sampling, ASampleBelongsToTheOpenStageAndEvent) {
  work(1, {own("main"), own("read")});
  main().push_stage(solving);
  work(2, {own("main")});
  main().begin(solve);
  work(3, {own("main"), own("relax_cells", 1)});
  work(4, {own("main"), own("relax_cells", 2)});
  EXPECT_EQ(folded(profile()),
            "Main Stage;main;read 1\nSolve;KSPSolve;main;relax_cells 7\nSolve;main 2\n");
}

TEST_F(Sampling, MpisInsidesFoldIntoItsCallBelowTheCallSite) {
  call_mpi(allreduce, 2,
           {own("main"), own("norm"), in(libmpi, "PMPI_Allreduce"), in(libc, "poll")});
  call_mpi(allreduce, 3, {own("main"), own("dot"), in(libmpi, "PMPI_Allreduce"), own("my_op")});
  call_mpi(allreduce, 4, {RawFrame{}, in(libc, "memcpy")});
  work(1, {own("main"), in(libmpi, "PMPI_Wtime"), in(libc, "clock_gettime")});
  EXPECT_EQ(folded(profile()),
            "Main Stage;[truncated];MPI_Allreduce 4\nMain Stage;main;MPI_Wtime 1\n"
            "Main Stage;main;dot;MPI_Allreduce 3\nMain Stage;main;norm;MPI_Allreduce 2\n");
  EXPECT_EQ(row_named(profile(), "MPI_Allreduce").error, 0);
  EXPECT_EQ(coverage_of(profile().stacks).truncated, 0.4);
}

TEST_F(Sampling, AnEventsExactTimeIsSharedOutAmongItsSamples) {
  main().begin(solve);
  work(3, {own("main"), own("a")});
  work(1, {own("main"), own("b")});
  pass(4);
  main().end(solve);
  run(event("Brief"), 1);
  call_mpi(allreduce, 2, {});
  EXPECT_EQ(folded(profile()),
            "Main Stage;Brief 1\nMain Stage;KSPSolve;main;a 6\nMain Stage;KSPSolve;main;b 2\n"
            "Main Stage;MPI_Allreduce 2\n");
}

TEST_F(Sampling, TimeThatChanceCannotExplainIsGivenToNoFunction) {
  work(4, {own("main")});
  pass(996);
  EXPECT_EQ(folded(profile()), "Main Stage 984\nMain Stage;main 16\n");
  EXPECT_EQ(coverage_of(profile().stacks).unsampled, 0.984);
}

TEST_F(Sampling, WaitingForACoreGoesToWhatRanAndNotToWhatSlept) {
  work(100, {own("main"), own("compute")});
  add(context_of(main(), &main()), {50, 50, 50}, {own("main"), in(libc, "nanosleep")});
  pass(150);
  const Profile result = profile(0, 2);
  EXPECT_EQ(folded(result), "Main Stage;main;compute 200\nMain Stage;main;nanosleep 50\n");
  EXPECT_EQ(row_named(result, "nanosleep").asleep, 50);
}

TEST_F(Sampling, AnotherThreadWorksForWhatTheMainOneHasOpenUnlessItHasItsOwnEvent) {
  main().push_stage(solving);
  main().begin(solve);
  add(context_of(main(), nullptr), {2, 0, 2}, {own("step._omp_fn.0")});
  Recorder& other = logger.admit_thread().updated();
  other.begin(event("Output"));
  add(context_of(main(), &other), {3, 0, 3}, {own("write")});
  const Profile result = profile();
  EXPECT_EQ(folded(result),
            "Other threads;Solve;KSPSolve;step._omp_fn.0 2\nOther threads;Solve;Output;write 3\n");
  EXPECT_EQ(row_named(result, "write").other_threads, 3);
  EXPECT_EQ(row_named(result, "write").own, 0);
}

TEST_F(Sampling, StrippedCodeGoesByItsLibraryAndOurWrappersAreNotShown) {
  work(1, {own("main"), in(libc, "", 1), in(libc, "", 2)});
  work(2, {own("main"), in(ours, "wrapper"), in(libc, "ppoll")});
  work(3, {own("main"), in(ours, "begin")});
  EXPECT_EQ(
      folded(profile()),
      "Main Stage;main;[flopwatch] 3\nMain Stage;main;[libc.so.6] 1\nMain Stage;main;ppoll 2\n");
}

TEST_F(Sampling, PythonsFunctionsHaveTheirLines) {
  work(2, {RawFrame{RawFrame::Kind::python, 7, nullptr, 4096, 0}});
  const Profile result = profile();
  EXPECT_EQ(row_named(result, "Solver.step").place.text(), "heat.py:11");
}

TEST_F(Sampling, RecursionCountsOnceInTheInclusiveTime) {
  work(2, {own("main"), own("even"), own("odd"), own("even")});
  work(1, {own("main"), own("even"), own("odd")});
  const Profile result = profile();
  EXPECT_EQ(row_named(result, "even").own, 2);
  EXPECT_EQ(row_named(result, "even").inclusive, 3);
  EXPECT_EQ(row_named(result, "main").inclusive, 3);
}

TEST_F(Sampling, TheErrorIsThatOfABinomialShare) {
  work(36, {own("main"), own("a")});
  work(64, {own("main"), own("b")});
  EXPECT_DOUBLE_EQ(row_named(profile(), "a").error, 1.96 * std::sqrt(100 * 0.36 * 0.64));
  EXPECT_THAT(overview_report(profile(), {}), testing::ContainsRegex("sampled.*\n  b +64 s +64%"));
}

TEST_F(Sampling, ChoosingAStageOrEventChoosesItsSamples) {
  work(1, {own("main"), own("read")});
  main().push_stage(solving);
  work(2, {own("main")});
  main().begin(solve);
  work(3, {own("main"), own("relax")});
  EXPECT_EQ(folded(only_stages(profile(), "Main")), "Main Stage;main;read 1\n");
  EXPECT_EQ(folded(only_events(profile(), "KSP")), "Solve;KSPSolve;main;relax 3\n");
}

TEST_F(Sampling, ManyStacksTakeBoundedRoomAndKeepTheirTime) {
  for (Address i = 0; i < 30'000; ++i) {
    work(1, {own("main", i % 97), own("a", i % 89), own("b", i % 83), own(i % 3 == 0 ? "x" : "y")});
    if (i % 1000 == 0) work(100, {own("main"), own("hot")});
  }
  const Profile result = profile();
  EXPECT_LE(result.stacks.nodes.size(), Stacks::max_nodes);
  EXPECT_EQ(row_named(result, "x").own, 10'000);
  EXPECT_EQ(row_named(result, "y").own, 20'000);
  EXPECT_THAT(folded(result), HasSubstr("Main Stage;main;hot 3000\n"));
  EXPECT_THAT(folded(result), HasSubstr("[rare stacks];x "));
}

// Rank r has the program in a folder of its own, and works r + 1 times as long in `uneven`.
Profile sampled_job(Rank ranks, int serial = 20, int parallel = 0) {
  Profile job;
  for (Rank rank = 0; rank < ranks; ++rank) {
    SampledRank one{"/scratch" + std::to_string(rank) + '/'};
    if (rank == 1) one.work(6, {one.own("main"), one.own("lonely")});
    one.work(serial, {one.own("main"), one.own("serial")});
    one.work(parallel > 0 ? parallel / ranks : 10 * (rank + 1),
             {one.own("main"), one.own("uneven")});
    job = merge(std::move(job), profile_from_bytes(to_bytes(one.profile(rank))), {});
  }
  return job;
}

TEST(SampledJob, RanksMergeByBuildIdAndKeepWhoHadMost) {
  const Profile job = sampled_job(3);
  EXPECT_EQ(folded(job),
            "Main Stage;main;lonely 2\nMain Stage;main;serial 20\nMain Stage;main;uneven 20\n");
  EXPECT_THAT(job.stacks.binaries, ElementsAre(Binary{"/scratch0/app", "1a"}));
  EXPECT_EQ(row_named(job, "uneven").over_ranks, (Spread{10, 30, 60, 0, 2}));
  EXPECT_EQ(row_named(job, "lonely").over_ranks, (Spread{0, 6, 6, unknown_rank, 1}));
}

TEST(SampledJob, ARankThatWasNotSampledIsLeftOutOfTheMeans) {
  Rig other;
  Profile unsampled = other.snapshot(1);
  unsampled.stacks.remarks = {"It had its reasons."};
  const Profile job = merge(sampled_job(1), unsampled, {});
  EXPECT_EQ(row_named(job, "serial").own, 20);
  EXPECT_THAT(notes_on_sampling(job),
              ElementsAre(HasSubstr("30 samples"), HasSubstr("Only 1 of"), "It had its reasons."));
}

TEST(SampledJob, AComparisonNamesTheFunctionThatChanged) {
  const std::vector runs{sampled_job(1, 100, 400), sampled_job(1, 300, 404)};
  const std::vector<FunctionChange> changes = compare(runs, 1).functions;
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].name, "serial");
  EXPECT_EQ(changes[0].seconds.difference(), 200);
  EXPECT_TRUE(changes[0].is_beyond_error());
  EXPECT_FALSE(changes[1].is_beyond_error());
}

TEST(SampledJob, AScalingStudyNamesTheFunctionThatEveryRankRepeats) {
  const Scaling scaling = scaling_of({sampled_job(1, 400, 400), sampled_job(4, 400, 400)}, {});
  EXPECT_EQ(scaling.functions.front().name, "serial");
  EXPECT_EQ(scaling.functions.front().loss, 300);
  EXPECT_THAT(scaling.verdict,
              testing::Contains(HasSubstr("About 400 s of the function 'serial' is serial")));
}

TEST(SampledJob, WaitingForACoreMakesNoFunctionSerial) {
  Profile disturbed = sampled_job(4, 400, 400);
  disturbed.metrics[metric::no_core_time].known = true;
  const double seconds = mean_run_seconds(disturbed);
  disturbed.total =
      Cell::of_bins({{0, 4, {{metric::time, 4 * seconds}, {metric::no_core_time, 3 * seconds}}}});
  const Scaling scaling = scaling_of({sampled_job(1, 400, 400), disturbed}, {});
  const auto curve = std::ranges::find(scaling.functions, "serial", &FunctionCurve::name);
  ASSERT_NE(curve, scaling.functions.end());
  EXPECT_EQ(curve->loss, 0);
  EXPECT_EQ(curve->serial, 0);
}

TEST(SampledJob, HangingRanksAreGroupedByStack) {
  std::vector<RankState> states(3);
  for (Rank rank = 0; rank < 3; ++rank) {
    RankState& state = states[position(rank)];
    state.rank = rank;
    state.origin = {"job", 3, "app", "node7", 100 + rank, "", 0};
    state.taken = 1;
    state.threads = {{0,
                      {},
                      {"MPI_Waitall", 9},
                      {{"main"}, {"exchange", "", "", 0, "/src/halo.c", rank == 1 ? 30 : 12}}}};
    state.pending_receives = {{2, 7, true}};
  }
  states[1].pending_receives.push_back({0, 8, true});
  EXPECT_THAT(
      sentences(situation_of(states), 9),
      ElementsAre(
          "Rank 1 has been in MPI_Waitall (from rank 0, tag 8 and from rank 2, tag 7) for 9 s. "
          "Stack: exchange (halo.c:30). Rank 1 is process 101 on node7.",
          "2 ranks (0, 2) have been in MPI_Waitall (from rank 2, tag 7) for 9 s. "
          "Stack: exchange (halo.c:12). Rank 0 is process 100 on node7."));
}

TEST(FunctionNames, AreAsTheProgrammerWroteThem) {
  for (const auto& [symbol, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"relax_cells", "relax_cells"},
           {"relax.constprop.0.isra.0", "relax"},
           {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
           {"_ZN9LAMMPS_NS9PairLJCut7computeEii.cold", "LAMMPS_NS::PairLJCut::compute"},
           {"_Z4stepIdESt6vectorIT_SaIS1_EEi", "step<double>"},
           {"_ZN12_GLOBAL__N_14workEv", "work"},
           {"_ZNK4GridclEii", "Grid::operator()"},
           {"_Z4nameB5cxx11v", "name"},
           {"_Z4stepv._omp_fn.1", "step._omp_fn.1"},
           {"__heat_MOD_step", "heat::step"},
           {"__heat_MOD_step._omp_fn.0", "heat::step._omp_fn.0"},
           {"heat_mp_step_", "heat::step"},
           {"_QMheatPstep", "heat::step"},
           {"inner.0", "inner"},
           {"dgemm_", "dgemm"},
           {"MAIN__", "MAIN__"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"_Zrubbish", "_Zrubbish"},
           {"", ""}})
    EXPECT_EQ(function_name(symbol), name);
}

TEST(SamplingSafety, OldKernelsAreTold) {
  EXPECT_FALSE(has_safe_timers("4.18.0-553.el8_10.x86_64"));
  EXPECT_FALSE(has_safe_timers("5.4.0-150-generic"));
  EXPECT_FALSE(has_safe_timers(""));
  EXPECT_TRUE(has_safe_timers("5.16.1"));
  EXPECT_TRUE(has_safe_timers("6.1.0-13-amd64"));
}

}  // namespace
}  // namespace flopwatch::impl::sampling
