#include <limits>

#include "handlers/tree.hpp"
#include "made_up_cells.hpp"
#include "profile/merge.hpp"
#include "random_profile.hpp"
#include "reading.hpp"
#include "reports/formats.hpp"
#include "reports/json.hpp"

namespace flopwatch::impl {
namespace {

// Ranks with trees, odd names and odd numbers, merged within a budget that may bin them.
Profile any_profile(unsigned seed) {
  std::mt19937 random{seed};
  const auto bytes = [&] {
    constexpr std::array<std::string_view, 15> pieces{"a",
                                                      "<stdout>:",
                                                      "<petscroot>",
                                                      "--- PETSc Performance Summary: ---",
                                                      "\"",
                                                      "\\",
                                                      "\n",
                                                      "\xff",
                                                      "\xc3\xa9",
                                                      "\xf4\x8f\xbb\xbf",
                                                      std::string_view{"\0", 1},
                                                      "{[",
                                                      " named ",
                                                      "time",
                                                      "\xc2\xa0"};
    std::string text;
    for (auto count = random() % 4; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  const auto number = [&] {
    constexpr std::array odd{0.1,     -0.0,    1e-300,
                             1.5e300, 0x1p53,  123456789012345678e3,
                             -7.0,    unknown, std::numeric_limits<double>::infinity()};
    return odd[random() % odd.size()];
  };

  Profile job;
  const Budget budget = seed % 3 == 0 ? Budget::of_cells(20) : Budget{};
  for (Rank rank = 0, ranks = 1 + static_cast<Rank>(random() % 6); rank < ranks; ++rank) {
    Rig rig;
    rig.logger.start(std::make_shared<Tree>(rig.logger));
    const ClassId group = rig.registry.classes.add({bytes()});
    for (auto calls = random() % 6; calls > 0; --calls) {
      const EventId event = rig.event(bytes(), group);
      const StageId stage = rig.stage(bytes());
      rig.main().push_stage(stage);
      rig.main().begin(event);
      rig.main().add_gpu_flops(0.1 * static_cast<double>(random() % 100));
      rig.main().add_to_counter(rig.registry.counters.add({bytes(), no_id, bytes()}), 1.0 / 3);
      rig.main().tell_of_object({1, group, nullptr, 0, nullptr, {}}, true);
      if (seed % 2 == 0) rig.logger.sites().annotate(event, stage, metric::first_dof, number());
      Rig::run(rig.logger.admit_thread(), event, 1);
      if (random() % 3 != 0) rig.main().end(event);
      rig.logger.show_stage(stage, random() % 5 != 0);
    }
    job = merge(std::move(job), seed % 5 == 0 ? random_profile(rank, seed) : rig.snapshot(rank),
                budget);
  }
  job.run = {bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             bytes(),
             1e-8 / 3,
             2e-8 / 7,
             4e-9 / 3,
             1.5,
             job.ranks(),
             random() % 2 == 0,
             random() % 2 == 0,
             random() % 2 == 0,
             random() % 2 == 0,
             0.5,
             {{bytes(), bytes(), bytes()}},
             bytes(),
             random() % 2 == 0 ? std::optional<int>{} : static_cast<int>(random() % 256),
             random() % 2 == 0,
             bytes()};
  if (seed % 2 == 0) {
    job.stacks = {job.ranks(), 100, {bytes()}, {{bytes(), bytes()}}, {{ScopeKind::stage, bytes()}},
                  {{}},        {}};
    for (std::uint32_t i = 1; i < 20; ++i) {
      const auto kind = static_cast<ScopeKind>(random() % scope_kind_names.size());
      job.stacks.scopes.push_back(
          {kind, bytes(), i % 2 == 0 ? 0 : no_position, bytes(), 3, 1, uniform_spread(0.5, 0)});
      job.stacks.nodes.push_back({static_cast<std::uint32_t>(random() % i),
                                  i,
                                  {i, 7, bytes(), i % 3 == 0},
                                  {0.1 * i, 0.01, 1, 0.02, 0.03}});
    }
    job.traffic = {job.ranks(), 1, {{0, 1, 3, 24}, {1, 0, 1, 0}}, {1, 0, 0, 0, 3}, 2};
    job.communicators = {{bytes(), bytes(), 2, 1, 0.5, 0.25}};
    job.roles = {{1, "0", uniform_spread(1, 0), {{bytes(), 0.75}}},
                 {1, bytes(), uniform_spread(0, 1), {}}};
  }
  job.misuses.push_back({bytes(), 2, 1, 0, bytes()});
  job.metadata.push_back({bytes(), bytes(), true});
  return job;
}

std::string drawn(const Format& format, const Profile& profile) {
  try {
    return format.draw(profile);
  } catch (const std::invalid_argument& refusal) {
    return refusal.what();
  }
}

using SavedProfile = Reads;

TEST_F(SavedProfile, AnyProfileComesBackExactlyAndDrawsTheSameReports) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Profile original = any_profile(seed);
    const Profile copy = read(json_report(original));
    ASSERT_TRUE(copy == original) << "seed " << seed;
    for (const Format& format : formats())
      ASSERT_EQ(drawn(format, copy), drawn(format, original)) << format.name << ", seed " << seed;
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(SavedCounters, AreOnlyInTheRowsThatMovedThem) {
  const auto size_with = [](int counters) {
    Rig rig;
    for (int i = 0; i < counters; ++i) {
      const std::string name = std::to_string(i);
      rig.main().begin(rig.event(name));
      rig.main().add_to_counter(rig.registry.counters.add({name}), 1);
      rig.main().end(rig.event(name));
    }
    return json_report(rig.snapshot()).size();
  };
  EXPECT_LT(size_with(200), 11 * size_with(20));
}

TEST_F(SavedProfile, RowsAreCompactAndOnlyLongListsLeaveZerosOut) {
  Profile own = with_one_row(3, {{metric::time, 1250e-9}, {metric::sends, 2}});
  const auto add_row = [&] {
    own.stages[0].events[static_cast<std::uint32_t>(own.events.size())] = own.total;
    own.events.push_back({std::to_string(own.events.size()), ""});
  };
  while (own.events.size() < 1024) add_row();
  EXPECT_THAT(json_report(own), HasSubstr(R"("sends":{"min":0,)"));
  add_row();
  const std::string saved = json_report(own);
  EXPECT_THAT(saved, Not(HasSubstr(R"("sends":{"min":0,)")));
  EXPECT_THAT(saved,
              HasSubstr(R"("per_rank":{"rank":[3],"count":[1],"time":[1250e-9],"sends":[2]})"));
  EXPECT_TRUE(read(saved) == own);

  RankState& state = own.states.emplace_back();
  state.rank = 3;
  state.threads.emplace_back();
  EXPECT_THAT(json_report(own), Not(HasSubstr(R"("time":[1250e-9])")));
  EXPECT_TRUE(read(json_report(own)) == own);
}

TEST_F(SavedProfile, ALargeSummedTreeComesBackExactlyFromItsColumns) {
  Profile late = with_one_row(3);
  late.metrics.push_back({"time", "cells"});
  add_tree(late, 2050);
  late.tree.back().cell.add({{metric::first_counter, 0.5}});
  late.tree[1].cell.set_unknown(metric::flops);
  late.tree.push_back({no_parent, NodeKind::other_threads, 0, late.total});
  const Profile job = merge(job_with_tree(3, 2049), late);

  const std::string saved = json_report(job);
  EXPECT_THAT(saved, HasSubstr(R"("tree": [],)"));
  EXPECT_THAT(saved, HasSubstr(R"("time":{"spreads":[10000,[1,4,10,0,3],)"));
  EXPECT_THAT(saved, HasSubstr(R"("flops":{"nodes":[1],"spreads":[null]})"));
  EXPECT_THAT(saved, HasSubstr(R"("counters":{"time":{"nodes":[2049],"spreads":[0.5]}})"));
  EXPECT_TRUE(read(saved) == job);
  EXPECT_THAT(refusal(edited(saved, R"("parent":[null,0)", R"("parent":[null,1)")),
              HasSubstr(".tree_columns.parent[1] is out of range"));
  EXPECT_THAT(refusal(edited(saved, "[1,4,10,0,3]", "[1,4,10]")),
              HasSubstr(".tree_columns.time.spreads[1] has no 'min_rank'"));
  EXPECT_THAT(refusal(edited(saved, R"("nodes":[1])", R"("nodes":[1,2])")),
              HasSubstr(".tree_columns.flops.spreads is shorter than the list of nodes"));
}

TEST_F(SavedProfile, OneRanksLargeTreeHasColumnsOnlyInASnapshot) {
  Profile own = job_with_tree(1, 2049);
  EXPECT_THAT(json_report(own), Not(HasSubstr("tree_columns")));
  own.states.emplace_back().threads.emplace_back();
  EXPECT_THAT(json_report(own), HasSubstr("tree_columns"));
  EXPECT_TRUE(read(json_report(own)) == own);
}

TEST(SummedTree, KeepsItsTimesInEveryReport) {
  const Profile by_rank = job_with_tree(3, 3);
  const Profile summed = job_with_tree(3, 3, Budget::of_cells(9));
  ASSERT_TRUE(summed.tree_is_summed);
  for (const char* name : {"tree", "flamegraph"})
    EXPECT_EQ(format_named(name).draw(summed), format_named(name).draw(by_rank));
  const std::string xml = format_named("xml").draw(summed);
  for (const char* line : {"<avgvalue>0.02<", "<minvalue>0.01<", "<maxvalue>0.03<", "<maxloc>2<"})
    EXPECT_THAT(xml, HasSubstr(line));
}

TEST_F(SavedProfile, ComesInPiecesOfAboutAMebibyte) {
  const Profile job = job_with_tree(1, 8000);
  std::vector<std::size_t> kibibytes;
  std::string saved;
  write_json_report(job, [&](std::string_view piece) {
    kibibytes.push_back(piece.size() >> 10);
    saved += piece;
  });
  EXPECT_THAT(kibibytes, ElementsAre(1024, 1024, testing::Lt(1024)));
  EXPECT_TRUE(read(saved) == job);
}

TEST_F(SavedProfile, TheSentencesOfEarlierReleasesBecomeData) {
  Profile profile = with_one_row(0);
  profile.run.is_cut_short = true;
  profile.run.signal = "SIGTERM";
  profile.misuses = {Misuse::of_failed_calls(2, 0), {"another", 1, 1, 0}};
  std::string saved = json_report(profile);
  EXPECT_THAT(saved, HasSubstr(R"("early_end": "was cut short by SIGTERM")"));
  for (const char* added :
       {R"("cut_short": true, "signal": "SIGTERM", )", R"(, "id": "failed-call")"}) {
    ASSERT_THAT(saved, HasSubstr(added));
    saved = edited(saved, added, "");
  }
  EXPECT_TRUE(read(saved) == profile);
}

TEST_F(SavedProfile, ANewerVersionIsRefusedAndUnknownKeysAreNot) {
  const Profile profile = any_profile(1);
  const std::string saved = json_report(profile);
  EXPECT_THAT(refusal(edited(saved, "\"version\": 1,", "\"version\": 2,")),
              HasSubstr("format version 2, and this flopwatch reads up to 1"));
  EXPECT_TRUE(read(edited(saved, "\"per_rank\":", "\"joules\": {}, \"per_rank\":")) == profile);
}

TEST_F(SavedProfile, AMetricThatTheFileDoesNotListIsUnknown) {
  const Profile profile =
      read(edited(json_report(any_profile(1)), R"({"name": "mpi_time")", R"({"name": "other")"));
  EXPECT_FALSE(is_known(Row{profile}[metric::mpi_time].sum));
}

TEST_F(SavedProfile, DamageIsNamedByItsPath) {
  const std::string saved = json_report(random_profile(0, 1));
  EXPECT_THAT(refusal(edited(saved, "\"rank\": [0]", "\"rank\": [0, 1]")),
              HasSubstr(".total.per_rank does not cover as many ranks"));
  EXPECT_THAT(refusal(edited(saved, "\"visible\":true", "\"visible\":1")),
              HasSubstr(".stages[0].visible is not true or false"));
  EXPECT_THAT(refusal(edited(saved, "{\"stage\":\"", "{\"stage\":\"no ")),
              HasSubstr(".events[0].stage is not among the names"));
}

TEST_F(SavedProfile, NoCutIsMistakenForAWhole) {
  const std::string saved = json_report(random_profile(0, 1));
  for (std::size_t size = 40; size + 2 < saved.size(); size += 97)
    EXPECT_THAT(refusal(saved.substr(0, size)), HasSubstr("cut off"));
}

}  // namespace
}  // namespace flopwatch::impl
