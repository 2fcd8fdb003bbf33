#include "analysis/findings.hpp"
#include "analysis/situation.hpp"
#include "features/live/file.hpp"
#include "features/live/thread_states.hpp"
#include "reports/situation.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

using ThreadStates = WithRig;

TEST_F(ThreadStates, StagesAndEventsAreInTheOrderInWhichTheyOpened) {
  static constinit const MpiFunction receive{"MPI_Recv_c", PeerRole::source};
  main().begin(a);
  pass(1);
  main().push_stage(s);
  main().begin(b);
  pass(2);
  main().announce_mpi_call(receive, {3, -1, true});
  main().enter_mpi();
  pass(4);

  Profile profile = snapshot();
  const std::vector<ThreadState> threads = thread_states(profile, logger);
  const OpenMpiCall call{"MPI_Recv", 4, PeerRole::source, 3, OpenMpiCall::any, true};
  EXPECT_THAT(threads,
              ElementsAre(ThreadState{0, {{"A", false, 7}, {"S", true}, {"B", false, 6}}, call}));

  EXPECT_EQ(profile.total[metric::mpi_time].sum, 4);
  EXPECT_EQ(profile.stages[0].total[metric::mpi_time].sum, 0);
  EXPECT_EQ(profile.stages[1].total[metric::mpi_time].sum, 4);
  EXPECT_EQ(profile.stages[0].events[0][metric::mpi_time].sum, 4);
  EXPECT_EQ(profile.stages[1].events[1][metric::mpi_time].sum, 4);
}

TEST_F(ThreadStates, OtherThreadsAppearOnlyWithSomethingOpen) {
  run(logger.admit_thread(), a, 1);
  logger.admit_thread().updated().begin(b);
  pass(2);
  EXPECT_THAT(thread_states(snapshot(), logger),
              ElementsAre(ThreadState{}, ThreadState{2, {{"B", false, 2}}, {}}));
}

