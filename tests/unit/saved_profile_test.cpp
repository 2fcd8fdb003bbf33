#include <limits>

#include "handlers/tree.hpp"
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
  const std::size_t budget = seed % 3 == 0 ? 20 : default_rank_budget;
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
             job.ranks(),
             random() % 2 == 0,
             random() % 2 == 0,
             random() % 2 == 0,
             random() % 2 == 0,
             0.5,
             {{bytes(), bytes(), bytes()}},
             bytes(),
             random() % 2 == 0 ? std::optional<int>{} : static_cast<int>(random() % 256),
             bytes()};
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
  EXPECT_THAT(refusal(edited(saved, "\"visible\": true", "\"visible\": 1")),
              HasSubstr(".stages[0].visible is not true or false"));
  EXPECT_THAT(refusal(edited(saved, "{\"stage\": \"", "{\"stage\": \"no ")),
              HasSubstr(".events[0].stage is not among the names"));
}

TEST_F(SavedProfile, NoCutIsMistakenForAWhole) {
  const std::string saved = json_report(random_profile(0, 1));
  for (std::size_t size = 40; size + 2 < saved.size(); size += 97)
    EXPECT_THAT(refusal(saved.substr(0, size)), HasSubstr("cut off"));
}

}  // namespace
}  // namespace flopwatch::impl
