#include "analysis/account.hpp"
#include "features/io/file_counter.hpp"
#include "profile/merge.hpp"
#include "reports/formats.hpp"
#include "watched_rank.hpp"

namespace flopwatch::impl {
namespace {

using testing::FieldsAre;

struct RankWithFiles : WatchedRank {
  RankWithFiles() : WatchedRank{{}} { logger.start(counter); }

  // On a core. The first of the calls takes all the time.
  void write(std::string_view path, int calls, std::uint64_t bytes, Ticks seconds) {
    for (int call = 0; call < calls; ++call)
      counter->count(&main(), counter->files().reach(path), {FileCall::Kind::write, bytes},
                     call == 0 ? seconds : 0);
    spend(seconds, static_cast<double>(seconds));
  }

  void call_mpi(const std::string& name, Ticks seconds, std::optional<FileCall> on_file = {}) {
    main().enter_mpi(event(name, registry.classes.add({"MPI"})));
    spend(seconds, static_cast<double>(seconds));
    if (on_file) main().tell(*on_file, "/shared");
    main().leave_mpi();
  }

  std::shared_ptr<io::FileCounter> counter = std::make_shared<io::FileCounter>(logger);
};

template <class Play>
Profile job_with_files(Play play) {
  Profile job;
  for (Rank number = 0; number < 2; ++number) {
    RankWithFiles rank;
    play(rank, number);
    job = merge(std::move(job), rank.profile(number, 2), {});
  }
  return job;
}

TEST(FileSizes, EachClassIsTenTimesTheLast) {
  for (const auto& [bytes, place] : std::initializer_list<std::pair<std::uint64_t, std::size_t>>{
           {0, 0}, {99, 0}, {100, 1}, {999, 1}, {1000, 2}, {9'999'999, 5}, {UINT64_MAX, 6}})
    EXPECT_EQ(size_class_of(bytes), place) << bytes;
}

TEST(FileCounters, ACallCountsForItsEventAndAnUnknownThreadsOnlyForTheStage) {
  RankWithFiles rank;
  rank.write("/a", 3, 10, 7);
  rank.counter->count(nullptr, rank.counter->files().reach("/a"), {FileCall::Kind::read, 500}, 100);
  const Profile profile = rank.profile();
  const auto figures = [](const Cell& cell) {
    return std::tuple{cell[metric::io_time].sum, cell[metric::writes].sum,
                      cell[metric::written_bytes].sum, cell[metric::read_bytes].sum};
  };
  EXPECT_THAT(figures(profile.stages[0].events.at(0)), FieldsAre(7, 3, 30, 0));
  EXPECT_THAT(figures(profile.total), FieldsAre(7, 3, 30, 500));
  EXPECT_EQ(profile.files.at(0).seconds, 107);
}

TEST(FileCounters, PastTheLimitsOfFilesAndNodesNoByteIsLost) {
  RankWithFiles rank;
  for (int i = 0; i < 3000; ++i) {
    const EventId event = rank.event(std::to_string(i));
    rank.main().begin(event);
    rank.write('/' + std::to_string(i), 1, 2, 1);
    rank.main().end(event);
    rank.write("/log", 1, 1000, 1);
  }
  rank.write('/' + std::string(400, 'x') + "/end", 1, 0, 500);
  const Profile profile = rank.profile();
  ASSERT_EQ(profile.files.size(), max_listed_files + 1);
  EXPECT_THAT(std::tie(profile.files[0].name, profile.files[0].seconds), FieldsAre("/log", 3000));
  EXPECT_EQ(profile.files[1].name, "..." + std::string(248, 'x') + "/end");
  EXPECT_EQ(sum_of(profile.files).written_bytes, 3'006'000);
  EXPECT_EQ(profile.total[metric::written_bytes].sum, 3'006'000);
}

TEST(FileFindings, OneRankWritesSmallPiecesWhileTheOtherWaits) {
  const Profile job = job_with_files([](RankWithFiles& rank, Rank number) {
    WatchedRank::spend(20, 20);
    number == 0 ? rank.write("/out", 2000, 8, 80) : rank.call_mpi("MPI_Barrier", 80);
  });
  const std::vector<Finding> found = findings_of(job);
  ASSERT_THAT(ids_found(job), ElementsAre("small-io", "serial-io"));
  EXPECT_EQ(found[0].what, "Rank 0 alone writes '/out', 8 B at a time, while the rest wait.");
  EXPECT_THAT(std::tie(found[0].seconds, found[0].event, found[0].file),
              FieldsAre(80, "Work", "/out"));
  EXPECT_FALSE(is_known(found[1].seconds)) << "the first has counted them";
  EXPECT_THAT(format_named("analysis").draw(job), HasSubstr(R"("compute": 20, "io": 40,)"));
}

TEST(FileFindings, MpisCallsOnFilesAreNoCommunication) {
  const Profile job = job_with_files([](RankWithFiles& rank, Rank /*number*/) {
    WatchedRank::spend(25, 25);
    rank.call_mpi("MPI_File_write_all", 75, FileCall{FileCall::Kind::write, 5'000'000});
  });
  EXPECT_THAT(ids_found(job), ElementsAre("io"));
  EXPECT_EQ(seconds_of(account_of(job), part::io), 75);
  EXPECT_EQ(seconds_of(account_of(job), part::mpi), 0);
  EXPECT_THAT(std::tie(job.files.at(0).ranks, job.files.at(0).written_bytes), FieldsAre(2, 1e7));
}

TEST(FileFindings, ManySmallCallsThatCostNothingAreNone) {
  EXPECT_THAT(ids_found(job_with_files([](RankWithFiles& rank, Rank /*number*/) {
                WatchedRank::spend(99, 99);
                rank.write("/out", 5000, 8, 1);
              })),
              IsEmpty());
}

TEST(FileFindings, OtherThreadsCallsCostWhatTheMainThreadWaitedForThem) {
  const auto found_with = [](double main_on_core) {
    RankWithFiles rank;
    for (int call = 0; call < 1000; ++call)
      rank.counter->count(nullptr, io::FileTable::of_others, {FileCall::Kind::write, 8}, 1);
    WatchedRank::spend(1000, main_on_core, 0, 1000);
    return ids_found(rank.profile());
  };
  EXPECT_THAT(found_with(0), ElementsAre("small-io"));
  EXPECT_THAT(found_with(1000), IsEmpty());
}

TEST(FileFindings, SleepingInFilesIsNoBlockedProgram) {
  RankWithFiles rank;
  rank.counter->count(&rank.main(), io::FileTable::of_others, {FileCall::Kind::sync}, 90);
  WatchedRank::spend(100, 10);
  EXPECT_THAT(ids_found(rank.profile()), ElementsAre("io"));
  EXPECT_THAT(findings_of(rank.profile())[0].advice, HasSubstr("Sync less often"));
  EXPECT_EQ(seconds_of(account_of(rank.profile()), part::blocked), 0);
}

}  // namespace
}  // namespace flopwatch::impl
