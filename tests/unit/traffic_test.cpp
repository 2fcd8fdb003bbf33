// What a profile makes of waiting, traffic and roles.
#include "analysis/account.hpp"
#include "analysis/findings.hpp"
#include "analysis/scaling.hpp"
#include "analysis/waiting.hpp"
#include "made_up_runs.hpp"
#include "profile/stack_index.hpp"
#include "reports/communication.hpp"

namespace flopwatch::impl {
namespace {

struct RankInMpi {
  Ticks work;
  double waiting;
  double transfer;
  double late;
  bool is_one_way = false;
};

Profile job_in_mpi(const std::vector<RankInMpi>& ranks) {
  Profile job = made_up_run(static_cast<Rank>(ranks.size()), [&](MadeUpRank& own, Rank rank) {
    const auto& [work, waiting, transfer, late, is_one_way] = ranks[position(rank)];
    const auto in_mpi = static_cast<Ticks>(waiting + transfer);
    MadeUpRank::pass(work);
    own.spend("Exchange", {.seconds = in_mpi, .in_mpi = in_mpi},
              {{metric::mpi_wait_time, waiting},
               {metric::mpi_transfer_time, transfer},
               {metric::late_time, late},
               {metric::late_sender_time, is_one_way ? waiting : 0}});
  });
  for (MetricId id = metric::mpi_wait_time; id <= metric::late_calls; ++id)
    job.metrics[id].known = true;
  return job;
}

// Such as "late-sender 40 0".
std::vector<std::string> causes_in(const Profile& profile) {
  std::vector<std::string> causes;
  for (const Finding& each : findings_of(profile)) {
    if (each.id != "outside-events")
      causes.push_back(formatted("{} {} {}", each.id, each.seconds, each.ranks.text()));
  }
  return causes;
}

TEST(WaitingFindings, EachCauseHasItsOwn) {
  EXPECT_THAT(causes_in(job_in_mpi({{60, 39, 1, 39}, {60, 39, 1, 39}})),
              ElementsAre("moving-imbalance 38 0-1"));
  EXPECT_THAT(causes_in(job_in_mpi({{69, 30, 1, 0}, {99, 0, 1, 30}})),
              ElementsAre("uneven-work 15 1"));
  EXPECT_THAT(causes_in(job_in_mpi({{99, 0, 1, 80}, {19, 80, 1, 0, true}})),
              ElementsAre("late-sender 39 0"));
  EXPECT_THAT(causes_in(job_in_mpi({{38, 2, 60, 2}, {38, 2, 60, 2}})),
              ElementsAre("communication 60 "));
}

TEST(WaitingFindings, WaitingForAPartnerWhoOnlyCommunicatesIsNoCause) {
  EXPECT_THAT(causes_in(job_in_mpi({{2, 49, 49, 49, true}, {2, 49, 49, 49, true}})),
              ElementsAre("communication 49 "));
}

TEST(WaitingFindings, OneSlowLinkIsTransferThoughMostRanksOnlyWait) {
  const RankInMpi others{10, 89, 1, 0};
  EXPECT_THAT(causes_in(job_in_mpi({others, {10, 42, 48, 45}, others, {10, 43, 47, 45}, others})),
              ElementsAre("communication 48 1"));
}

TEST(WaitingFindings, RanksThatWereOnlyHeldUpAreNotBlamed) {
  const RankInMpi held_up{19, 80, 1, 75};
  const Profile job = job_in_mpi({held_up, {99, 0, 1, 80}, held_up});
  EXPECT_EQ(lateness_text(Row{job}.stages().front()), "Others waited 80 s for rank 1.");
}

TEST(WaitingFindings, NobodyIsBlamedForWhatTheSampleMissed) {
  EXPECT_THAT(causes_in(job_in_mpi({{60, 39, 1, 3}, {60, 39, 1, 1}})),
              ElementsAre("moving-imbalance 38 "));
}

TEST(MpiReport, SaysWhatItTakesToTellWaiting) {
  const Profile job =
      made_up_run(2, [](MadeUpRank& /*own*/, Rank /*rank*/) { MadeUpRank::pass(1); });
  EXPECT_THAT(mpi_report(job), HasSubstr("report together,\nunder 'flopwatch run'"));
}

TEST(Efficiencies, CommunicationSplitsIntoSerialisationAndTransfer) {
  Profile job = job_in_mpi({{30, 50, 20, 0}, {60, 20, 20, 0}});
  for (const Row& row : {Row{job}, Row{job}.stages().front()}) {
    const Efficiency found = efficiency_of(row).value_or(Efficiency{});
    EXPECT_THAT(
        (std::array{found.parallel, found.load_balance, found.serialisation, found.transfer}),
        ElementsAre(0.45, 0.75, 0.75, 0.8));
    EXPECT_FALSE(is_known(found.hybrid));
  }
}

TEST(Efficiencies, ThreadsLoseToSerialCodeImbalanceAndScheduling) {
  Profile job = made_up_run(1, [](MadeUpRank& own, Rank /*rank*/) {
    own.spend("Work", {.seconds = 100}, {{metric::parallel_time, 60}});
  });
  job.metrics[metric::parallel_time].known = true;
  job.regions = {{"loop", "", 1, 4, 1, 60, 50, 20, {}}};
  const Efficiency found = efficiency_of(Row{job}).value_or(Efficiency{});
  EXPECT_THAT((std::array{found.hybrid, found.thread_serial, found.thread_scheduling,
                          found.thread_balance}),
              ElementsAre(0.3, 0.7, 60.0 / 70, 0.5));
}

TEST(Efficiencies, ScaleNamesTheOneThatFalls) {
  const Scaling scaling = scaling_of(
      {job_in_mpi({{100, 0, 0, 0}}), job_in_mpi({{50, 45, 5, 45}, {50, 45, 5, 45}})}, {});
  EXPECT_THAT(
      scaling.verdict,
      testing::Contains("Of the efficiencies, 'Serialisation' falls most, from 100% to 53%."));
}

TEST(TrafficMatrix, PastItsLimitRanksShareBinsWhateverTheOrderOfTheMerge) {
  constexpr Rank ranks = 300;
  const auto merged = [](Rank first, Rank last) {
    Traffic all;
    for (Rank from = first; from < last; ++from) {
      Traffic own{.ranks = 1, .flows = {}, .sizes = {0, ranks}};
      for (Rank to = 0; to < ranks; ++to) own.flows.push_back({from, to, 1, 1});
      join_part(all, own);
    }
    return all;
  };
  Traffic whole = merged(0, 150);
  Traffic rest = merged(150, ranks);
  EXPECT_EQ(whole.bin_width, 1);
  join_part(whole, rest);
  EXPECT_TRUE(whole == merged(0, ranks));
  EXPECT_EQ(whole.flows.size(), 150 * 150);

  Profile job;
  job.run.job_size = ranks;
  job.traffic = whole;
  EXPECT_THAT(matrix_report(job),
              testing::StartsWith("from,to,messages,bytes\n0-1,0-1,4,4\n0-1,2-3,4,4\n"));
}

TEST(TrafficMatrix, TheShareWithinHostsNeedsEachEndsHost) {
  Profile job;
  job.run.job_size = 3;
  job.traffic = {.ranks = 3, .flows = {{0, 1, 1, 30}, {1, 2, 1, 10}}, .sizes = {}};
  job.placements = {{0, "a", ""}, {1, "a", ""}, {2, "b", ""}};
  EXPECT_EQ(share_within_hosts(job), 0.75);
  job.placements.pop_back();
  EXPECT_FALSE(is_known(share_within_hosts(job)));
}

// It spends `busy` of 100 samples in `work`, and the rest in MPI, all inside `outer`.
std::vector<Role> rank_running(Rank rank, const std::string& outer, double busy) {
  Stacks stacks;
  StackIndex index{stacks};
  const std::uint32_t root = index.node(no_position, index.scope({ScopeKind::function, "main"}));
  const std::uint32_t node = index.node(root, index.scope({ScopeKind::function, outer}));
  index.time_of(index.node(node, index.scope({ScopeKind::function, "work"}))).samples = busy;
  index.time_of(index.node(node, index.scope({ScopeKind::mpi, "MPI_Recv"}))).samples = 100 - busy;
  return roles_of_rank(stacks, rank, busy);
}

TEST(Roles, RanksThatRunOtherCodeAreJudgedAsAGroup) {
  Profile job = job_in_mpi({{90, 9, 1, 80}, {90, 9, 1, 80}, {10, 89, 1, 0, true}, {90, 9, 1, 80}});
  for (Rank rank = 0; rank < 4; ++rank) {
    auto own = rank == 2 ? rank_running(rank, "mesh", 10) : rank_running(rank, "particles", 90);
    join_part(job.roles, own);
  }
  ASSERT_EQ(job.roles.size(), 2);
  EXPECT_EQ(role_text(job, job.roles[0]), "3 ranks (0-1, 3) in 'particles'");
  EXPECT_THAT(causes_in(job), ElementsAre("uneven-roles 20 2"));
}

TEST(Roles, ARankThatOnlyWaitsLongerHasNoOtherRole) {
  std::vector<Role> roles = rank_running(0, "step", 100);
  std::vector<Role> idle = rank_running(1, "step", 0);
  join_part(roles, idle);
  ASSERT_EQ(roles.size(), 1);
  EXPECT_EQ(roles[0].first_ranks, "0-1");
}

}  // namespace
}  // namespace flopwatch::impl
