#include <numeric>
#include <random>
#include <thread>

#include "analysis/over_time.hpp"
#include "profile/bytes.hpp"
#include "reading.hpp"
#include "reports/formats.hpp"
#include "stepping_rank.hpp"

namespace flopwatch::impl {
namespace {

using testing::Each;
using testing::FieldsAre;

const SpanSeries& series_of(const Profile& profile, std::string_view event) {
  const auto found = std::ranges::find(profile.spans.events, event, &SpanSeries::name);
  if (found == profile.spans.events.end()) throw std::out_of_range{std::string{event}};
  return *found;
}

// Each listed event has its own totals, and the others have the rest.
void expect_spans_to_add_up(const Profile& profile) {
  std::map<std::pair<std::string, std::string>, std::array<double, 2>> left;
  for (const StageProfile& stage : profile.stages) {
    for (const auto& [event, cell] : stage.events)
      left[{stage.name, profile.events[event].name}] = {cell[metric::count].sum,
                                                        cell[metric::flops].sum};
  }
  std::array<double, 2> of_others{};
  for (const SpanSeries& event : profile.spans.events) {
    const std::array sums{std::reduce(event.count.begin(), event.count.end()),
                          std::reduce(event.flops.begin(), event.flops.end())};
    if (event.name.empty()) {
      of_others = sums;
    } else {
      EXPECT_EQ(sums, left.extract({event.stage, event.name}).mapped()) << event.name;
    }
  }
  for (const auto& [name, totals] : left)
    of_others = {of_others[0] - totals[0], of_others[1] - totals[1]};
  EXPECT_THAT(of_others, ElementsAre(0, 0));
  EXPECT_EQ(profile.spans.figure(span_figure::flops)->total(), profile.total[metric::flops].sum);
  EXPECT_TRUE(profile.spans.is_consistent());
}

TEST(Spans, AFewStepsHaveOneEachAndWhatFollowsHasTheLast) {
  const Profile profile = stepping_job(1, [](SteppingRank& rank, Rank) {
    rank.work("Set-up", 2048);
    for (int i = 1; i <= 3; ++i) {
      rank.work("Solve", Ticks{1024} * i, 10 * i);
      SteppingRank::memory += 1e6;
      rank.step();
    }
    rank.work("Output", 512);
  });
  EXPECT_THAT(series_of(profile, "Solve").flops, ElementsAre(10, 20, 30, 0));
  EXPECT_THAT(profile.spans.figure(span_figure::time)->sum, ElementsAre(3, 2, 3, 0.5));
  EXPECT_THAT(profile.spans.figure(part::compute)->sum, ElementsAre(3, 2, 3, 0.5));
  EXPECT_THAT(profile.spans.figure(span_figure::resident)->sum,
              ElementsAre(101e6, 102e6, 103e6, 103e6));
  const std::string csv = format_named("steps").draw(profile);
  EXPECT_THAT(csv, testing::StartsWith("first_step,steps,start,stage,event,count,time,flops,"));
  for (const char* row : {"\n0,1,0,Main Stage,Set-up,1,2,0,", "\n2,1,5,Main Stage,Solve,1,3,30,",
                          "\n3,0,8,Main Stage,Output,1,0.5,0,"})
    EXPECT_THAT(csv, HasSubstr(row));
}

TEST(Spans, ManyStepsAddUpExactlyInABoundedProfile) {
  const Profile profile = marked_steps(200'000, [](SteppingRank& rank, int step) {
    rank.run(step % 100 == 0 ? rank.event("Rare") : 0, step % 1000 == 0 ? 1 : 0, step % 7);
  });
  expect_spans_to_add_up(profile);
  EXPECT_EQ(profile.spans.width, 4096);
  EXPECT_EQ(profile.spans.size(), 50);
  EXPECT_EQ(profile.steps.most, 200'000);
  EXPECT_EQ(std::reduce(profile.steps.steps.begin(), profile.steps.steps.end()), 200'000);
  EXPECT_EQ(series_of(profile, "Rare").count[1], 4096);
}

TEST(Spans, ManyEventsGetFewerSpansAndTheShortestShareARow) {
  for (const int events : {60, 200, 5000}) {
    const Profile profile = stepping_job(2, [=](SteppingRank& rank, Rank own) {
      for (int step = 0; step < 70; ++step) {
        for (int i = 0; i < events; i += step % 10 == 0 ? 1 : 50)
          rank.work(std::to_string(i + own), i == 50 ? 100 : i % 3, i);
        rank.step();
      }
    });
    expect_spans_to_add_up(profile);
    EXPECT_EQ(profile.spans.size(), events == 60 ? 36 : 10);
    EXPECT_EQ(std::ranges::count(profile.spans.events, "", &SpanSeries::name), events / 5000);
    Profile only_spans = stepping_job(1, [](SteppingRank&, Rank) {});
    only_spans.spans = profile.spans;
    EXPECT_LT(format_named("json").draw(only_spans).size(), 300'000);
  }
}

TEST(Spans, RecursionStagesAndOtherThreadsCountAsInTheSummary) {
  const Profile profile = marked_steps(4, [](SteppingRank& rank, int step) {
    Recorder& other = rank.logger.admit_thread();
    rank.main().push_stage(rank.stage("S"));
    rank.main().begin(rank.event("Outer"));
    rank.work("Outer", 1, 1);
    Rig::run(other, rank.event("Task"), 2, 10 * step);
    rank.main().end(rank.event("Outer"));
    rank.main().pop_stage();
    rank.logger.release_thread(other);
  });
  EXPECT_THAT(series_of(profile, "Outer").count, ElementsAre(1, 1, 1, 1, 0));
  EXPECT_THAT(series_of(profile, "Outer").flops, ElementsAre(1, 11, 21, 31, 0));
  EXPECT_THAT(series_of(profile, "Task").flops, ElementsAre(0, 10, 20, 30, 0));
  expect_spans_to_add_up(profile);
}

TEST(Spans, WithoutStepsTheyAreOfTimeFromTheStartOfMpi) {
  const Profile profile = stepping_job(2, [](SteppingRank& rank, Rank own) {
    rank.work_in_time("Import", 300 + Ticks{212} * own);
    rank.handler->note_start_of_mpi();
    rank.work_in_time("A", 1024);
    rank.work_in_time("B", Ticks{1024} * (own == 0 ? 2 : 9));
  });
  const Spans& spans = profile.spans;
  EXPECT_FALSE(spans.are_steps);
  EXPECT_EQ(spans.width, 4);
  EXPECT_EQ(spans.spread(*spans.figure(part::start_up), 0).max, 0.5);
  EXPECT_THAT(spans.spread(series_of(profile, "A"), 4), FieldsAre(0.25, 0.25, 0.5, -1, 0));
  EXPECT_EQ(series_of(profile, "A").sum[5], 0);
  EXPECT_EQ(spans.ranks[12], 2);
  EXPECT_THAT(spans.spread(series_of(profile, "B"), 20), FieldsAre(0.25, 0.25, 0.25, -1, 1));
  expect_spans_to_add_up(profile);
}

// Sums of the ranks' extremes in narrower spans would be 3 and 1 ticks a step.
TEST(Spans, ExtremesStayExactWhenALongerRankWidensThem) {
  const Profile profile = stepping_job(3, [](SteppingRank& rank, Rank own) {
    for (int step = 0; step < (own == 2 ? 200 : 41); ++step) {
      rank.work("A", own == 2 ? 2 : 1 + 2 * ((step + own) % 2));
      rank.step();
    }
  });
  EXPECT_EQ(profile.spans.width, 4);
  const Spread spread = profile.spans.spread(series_of(profile, "A"), 3);
  EXPECT_EQ(spread.min, 8 * SteppingRank::tick);
  EXPECT_EQ(spread.max, 8 * SteppingRank::tick);
  EXPECT_EQ(profile.steps.least, 41);
  EXPECT_EQ(profile.steps.most, 200);
}

using SavedSpans = Reads;

TEST_F(SavedSpans, RanksWithAnyNumbersOfStepsMergeInAnyOrder) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::minstd_rand random{seed + 1};
    std::vector<Profile> ranks;
    ranks.reserve(4);
    for (Rank rank = 0; rank < 4; ++rank) {
      ranks.push_back(stepping_rank(rank, [&](SteppingRank& own, Rank) {
        own.work_in_time("Start", 2 * static_cast<Ticks>(random() % 200));
        for (auto steps = random() % 4 == 0 ? 0 : random() % (1U << random() % 10); steps > 0;
             --steps) {
          own.work(std::to_string(random() % 5), 2 * static_cast<Ticks>(random() % 9), 3);
          own.step();
        }
      }));
    }
    const Profile chain = merge(merge(merge(ranks[0], ranks[1]), ranks[2]), ranks[3]);
    const Profile pairs =
        merge(merge(ranks[0], ranks[1]), profile_from_bytes(to_bytes(merge(ranks[2], ranks[3]))));
    EXPECT_EQ(format_named("steps").draw(chain), format_named("steps").draw(pairs)) << seed;
    expect_spans_to_add_up(chain);
    const Profile saved = read(format_named("json").draw(chain));
    EXPECT_TRUE(saved.spans == chain.spans && saved.steps == chain.steps) << seed;
  }
}

TEST_F(SavedSpans, ADamagedSeriesIsRefused) {
  Profile profile = marked_steps(3, [](SteppingRank& rank, int) { rank.work("A", 1); });
  profile.spans.events[0].count.pop_back();
  EXPECT_THAT(refusal(format_named("json").draw(profile)), HasSubstr("one value for each span"));
}

TEST(Spans, ASnapshotAddsUpWhileTheThreadSteps) {
  SteppingRank rank;
  std::atomic<bool> is_done{false};
  std::thread stepping{[&] {
    for (int i = 0; i < 20'000; ++i) {
      rank.work("A", 1);
      rank.step();
    }
    is_done = true;
  }};
  while (!is_done) {
    const Profile snapshot = rank.logger.snapshot(0);
    if (snapshot.spans.size() > 0) expect_spans_to_add_up(snapshot);
    for (const SpanSeries& event : snapshot.spans.events)
      EXPECT_THAT(event.count, Each(testing::Ge(0)));
  }
  stepping.join();
}

}  // namespace
}  // namespace flopwatch::impl
