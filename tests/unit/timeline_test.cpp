// From the recorder through a file to a trace writer.
#include "features/timeline/timeline.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <set>

#include "features/timeline/command/folder.hpp"
#include "features/timeline/command/rate_track.hpp"
#include "features/timeline/command/replay.hpp"
#include "features/timeline/settings.hpp"
#include "features/timeline/writer.hpp"
#include "rig.hpp"

namespace flopwatch::impl::timeline {
namespace {

constexpr Nanoseconds second = 1'000'000'000;

// Lists what it is told, with times in seconds.
struct Listing final : TraceWriter {
  void begin_rank(Rank /*rank*/, const IndexedRank& /*indexed*/) override {}
  void add_track(std::uint32_t /*slot*/, const Track& track) override {
    tracks.push_back(track.name);
  }
  void leave(std::uint32_t track, const Slice& slice) override {
    lines.push_back(fmt::format("{}{} {}-{}{}", track > 0 ? tracks[track] + ": " : "",
                                slice.label.name.text, slice.begin / second, slice.end / second,

                                slice.is_cut_short ? " open" : ""));
  }
  void sample(const Label& gauge, Nanoseconds time, double value) override {
    lines.push_back(fmt::format("{} is {} at {}", gauge.name.text, value, time / second));
  }
  void spread_work(const Label& metric, double amount, Nanoseconds from, Nanoseconds to) override {
    work.push_back(
        fmt::format("{} {} {}-{}", amount, metric.name.text, from / second, to / second));
  }
  void finish() override {}