TEST(LiveSchedule, FromTheFirstMinuteOnABackupIsAtMostATenthOfTheRunOld) {
  for (const Rank rank : {0, 99}) {
    double written = seconds_before_first_backup(rank, 100);
    EXPECT_LE(written, 60);
    while (written < 1e6) {
      const double next = written + backup_interval(written, 100);
      EXPECT_LE(next - written, next / 10);
      written = next;
    }
  }
  EXPECT_EQ(backup_interval(60, 100'000), 100'000 / 200);
}

TEST(LiveSchedule, NoSecondSeesOver200Files) {
  for (const std::int32_t size : {3, 2000, 2001, 100'000}) {
    const double interval = default_live_interval(size);
    std::map<int, int> files_by_second;
    for (Rank rank = 0; rank < size; ++rank) {
      for (const int turn : {0, 1})
        ++files_by_second[static_cast<int>(seconds_before_first_snapshot(rank, size, interval) +
                                           turn * interval + 1e-6)];
    }
    for (const auto& [second, files] : files_by_second) EXPECT_LE(files, 201) << size;
  }
  EXPECT_EQ(default_live_interval(1), 10);
}

// All wait in a reduction, but for rank 17.
std::vector<RankState> hung_job(std::int32_t size) {
  std::vector<RankState> states;
  for (Rank rank = 0; rank < size; ++rank) {
    RankState& state = states.emplace_back();
    state.rank = rank;
    state.origin = {"J", size, "/bin/app", "node" + std::to_string(rank / 512), 1, "", 1000};
    state.taken = 1400;
    state.interval = 10;
    state.age = 3;
    state.recent = {10, 5, 100, 1e9, 20, 2000};
    state.threads = {{0, {{"Solve", true}, {"Norm", false, 310}}, {"MPI_Allreduce", 300.0 + rank}}};
  }
  states[17].threads = {{0, {{"Solve", true}, {"ReadMesh", false, 0.5}}, {}}};
  return states;
}

TEST(Top, ShowsTheRatesAndPutsTheOddRankFirst) {
  EXPECT_EQ(
      top_view(hung_job(1024), {.width = 200}, 24),
      "app on 1,024 ranks and 2 hosts, after 6 min (job J)\n"
      "In the last 10 s: 10.2k events/s, 102G flop/s, 2048 messages/s, 205 kB/s, 50% in MPI\n\n"
      "The run has not finished. The data is 3 s old.\n"
      "  Rank 17 is in Solve > ReadMesh.\n"
      "  1,023 ranks (0-16, 18-1023) have been in Solve > Norm > MPI_Allreduce for 5 min.\n");
}

TEST(Top, TellsOfSilentAndMissingRanksAndOfPeers) {
  std::vector<RankState> states = hung_job(20);
  states[17].threads[0].mpi = {"MPI_Send", 2, PeerRole::destination, 4, 9, false};
  states[17].age = 26;
  states[18].age = 25;
  states[18].threads.push_back({1, {{"Write", false, 1}}, {}});
  states.erase(states.begin() + 2, states.begin() + 5);
  EXPECT_THAT(
      sentences(situation_of(states), 10),
      ElementsAre(
          "Rank 17 has been silent for 26 s, and was last seen in Solve > ReadMesh > MPI_Send (to "
          "rank 4 of another communicator, tag 9), after 2 s there.",
          "Rank 18 has been in Solve > Norm > MPI_Allreduce (with threads in Write) for 5 min.",
          "15 ranks (0-1, 5-16, 19) have been in Solve > Norm > MPI_Allreduce for 5 min.",
          "3 ranks (2-4) are missing, with no snapshot."));
}

TEST(Top, KeepsTheLargestGroupWhenThereIsNoRoomForAll) {
  std::vector<RankState> states = hung_job(100);
  for (std::size_t rank = 50; rank < 100; ++rank)
    states[rank].threads[0].path[1].name += std::to_string(rank);
  const std::string view = top_view(states, {.width = 200}, 10);
  EXPECT_EQ(std::count(view.begin(), view.end(), '\n'), 10);
  EXPECT_THAT(view, HasSubstr("49 ranks (0-16, 18-49) have been"));
  EXPECT_THAT(view, HasSubstr("47 more are elsewhere."));
}

// There is no other finding, since the wait is most of the run.
auto is_diagnosed_as(std::string_view id, const std::vector<RankSet::Range>& ranks = {},
                     const std::string& words = "") {
  const auto ranges_of = [](const Finding& finding) {
    return std::vector(finding.ranks.ranges().begin(), finding.ranks.ranges().end());
  };
  return ElementsAre(testing::AllOf(testing::Field(&Finding::id, id),
                                    testing::ResultOf(ranges_of, ranks),
                                    testing::Field(&Finding::what, HasSubstr(words))));
}

TEST_F(ThreadStates, TheFirstFindingOfADeadJobNamesTheRankThatHeldItUp) {
  pass(400);
  Profile profile = snapshot();
  profile.states = hung_job(32);
  for (RankState& state : profile.states) {
    state.ending = Ending::signal;
    state.signal = "SIGTERM";
  }
  EXPECT_THAT(findings_of(profile),
              is_diagnosed_as("hang", {{17, 17}}, "rank 17, in Solve > ReadMesh."));
  profile.states[17].ending = Ending::finished;
  profile.states[17].signal = "";
  EXPECT_THAT(findings_of(profile), is_diagnosed_as("early-finalize", {{17, 17}}, "rank 17"));
  profile.states[30].signal = "SIGBUS";
  EXPECT_THAT(findings_of(profile), is_diagnosed_as("rank-failed", {{30, 30}},
                                                    "rank 30 ended by SIGBUS in Solve > Norm"));
}

TEST_F(ThreadStates, ASlowStartOfMpiIsNoDeadlock) {
  pass(400);
  Profile profile = snapshot();
  profile.states = hung_job(32);
  const auto move_rank_17_to = [&](const char* function) {
    profile.states[17].threads = {{0, {}, {function, 300}}};
    return findings_of(profile);
  };
  EXPECT_THAT(move_rank_17_to("MPI_Recv"), is_diagnosed_as("deadlock"));
  const auto starting = is_diagnosed_as("mpi-not-started");
  EXPECT_THAT(move_rank_17_to("MPI_Init"), starting);
  EXPECT_THAT(move_rank_17_to("MPI_Init_thread"), starting);

  for (RankState& state : profile.states) state.threads = {{0, {}, {"MPI_Init", 300}}};
  EXPECT_THAT(findings_of(profile), starting);
  profile.states.pop_back();  // one that was never launched
  EXPECT_THAT(findings_of(profile), starting);
  profile.states[3].threads = {{0, {{"ReadMesh", false, 300}}, {}}};
  EXPECT_THAT(findings_of(profile), is_diagnosed_as("hang", {{3, 3}}, "rank 3, in ReadMesh"));
}

}  // namespace
}  // namespace flopwatch::impl
