#include <random>

#include "made_up_cells.hpp"
#include "profile/merge.hpp"
#include "profile/printable.hpp"
#include "reports/text.hpp"
#include "reports/text_digits.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

auto has_line(const std::string& line) { return HasSubstr('\n' + line + '\n'); }

// Rank r: 2 s in Main Stage, then Solve with Work (3 (r + 1) s) and Talk (4 s, 1 s of it in MPI).
Profile rank_of_two(Rank rank) {
  Rig rig;
  const EventId work = rig.event("Work");
  const EventId talk = rig.event("Talk");
  rig.stage("Unused");
  Rig::pass(2);
  rig.main().push_stage(rig.stage("Solve"));
  for (int call = 0; call <= rank; ++call) rig.run(work, 3, 6e6);
  rig.main().begin(talk);
  rig.main().enter_mpi();
  Rig::pass(1);
  rig.main().leave_mpi();
  Rig::pass(3);
  rig.main().add(rank == 0 ? metric::sends : metric::receives, 10);
  rig.main().add(rank == 0 ? metric::sent_bytes : metric::received_bytes, 800);
  rig.main().add(metric::reductions, 5);
  rig.main().add_to_counter(rig.registry.counters.add({"Cells", no_id, "cells"}), 100 * (rank + 1));
  rig.main().end(talk);
  if (rank == 1) rig.main().begin(rig.event("Lone"));
  if (rank == 1) rig.main().end(work);
  Profile profile = rig.snapshot(rank);
  profile.run.job_size = 2;
  profile.run.counts_mpi = true;
  profile.metadata = {{"mesh", rank == 0 ? "coarse" : "fine"}};
  return profile;
}

TEST(TextDigits, AreThoseOfTheStandardLibrary) {
  std::vector<double> values{0, -0.0, -1.5, 1e300, 1e-300, unknown};
  std::mt19937 random{1};
  for (int exponent = -17; exponent <= 17; ++exponent) {
    const double power = std::pow(10, exponent);
    for (const double edge : {1.0, 1.5, 2.5, 1.25, 1.00005, 9.5, 9.95, 9.99995, 9.9999995}) {
      values.insert(values.end(), {std::nextafter(edge * power, 0), edge * power,
                                   std::nextafter(edge * power, 1e99)});
    }
    for (int i = 0; i < 100; ++i)
      values.push_back(power * std::uniform_real_distribution{1.0, 10.0}(random));
  }
  std::array<char, 400> room{};
  char* const first = room.data();
  char* const last = first + room.size();
  for (const double value : values) {
    for (const auto format : {std::chars_format::fixed, std::chars_format::scientific}) {
      for (int precision = 0; precision <= 7; ++precision) {
        const std::string own{first, write_digits(first, last, value, format, precision)};
        ASSERT_EQ(own,
                  std::string(first, std::to_chars(first, last, value, format, precision).ptr));
      }
    }
  }
}

TEST(TextReport, GivesTheShareOfFlopsThatOtherThreadsDid) {
  const Profile helped =
      with_one_row(0, {{metric::flops, 1500}, {metric::other_threads_flops, 1498}});
  const Profile alone = with_one_row(1, {{metric::flops, 500}});
  EXPECT_THAT(text_report(merge(helped, alone)),
              HasSubstr("  Stage and event  Flops  By other threads\n"
                        "  Main Stage\n"
                        "    Work            2000             74.9%\n"));
  EXPECT_THAT(text_report(alone), Not(HasSubstr("other threads")));
}

TEST(TextReport, HasPetscsColumnsAndFormulas) {
  const std::string report = text_report(merge(rank_of_two(0), rank_of_two(1)));
  // clang-format off
  for (const char* line : {
      "Time (sec):           1.200e+01     1.333   1.050e+01",
      "Flops:                1.200e+07     2.000   9.000e+06  1.800e+07",
      "Flops/sec:            1.000e+06     1.500   8.333e+05  1.667e+06",
      "MPI Msg Count:        5.000e+00     1.000   5.000e+00  1.000e+01",
      "MPI Msg Len (bytes):  4.000e+02     1.000   8.000e+01  8.000e+02",
      "MPI Reductions:       5.000e+00     1.000",
      " 0:      Main Stage: 2.0000e+00  19.0%  0.0000e+00   0.0%  0.000e+00   0.0%  0.000e+00        0.0%  0.000e+00   0.0%",
      " 2:           Solve: 8.5000e+00  81.0%  1.8000e+07 100.0%  1.000e+01 100.0%  8.000e+01      100.0%  5.000e+00 100.0%",
      "Event                Count      Time (sec)     Flop                              --- Global ---  --- Stage ----  Total",
      "                   Max Ratio  Max     Ratio   Max  Ratio  Mess   AvgLen  Reduct  %T %F %M %L %R  %T %F %M %L %R Mflop/s",
      "--- Event Stage 2: Solve",
      "Work                   2 2.0 6.0000e+00 2.0 1.20e+07 2.0 0.0e+00 0.0e+00 0.0e+00 43 100  0  0  0  53 100  0  0  0     3",
      "Talk                   1 1.0 4.0000e+00 1.0 0.00e+00 0.0 1.0e+01 8.0e+01 5.0e+00 38  0 100 100 100  47  0 100 100 100     0",
      "Lone                   1 0.0 0.0000e+00 0.0 0.00e+00 0.0 0.0e+00 0.0e+00 0.0e+00  0  0  0  0  0   0  0  0  0  0     0"}) {
    EXPECT_THAT(report, has_line(line));
  }
  // clang-format on
  EXPECT_THAT(report, Not(HasSubstr("Unused")));
}

