#include <cmath>
#include <filesystem>
#include <fstream>

#include "analysis/account.hpp"
#include "analysis/comparison.hpp"
#include "analysis/findings.hpp"
#include "features/system/ended_threads.hpp"
#include "features/system/provenance.hpp"
#include "features/system/usage.hpp"
#include "made_up_runs.hpp"
#include "reports/formats.hpp"
#include "runtime/shut_down.hpp"
#include "watched_rank.hpp"

namespace flopwatch::impl {
namespace {

using testing::FieldsAre;

TEST(EndedThreads, ThoseThatRanOneAfterAnotherCountAsOne) {
  constexpr std::int64_t second = 1'000'000'000;
  kernel::EndedThreads ended;
  ended.add({1, 2, 1 * second, 0});
  ended.add({1, 5, 4 * second, 1 * second});
  ended.add({6, 7, 1 * second, 0});
  ended.add({3, 9, 6 * second, 0});
  EXPECT_THAT(ended.threads(), ElementsAre(FieldsAre(false, 7, 0, ""), FieldsAre(false, 5, 1, "")));
}

TEST(SystemUsage, EachStageHasItsOwnTimeOnAndWithoutACore) {
  WatchedRank rank{{7, 5, 5, 1}};
  WatchedRank::spend(10, 8, 2);
  rank.main().push_stage(rank.stage("Solve"));
  WatchedRank::spend(20, 5, 15, 30);
  rank.main().pop_stage();
  WatchedRank::spend(4, 1);
  const Profile profile = rank.profile();
  const auto figures = [](const Cell& cell) {
    return std::pair{cell[metric::cpu_time].sum, cell[metric::no_core_time].sum};
  };
  EXPECT_THAT(figures(profile.stages[0].total), FieldsAre(9, 2));
  EXPECT_THAT(figures(profile.stages[1].total), FieldsAre(35, 15));
  EXPECT_THAT(figures(profile.total), FieldsAre(49, 18));
  EXPECT_EQ(profile.total[metric::time].sum, 34);
  EXPECT_EQ(run_seconds(profile), 41);
}

TEST(SystemUsage, StagesThatChangeQuicklyShareAReading) {
  static int readings = 0;
  const Clock clock{{[] { return Rig::now.load(); }, "fake", 1.0 / 1024}};
  StageUsage stages{clock, [] { return kernel::Usage{0, 80.0 * readings++, 0, 0}; }, 0};
  for (int i = 0; i < 2; ++i) {
    Rig::pass(1);
    stages.enter(1);
    Rig::pass(3);
    stages.enter(0);
  }
  EXPECT_EQ(readings, 2);
  const auto shares = *stages.shares({0, 80 + 70, 0, 0});
  EXPECT_DOUBLE_EQ(shares.at(0).cpu, 80 + 10);
  EXPECT_DOUBLE_EQ(shares.at(1).cpu, 60);
}

TEST(SystemUsage, ALinkedProgramsFiguresCoverItsLog) {
  WatchedRank rank{{7, 5, 5, 1}, false};
  WatchedRank::spend(10, 8, 2);
  const Profile profile = rank.profile();
  EXPECT_EQ(profile.total[metric::cpu_time].sum, 8);
  EXPECT_FALSE(profile.knows(metric::process_time));
  EXPECT_EQ(run_seconds(profile), 10);
}

TEST(SystemUsage, WhatTheKernelDoesNotGiveIsUnknown) {
  WatchedRank rank{{2, 1, 1, unknown}};
  rank.system->note_start_of_mpi("");
  WatchedRank::spend(10, 8);
  const Profile profile = rank.profile();
  EXPECT_FALSE(profile.knows(metric::no_core_time));
  EXPECT_THAT(account_of(profile), ElementsAre(FieldsAre("start_up", 2), FieldsAre("unknown", 10)));
  EXPECT_FALSE(Rig{}.snapshot().knows(metric::cpu_time));
}

Profile run_with_every_part() {
  WatchedRank rank{{20, 12, 12, 4}};
  rank.system->note_start_of_mpi("");
  WatchedRank::spend(40, 30, 10);
  rank.main().add(metric::mpi_time, 8);
  WatchedRank::spend(40, 0, 0, 10);
  return rank.profile();
}

TEST(Account, ItsPartsAddUpToTheProcess) {
  const Profile profile = run_with_every_part();
  EXPECT_THAT(account_of(profile),
              ElementsAre(FieldsAre("start_up", 16), FieldsAre("compute", 24), FieldsAre("mpi", 6),
                          FieldsAre("beside_threads", 10), FieldsAre("no_core", 14),
                          FieldsAre("blocked", 30), FieldsAre("unknown", 0)));
  EXPECT_THAT(format_named("analysis").draw(profile), HasSubstr(R"("seconds": 100,
 "account": {"start_up": 16, "compute": 24, "no_core": 14, "blocked": 30, "unknown": 16})"));
  const std::string overview = format_named("overview").draw(profile);
  EXPECT_THAT(overview, HasSubstr("  " + std::string(15, '>') + std::string(23, '#') + "======~"));
  EXPECT_THAT(overview, HasSubstr("  > start-up 16%  # computing 24%  = in MPI 6"));
  EXPECT_THAT(ids_found(profile), ElementsAre("blocked", "start-up"));
}

TEST(Account, AnMpiThatSleepsIsNoBlockedProgram) {
  WatchedRank rank{{}};
  WatchedRank::spend(100, 1);
  rank.main().add(metric::mpi_time, 99);
  EXPECT_EQ(seconds_of(account_of(rank.profile()), part::mpi), 99);
  EXPECT_THAT(ids_found(rank.profile()), IsEmpty());
}

TEST(Account, WithoutMpisTimesAJobMayHaveBeenInItAtAnyMoment) {
  Profile profile = run_with_every_part();
  profile.run.counts_mpi = false;
  profile.run.job_size = 2;
  EXPECT_THAT(account_of(profile), ElementsAre(FieldsAre("no_core", 14), FieldsAre("unknown", 86)));
}

TEST(Account, RanksThatFinishEarlyWaitInMpi) {
  const auto rank_working = [](Rank number, Ticks seconds) {
    WatchedRank rank{{}};
    WatchedRank::spend(seconds, static_cast<double>(seconds));
    return rank.profile(number, 2);
  };
  const Profile job = merge(rank_working(0, 100), rank_working(1, 40), {});
  EXPECT_EQ(seconds_of(account_of(job), part::compute), 70);
  EXPECT_EQ(seconds_of(account_of(job), part::mpi), 30);
  EXPECT_EQ(mpi_seconds_of(job), 30);
}

TEST(Account, TheTimeAfterMpiIsPartOfTheRunButNotOfTheLog) {
  Rig later;
  later.run(later.event("Output"), 150);
  Rig::pass(50);
  const Profile of_later = later.snapshot();
  const Profile whole = with_shut_down(run_with_every_part(), of_later);
  EXPECT_EQ(whole.total[metric::time].max, 80);
  EXPECT_EQ(run_seconds(whole), 300);
  EXPECT_EQ(seconds_of(account_of(whole), part::shut_down), 200);
  EXPECT_EQ(seconds_of(account_of(whole), part::blocked), 30);
  const Finding first = findings_of(whole).at(0);
  EXPECT_THAT(std::tie(first.id, first.seconds, first.event),
              FieldsAre("shut-down", 200, "Output"));
}

TEST(SystemUsage, AReadingThatFailsLeavesItsTimeToTheNext) {
  WatchedRank rank{{}};
  WatchedRank::spend(10, 5, 5);
  const double before = std::exchange(WatchedRank::usage.main_no_core, unknown);
  rank.main().push_stage(rank.stage("Solve"));
  WatchedRank::usage.main_no_core = before;
  WatchedRank::spend(10, 5, 5);
  EXPECT_EQ(rank.profile().stages[1].total[metric::no_core_time].sum, 5);
}

TEST(Account, TheGateCountsStartUpOnlyIfBothSidesHave) {
  const auto run = [](double start_up, bool is_counted) {
    WatchedRank rank{{start_up, 0, 0, 0}, is_counted};
    WatchedRank::spend(10, 10);
    return rank.profile();
  };
  const auto times = [](const Profile& before, const Profile& after) {
    const Shift shift = compare(std::array{before, after}, 1, {}).changes.front()[Figure::time];
    return std::pair{shift.before, shift.after};
  };
  EXPECT_THAT(times(run(1, true), run(20, true)), FieldsAre(11, 30));
  EXPECT_THAT(times(run(20, false), run(20, true)), FieldsAre(10, 10));
}

// Of 100 s. `describe` gets a rank's host, which has one busy thread on a CPU of its own.
Profile job_on_hosts(std::int32_t ranks, std::int32_t on_each,
                     const std::function<void(Host&, Rank)>& describe) {
  Profile job;
  for (Rank rank = 0; rank < ranks; ++rank) {
    Rig rig;
    rig.run(rig.event("Work"), 100);
    Profile own = rig.snapshot(rank);
    Host& host = own.hosts.emplace_back();
    host.name = "node" + std::to_string(rank / on_each);
    host.first_rank = rank;
    host.cpus = std::to_string(rank % on_each);
    host.cpu_quotas = host.memory_limits = {{}};
    host.work = 60;
    describe(host, rank);
    host.least_work = host.work;
    own.placements.push_back({rank, host.name, host.cpus, host.busy_threads});
    job = merge(std::move(job), std::move(own), {});
  }
  return job;
}

TEST(Hosts, AnAllowanceCountsOnceForAllRanksInItsGroup) {
  const Profile job = job_on_hosts(4, 4, [](Host& host, Rank rank) {
    host.memory = 100;
    host.memory_limits = {{1 + rank % 2, 30}};
    host.peak_resident = 10;
  });
  ASSERT_EQ(job.hosts.size(), 1);
  EXPECT_EQ(job.hosts[0].cpus, "0-3");
  EXPECT_EQ(job.hosts[0].peak_resident, 40);
  EXPECT_EQ(job.hosts[0].memory_limit(), 60);
  EXPECT_TRUE(std::isinf(job.hosts[0].cpu_quota()));
}

TEST(Hosts, WaitingForACoreIsToldByItsCause) {
  const auto finding_with = [](const std::function<void(Host&, Rank)>& describe) {
    const std::vector<Finding> found = findings_of(job_on_hosts(8, 4, [&](Host& host, Rank rank) {
      host.longest_wait = rank >= 4 ? 50 : 0;
      describe(host, rank);
    }));
    EXPECT_EQ(found.at(0).id, "shared-cores");
    EXPECT_EQ(found.at(0).seconds, 50);
    return std::pair{found.at(0).ranks.text(), found.at(0).what};
  };
  EXPECT_THAT(finding_with([](Host& host, Rank rank) { host.cpus = rank == 6 ? "1" : host.cpus; }),
              FieldsAre("5-6", HasSubstr("share CPU 1 on 'node1'")));
  EXPECT_THAT(finding_with([](Host& host, Rank rank) { host.busy_threads = rank == 7 ? 16 : 1; }),
              FieldsAre("7", HasSubstr("16 busy threads of rank 7 share CPU 3")));
  EXPECT_THAT(finding_with([](Host& host, Rank) {
                host.cpu_quotas = {{9, 2}};
              }),
              FieldsAre("4-7", HasSubstr("only 2 cores")));
  EXPECT_THAT(finding_with([](Host&, Rank) {}), FieldsAre("4-7", HasSubstr("Other processes")));
}

TEST(Hosts, OneIsSlowOnlyIfAllItsRanksAreAndTheyHaveNoMoreToDo) {
  const auto job = [](std::int32_t ranks, Rank last_slow, double slow_flops, double flops) {
    return job_on_hosts(ranks, 2, [=](Host& host, Rank rank) {
      const bool is_slow = rank >= 2 && rank <= last_slow;
      host.work = is_slow ? 90 : 60;
      host.flops = is_slow ? slow_flops : flops;
    });
  };
  const std::vector<Finding> found = findings_of(job(4, 3, 1e9, 1e9));
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].id, "slow-host");
  EXPECT_EQ(found[0].seconds, 30);
  EXPECT_THAT(found[0].what, HasSubstr("'node1'"));
  EXPECT_THAT(ids_found(job(6, 3, 0, 0)), ElementsAre("slow-host"));
  EXPECT_THAT(ids_found(job(4, 3, 0, 0)), IsEmpty());
  EXPECT_THAT(ids_found(job(6, 2, 1e9, 1e9)), IsEmpty());
  EXPECT_THAT(ids_found(job(6, 3, 1.5e9, 1e9)), IsEmpty());
}

TEST(ControlGroups, TheTightestAboveTheProcessCountsInEitherVersion) {
  namespace fs = std::filesystem;
  const std::string root = testing::TempDir() + "groups" + std::to_string(getpid());
  for (const auto& [file, text] : {std::pair{"/two/job/cpu.max", "150000 100000"},
                                   {"/two/job/memory.max", "4000"},
                                   {"/two/job/step/cpu.max", "max 100000"},
                                   {"/two/job/step/memory.max", "8000"},
                                   {"/cpu/cpu.cfs_quota_us", "50000"},
                                   {"/cpu/cpu.cfs_period_us", "100000"},
                                   {"/memory/memory.limit_in_bytes", "9223372036854771712"}}) {
    fs::create_directories(fs::path{root + file}.parent_path());
    std::ofstream{root + file} << text << '\n';
  }
  const std::string mounts = "30 2 0:26 / " + root + "/two rw - cgroup2 cgroup2 rw\n" +
                             "31 2 0:27 /box " + root + "/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" +
                             "32 2 0:28 /box " + root + "/memory rw - cgroup cgroup rw,memory\n";
  const kernel::Limits two = kernel::limits_of("0::/job/step\n", mounts);
  EXPECT_EQ(two.cores.amount, 1.5);
  EXPECT_EQ(two.memory.amount, 4000);
  const kernel::Limits one = kernel::limits_of("5:memory:/box\n4:cpu,cpuacct:/box\n", mounts);
  EXPECT_EQ(one.cores.amount, 0.5);
  EXPECT_EQ(one.memory, Allowance{});
  EXPECT_EQ(kernel::limits_of("4:cpu:/elsewhere\n", mounts).cores, Allowance{});
  fs::remove_all(root);
}

TEST(Provenance, SecretsAreMaskedAndTheRestIsLeft) {
  for (const auto& [given, masked] : std::vector<std::pair<Words, Words>>{
           {{"--password", "a b", "-n", "4"}, {"--password", "***", "-n", "4"}},
           {{"--db-password=a b:c", "API_KEY=7"}, {"--db-password=***", "API_KEY=***"}},
           {{"https://ann:p@ss@host/a?token=x&b=1"}, {"https://***@host/a?token=***"}},
           {{"-c", "login(secret='a b'); run()"}, {"-c", "login(secret='***'); run()"}},
           {{"-ksp_type cg -auth_token t1 -n 2"}, {"-ksp_type cg -auth_token *** -n 2"}},
           {{"Authorization: Bearer abc"}, {"Authorization: Bearer ***"}},
           {{"ghp_" + std::string(20, 'a'), "aB3" + std::string(21, 'x')}, {"***", "***"}}})
    EXPECT_EQ(with_secrets_masked(given), masked);
  const Words harmless{"-in",    "/scratch/Run2024/LongNameOfTheMesh_v3.h5", "--passes",     "3",
                       "bypass", "--commit=" + std::string(40, 'a'),         "--max-tokens", "9",
                       ""};
  EXPECT_EQ(with_secrets_masked(harmless), harmless);
}

TEST(Provenance, OnlyListedVariablesAreKept) {
  const std::array<const char*, 7> variables{
      "PETSC_OPTIONS=-a 1 -key k", "HOME=/home/ann", "OMP_",
      "OMP_NUM_THREADS=4",         "OMP_SECRET=s",   "SLURM_JOB_ID=77"};
  setenv("SLURM_JOB_ID", "77", 1);
  const Provenance found = provenance_in(variables.data());
  unsetenv("SLURM_JOB_ID");
  EXPECT_EQ(found.scheduler_job, "77");
  EXPECT_THAT(found.environment,
              ElementsAre(FieldsAre("OMP_NUM_THREADS", "4"), FieldsAre("OMP_SECRET", "***"),
                          FieldsAre("PETSC_OPTIONS", "-a 1 -key ***")));
}

}  // namespace
}  // namespace flopwatch::impl