  std::vector<std::string> tracks;
  std::vector<std::string> lines;
  std::vector<std::string> work;
  std::vector<std::string> messages;
};

struct TimelineTest : WithRig {
  TimelineTest() {
    std::string name = testing::TempDir() + "timeline-XXXXXX";
    folder = mkdtemp(name.data());
    recording->set_size_limit(1'000'000'000);
    writer.move_to({folder, "job", 0, 1, false});
    writer.start(recording);
    logger.start(recording);
  }
  ~TimelineTest() override {
    writer.finish(clock.now());
    std::filesystem::remove_all(folder);
  }

  Listing listed(const Cut& cut = {}) {
    writer.finish(clock.now());
    const auto ignore = [](const auto&) {};
    JobIndex index{files_of_job(folder, 0, ignore), cut, {folder, 512}, ignore, ignore};
    Listing listing;
    replay(index, listing, ignore);
    index.for_each_message([&](const Message& message) {
      listing.messages.push_back(
          fmt::format("{}>{}", message.send.entered / second, message.receive.done / second));
    });
    return listing;
  }

  // A call of MPI that takes a second, on a rank that talks to itself.
  static Ticket transfer(Recorder& thread, Transfer::Kind kind, Ticket ticket, std::int32_t tag) {
    thread.enter_mpi();
    pass(1);
    ticket = thread.updated().tell({kind, {Communicator::world_id}, 0, tag, 8, ticket});
    thread.leave_mpi();
    return ticket;
  }
  Ticket transfer(Transfer::Kind kind, Ticket ticket = 0) {
    return transfer(main(), kind, ticket, 0);
  }

  static constexpr auto send = Transfer::Kind::send;
  static constexpr auto post = Transfer::Kind::post;
  static constexpr auto receive = Transfer::Kind::receive;

  std::filesystem::path folder;
  // Its thread may outlast the test by a moment.
  TimelineWriter& writer = [this]() -> auto& {
    static auto* const all = new std::deque<TimelineWriter>;
    return all->emplace_back(registry, clock);
  }
  ();
  std::shared_ptr<Timeline> recording = std::make_shared<Timeline>(logger, writer.wake_event());
};

TEST(TimelineNumbers, ComeBackAtEveryLength) {
  for (int bits = 0; bits < 64; ++bits) {
    for (const std::uint64_t number : {std::uint64_t{1} << bits, (std::uint64_t{2} << bits) - 1}) {
      std::array<char, longest_number> bytes{};
      Unpacker from{{bytes.data(), put_number(bytes.data(), number)}};
      EXPECT_EQ(from.number(), number);
      EXPECT_TRUE(from.empty());
    }
  }
  for (const double amount : {0.0, 3.0, 0.5, -2.25, 0x1p52, 0x1p300})
    EXPECT_EQ(amount_in(number_for(amount)), amount);
}

TEST_F(TimelineTest, HasCallsStagesAndWork) {
  const CounterId bytes = registry.counters.add({"Read"});
  main().push_stage(s);
  pass(1);
  main().begin(a);
  main().add_flops(10);
  run(b, 2, 5);
  main().add_to_counter(bytes, 0.5);
  main().sample(registry.gauges.add({"Queue"}), -4);
  pass(3);
  main().end(a);
  pass(1);
  main().add_flops(7);
  main().pop_stage();
  main().begin(b);
  pass(2);

  const Listing listing = listed();
  EXPECT_THAT(listing.lines, ElementsAre("B 1-3", "Queue is -4 at 3", "A 1-6", "S 0-7",
                                         "B 7-9 open", "Main Stage 0-9"));
  EXPECT_THAT(listing.work,
              ElementsAre("5 flops 1-3", "10 flops 1-6", "0.5 Read 1-6", "7 flops 6-7"));
}

TEST_F(TimelineTest, PutsACallThatDoesNotNestOnAnotherTrack) {
  for (int round = 0; round < 2; ++round) {
    main().begin(a);
    pass(1);
    main().begin(b);
    pass(1);
    main().end(a);
    pass(1);
    main().end(b);
  }
  const Listing listing = listed();
  EXPECT_THAT(listing.lines,
              ElementsAre("main thread, overlapping: A 0-2", "B 1-3",
                          "main thread, overlapping: A 3-5", "B 4-6", "Main Stage 0-6"));
  EXPECT_EQ(listing.tracks.size(), 2);
}

TEST_F(TimelineTest, CountsTheFlopsOfOtherThreadsOnce) {
  Recorder& with_calls = logger.admit_thread();
  Recorder& without = logger.admit_thread();
  main().begin(a);
  without.updated().add_flops(100);
  run(with_calls, b, 2, 30);
  main().end(a);
  EXPECT_THAT(listed().work, ElementsAre("100 flops 0-2", "30 flops 0-2"));
}

TEST_F(TimelineTest, RecordsACallToItsEndIfItBeganWhileOn) {
  main().begin(a);
  recording->switch_on(false);
  run(b, 1);
  main().end(a);
  main().begin(a);
  recording->switch_on(true);
  run(b, 1);
  main().end(a);
  EXPECT_THAT(listed().lines, ElementsAre("A 0-1", "B 1-2", "Main Stage 0-2"));
}

TEST_F(TimelineTest, KeepsToTheChosenStagesOnAllThreads) {
  recording->choose_stages({"S", "Absent"});
  Recorder& worker = logger.admit_thread();
  run(a, 1);
  run(worker, a, 1);
  main().push_stage(s);
  main().push_stage(t);
  run(b, 1);
  run(worker, b, 1);
  main().pop_stage();
  main().pop_stage();
  run(worker, a, 1);
  main().push_stage(t);
  run(a, 1);
  EXPECT_THAT(listed().lines, ElementsAre("B 2-3", "T 2-4", "S 2-4", "thread 1: B 3-4"));
  EXPECT_THAT(recording->stages_not_seen(), ElementsAre("Absent"));
}

TEST_F(TimelineTest, IsCutByTimeAndLength) {
  for (const Ticks seconds : {2, 3, 1, 4, 2}) run(a, seconds);
  EXPECT_THAT(listed({{}, 3 * second, 8 * second, 2 * second}).lines,
              ElementsAre("A 3-5", "A 6-8", "Main Stage 3-8"));
}

TEST_F(TimelineTest, StopsAtItsLimitAndCountsWhatItDropped) {
  recording->set_size_limit(20'000);
  for (int i = 0; i < 10'000; ++i) run(a, 1);
  const std::size_t kept = listed().lines.size() - 1;
  EXPECT_GT(kept, 4000);
  EXPECT_EQ(snapshot().total[metric::timeline_dropped].sum, 10'000 - kept);
  EXPECT_LT(file_size(*std::filesystem::directory_iterator{folder}), 20'000);
}

TEST_F(TimelineTest, PairsReceivesInTheOrderOfTheirPosting) {
  const Ticket first = transfer(post);
  const Ticket later = transfer(post);
  transfer(send);
  transfer(send);
  transfer(receive, later);
  transfer(receive, first);
  EXPECT_THAT(listed().messages, ElementsAre("2>6", "3>5"));
}

// Receives complete in any order, on either thread, and some are never seen to.
TEST_F(TimelineTest, PairsTrulyAmongMessagesThatAreLeftOut) {
  struct Flight {
    std::int32_t tag;
    std::optional<Ticks> left;  // if that is shown
    Ticket ticket = 0;
    bool post_is_shown = false;
  };
  std::mt19937 random{8};
  Recorder& worker = logger.admit_thread();
  std::array<std::deque<Flight>, 2> sent;  // by tag
  std::vector<Flight> posted;
  std::set<std::string> certain;
  std::set<std::string> possible;
  bool on = true;
  for (Ticks time = 0; time < 6000; ++time) {
    if (random() % 8 == 0) recording->switch_on(on = !on);
    Recorder& thread = random() % 2 == 0 ? main() : worker;
    const auto tag = static_cast<std::int32_t>(random() % sent.size());
    std::deque<Flight>& channel = sent[position(tag)];
    if (posted.size() > random() % 8) {
      std::swap(posted[random() % posted.size()], posted.back());
      const Flight flight = posted.back();
      posted.pop_back();
      const bool is_seen = random() % 8 != 0;
      transfer(thread, is_seen ? receive : Transfer::Kind::unseen_receive, flight.ticket,
               flight.tag);
      if (!is_seen || !on || !flight.left) continue;
      const std::string arrow = fmt::format("{}>{}", *flight.left, time + 1);
      possible.insert(arrow);
      if (flight.post_is_shown) certain.insert(arrow);
    } else if (channel.empty() || random() % 3 == 0) {
      transfer(thread, send, 0, tag);
      channel.push_back({tag, on ? std::optional{time} : std::nullopt});
    } else {
      posted.push_back({tag, channel.front().left, transfer(thread, post, 0, tag), on});
      channel.pop_front();
    }
  }
  EXPECT_GT(certain.size(), 100);
  const std::vector<std::string> listing = listed().messages;
  const std::set<std::string> found{listing.begin(), listing.end()};
  EXPECT_TRUE(std::includes(found.begin(), found.end(), certain.begin(), certain.end()));
  EXPECT_TRUE(std::includes(possible.begin(), possible.end(), found.begin(), found.end()));
}

TEST_F(TimelineTest, NeedsNoRoomForEachMessageThatIsLeftOut) {
  recording->switch_on(false);
  for (int i = 0; i < 10'000; ++i) {
    const Ticket ticket = transfer(post);
    transfer(send);
    transfer(receive, ticket);
  }
  recording->switch_on(true);
  transfer(send);
  transfer(receive);
  EXPECT_THAT(listed().messages, ElementsAre("30000>30002"));
  EXPECT_LT(file_size(*std::filesystem::directory_iterator{folder}), 5000);
}

TEST_F(TimelineTest, KeepsTheMessageThatALongProbeWaitedFor) {
  for (const Ticks seconds : {1, 5}) {
    transfer(send);
    main().enter_mpi();
    pass(seconds);
    const Ticket ticket = main().tell({post});
    main().leave_mpi();
    transfer(receive, ticket);
  }
  EXPECT_THAT(listed({.ranks = {}, .shortest = 2 * second}).messages, ElementsAre("3>10"));
}

TEST(TimelineClock, CorrectsSkewAndDrift) {
  const std::filesystem::path path = testing::TempDir() + "drift-" + std::to_string(getpid());
  const auto alignment = [](std::int64_t own, std::int64_t other) {
    return chunk_of(Alignment{{1000, 50 * second}, 1, {{own, other, 1, 0.25}}});
  };
  std::ofstream{path} << first_line << chunk_of(Identity{2, "", "", {7000, 0}, 1})
                      << alignment(7010, 1010) << alignment(7210, 1110);
  RankClock clock{RankFile{path}};
  std::filesystem::remove(path);
  EXPECT_EQ(clock.at(10), 60 * second);
  EXPECT_EQ(clock.at(110), 110 * second);
  EXPECT_EQ(clock.error_in_seconds(), 0.25);

  clock.delay_from(100 * second, 3);
  clock.delay_from(70 * second, 5);
  EXPECT_EQ(clock.at(10), 60 * second);
  EXPECT_EQ(clock.at(110), 110 * second + 5);
}

TEST(TimelineRates, SpreadAmountsOverTheirTime) {
  RateTrack track{0, 39, 4};
  track.add(20, 0, 20);
  track.add(10, 15, 25);
  track.add(5, 50, 60);
  std::vector<std::pair<Nanoseconds, double>> changes;
  track.for_each_change(
      [&](Nanoseconds time, double rate) { changes.emplace_back(time, rate / 1e9); });
  using testing::Pair;
  EXPECT_THAT(changes,
              ElementsAre(Pair(0, 1), Pair(10, 1.5), Pair(20, 0.5), Pair(30, 0), Pair(39, 0)));
}

TEST(TimelineOptions, TakeSizesAndRanks) {
  const auto limit = [](const char* name, const char* value, std::int32_t job_size = 1) {
    Options options;
    Problems problems;
    options.set({{name, value, ""}}, problems);
    return problems.empty() ? TimelineSettings{options}.size_limit_in(job_size) : -1;
  };
  EXPECT_EQ(limit("-log_timeline_limit", "1.5GB"), 1'500'000'000);
  EXPECT_EQ(limit("-log_timeline_limit", "2MiB"), 2 << 20);
  EXPECT_EQ(limit("-log_timeline_limit", "20000"), 20'000);
  for (const char* bad : {"", "5", "M", "5x", "5kk", "nan", "1e30"})
    EXPECT_EQ(limit("-log_timeline_limit", bad), -1) << bad;
  EXPECT_EQ(limit("-log_timeline", "folder", 10'000), 10'000'000);
  EXPECT_EQ(limit("-log_timeline_ranks", "150-999,0-99,50-149", 200), 500'000'000);
  for (const char* bad : {"", "1,", "3-1", "-1", "a", "1 2"})
    EXPECT_EQ(limit("-log_timeline_ranks", bad), -1) << bad;
}

}  // namespace
}  // namespace flopwatch::impl::timeline