TEST(TextReport, SaysWhatPetscsDoesNot) {
  const std::string report = text_report(merge(rank_of_two(0), rank_of_two(1)));
  // clang-format off
  for (const char* line : {
      "    Work           2 of 2  3.0000e+00  4.5000e+00  6.0000e+00             1    0.0%",
      "    Talk           2 of 2  4.0000e+00  4.0000e+00  4.0000e+00             0   25.0%",
      "    Lone           1 of 2  0.0000e+00  0.0000e+00  0.0000e+00             1    0.0%",
      "    Talk              10         800        10             800          10              0",
      "Counter 'Cells': 300 cells in all",
      "    Talk             300            200  7.5000e+01",
      "    Lone                    1              1",
      "  mesh: coarse (differs between ranks)"}) {
    EXPECT_THAT(report, has_line(line));
  }
  // clang-format on
  EXPECT_THAT(report, HasSubstr("1 time on rank 1: event 'Work' ended"));
}

TEST(TextReport, SaysWhenItCoversOnlyPartOfTheJob) {
  EXPECT_THAT(text_report(rank_of_two(1)), HasSubstr("only rank 1 of a job of 2 ranks"));
}

using Report = WithRig;

TEST_F(Report, WithNoEventsAndNoTimeIsValid) {
  for (const Profile& profile : {snapshot(), Profile{}}) {
    const std::string report = text_report(profile);
    EXPECT_THAT(report, HasSubstr("Mflop/s\n"));
    EXPECT_THAT(report, Not(testing::ContainsRegex("\\b(nan|inf)\\b")));
  }
}

TEST_F(Report, AnEventThatOutgrowsItsStageSaysSo) {
  main().begin(a);
  main().push_stage(s);
  run(b, 1);
  main().pop_stage();
  pass(1);
  main().end(a);
  EXPECT_THAT(text_report(snapshot()), HasSubstr("100  0  0  0  0 Multiple stages     0\n"));
}

TEST_F(Report, AStageThatAnyRankHidesIsLeftOut) {
  main().push_stage(s);
  run(a, 1);
  const Profile shown = snapshot(0);
  logger.show_stage(s, false);
  EXPECT_THAT(text_report(shown), HasSubstr("Stage 1: S"));
  EXPECT_THAT(text_report(merge(shown, snapshot(1))), Not(HasSubstr("Stage 1: S")));
}

TEST_F(Report, TheNameColumnIsAsWideAsItsNames) {
  const std::string stem(39, 'x');
  for (const std::string& name : {stem + '1', stem + '2', std::string{"Größe"}, std::string{"行列"},
                                  std::string(4096, 'y')}) {
    run(event(name), 1);
  }
  const std::string report = text_report(snapshot());
  const std::string numbers = "       1 1.0 1.0000e+00";
  for (const std::string& name : {stem + '1', stem + '2', "Größe" + std::string(35, ' '),
                                  "行列" + std::string(36, ' '), std::string(4096, 'y')}) {
    EXPECT_THAT(report, HasSubstr(('\n' + name).append(numbers)));
  }
  EXPECT_THAT(report, HasSubstr("\nEvent" + std::string(40, ' ') + "Count"));
}

TEST(Printable, EscapesWhatCouldBreakALineOrSteerATerminal) {
  EXPECT_EQ(printable("a\nb\x1b[0m\x7f"), "a\\nb\\x1b[0m\\x7f");
  EXPECT_EQ(printable("é∑😀 \\"), "é∑😀 \\");
  EXPECT_EQ(printable("\xff\xc0\xaf\xe2\x88"), "\\xff\\xc0\\xaf\\xe2\\x88");
  EXPECT_EQ(printable("\xc2\x9b\xed\xa0\x80"), "\\xc2\\x9b\\xed\\xa0\\x80");
}

}  // namespace
}  // namespace flopwatch::impl
