#include "readers/event_row.hpp"
#include "reading.hpp"
#include "reports/text.hpp"

namespace flopwatch::impl {
namespace {

// clang-format off
const std::string old_layout_top =
    "./app on a arch named host with 64 processors, by me Mon Jun 29 18:50:02 2015\n"
    "Using Petsc Release Version 3.5.2, Sep, 08, 2014\n"
    "                         Max       Max/Min        Avg      Total\n"
    "Time (sec):           1.000e+02      1.00000   1.000e+02\n"
    "Flops:                2.000e+09      2.00000   1.500e+09  9.600e+10\n"
    "MPI Messages:         1.000e+03      1.00000   1.000e+03  6.400e+04\n"
    "MPI Message Lengths:  1.000e+05      1.00000   1.000e+02  6.400e+06\n"
    "MPI Reductions:       5.000e+02      1.00000\n"
    "Summary of Stages:   ----- Time ------  ----- Flops -----  --- Messages ---  -- Message Lengths --  -- Reductions --\n"
    "                        Avg     %Total     Avg     %Total   counts   %Total     Avg         %Total   counts   %Total\n"
    " 0:      Main Stage: 6.0000e+01  60.0%  0.0000e+00   0.0%  3.200e+04  50.0%  2.500e+01       25.0%  0.000e+00   0.0%\n"
    " 2: P(4, 88): solve\n"
    ": 4.0000e+01  40.0%  9.6000e+10 100.0%  3.200e+04  50.0%  7.500e+01       75.0%  5.000e+02 100.0%\n"
    "------------------------------------------------------------\n"
    "Event                Count      Time (sec)     Flops                             --- Global ---  --- Stage ---   Total\n"
    "--- Event Stage 0: Main Stage\n"
    "--- Event Stage 2: P(4, 88): solve\n";
const std::string fused_row =
    "Level 1 solve         50 1.0 3.9000e+0112.5 2.00e+09 2.0 3.2e+04 1.5e+02 5.0e+02 20100 50 75100  50100100100100  2462\n";
// clang-format on
const std::string closing_rule = std::string(120, '-') + '\n';

using TextReader = Reads;

TEST_F(TextReader, ATableWithSignsOfBeingCutShortIsSaidToBe) {
  const std::string whole = old_layout_top + fused_row + closing_rule;
  EXPECT_FALSE(read(whole).is_incomplete());
  for (const std::string& cut : {edited(whole, fused_row, fused_row + "...\n"),
                                 edited(whole, fused_row, "[snip]\n" + fused_row),
                                 edited(whole, "--- Event Stage 2: P(4, 88): solve\n", "")}) {
    warnings.clear();
    EXPECT_TRUE(read(cut).is_incomplete());
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("seems cut short")));
  }
}

TEST_F(TextReader, TurnsTheFormulasOfAnOldLayoutRound) {
  const Profile profile = read(old_layout_top + fused_row + closing_rule);
  const Row row = event_of(profile, "Level 1 solve");
  EXPECT_EQ(profile.ranks(), 64);
  EXPECT_EQ(profile.run.version, "3.5.2");
  EXPECT_EQ(row.stage_name(), "P(4, 88): solve");
  EXPECT_EQ(row.calls(), 50);
  EXPECT_EQ(row[metric::time].max, 39);
  EXPECT_EQ(row[metric::time].min, 39 / 12.5);
  EXPECT_DOUBLE_EQ(row.mean(metric::time), 20);
  EXPECT_EQ(row[metric::flops].max, 2e9);
  EXPECT_EQ(row.messages(), 32'000);
  EXPECT_EQ(row.mean(metric::reductions), 500);
  EXPECT_EQ(Row{profile}.stages().back().message_bytes(), 4.8e6);
  EXPECT_THAT(text_report(profile),
              HasSubstr("50 1.0 3.9000e+01 12.5 2.00e+09 2.0 3.2e+04 1.5e+02 5.0e+02 20 100 50 75 "
                        "100  50 100 100 100 100  2462\n"));
}

TEST_F(TextReader, WhatALogDoesNotHoldIsUnknown) {
  const Profile profile = read(old_layout_top +
                               "OnGpu 7 1.0  n/a     n/a   2.00e+09 1.0 0.0e+00 0.0e+00 0.0e+00  0 "
                               " 0  0  0  0 Multiple stages n/a\n" +
                               closing_rule);
  const Row row = event_of(profile, "OnGpu");
  EXPECT_FALSE(is_known(row.seconds()));
  EXPECT_FALSE(is_known(row[metric::mpi_time].sum));
  EXPECT_EQ(row[metric::flops].max_rank, unknown_rank);
  EXPECT_FALSE(is_known(Row{profile}.stages().back()[metric::time].max));
  EXPECT_THAT(text_report(profile), Not(HasSubstr("nan")));
}

TEST(EventRow, ReadsEveryLayoutOfItsColumns) {
  const std::string start =
      "Name 5 1.0 1.0000e+00 1.0 1.00e+06 1.0 0.0e+00 0.0e+00 0.0e+00  1  2  3  4  5   6  7  8  9 "
      "10   77";
  const std::string memory = "    1       2       3      -4";
  const std::string gpu = "     88      2 4.00e+00    1 5.00e-01 100";
  for (const auto& [tail, memories, gpus] : {std::tuple{std::string{}, 0, 0},
                                             {memory, 4, 0},
                                             {gpu, 0, 6},
                                             {memory + gpu, 4, 6},
                                             {gpu + "  1.00e+00  2.00e+00", 0, 6}}) {
    const std::string line = start + tail;
    const auto row = read_event_row(line);
    ASSERT_TRUE(row) << line;
    EXPECT_EQ(
        std::tuple(row->mflops.value, row->of_stage[4].value, row->memory.size(), row->gpu.size()),
        std::tuple(77, 10, memories, gpus));
  }
  EXPECT_EQ(read_event_row("A 5 1.0  -nan-nan 1.00e+06 1.0 0.0e+00 0.0e+00 0.0e+00  1  2  3  4  5  "
                           " 6  7  8  9 10  -nan")
                ->flops.value,
            1e6);
  EXPECT_EQ(read_event_row("A 5 1.0 1.0000e+00 1.0 1.00e+06 1.0 0.0e+00 0.0e+00 0.0e+00  1  2  3  "
                           "4  5 1234  7  8  9 10  77")
                ->of_stage[0]
                .value,
            1234);
}

TEST(EventRow, TellsACountFromTheRatioThatRunsIntoIt) {
  const std::string rest =
      " 1.0000e+00 1.0 0.00e+00 0.0 0.0e+00 0.0e+00 0.0e+00  0  0  0  0  0   0  0  0  0  0     0";
  const auto count = [&](const std::string& start) {
    const std::string line = start + rest;
    const auto row = read_event_row(line);
    return row ? row->count.value : -1;
  };
  EXPECT_EQ(count("A 12512.5"), 125);
  EXPECT_EQ(count("A                  99999111.1"), 99'999);
  EXPECT_EQ(count("A 99999111.1"), -1);
}

TEST_F(TextReader, ADamagedRowIsReportedWithItsLine) {
  for (const auto& [from, to] : {std::pair{"3.9000e+01", "3.9O00e+01"},
                                 {"  2462", ""},
                                 {"  2462", "  2462 1"},
                                 {" 1.5e+02", ""}}) {
    const std::string table = edited(fused_row, from, to) + closing_rule;
    EXPECT_THAT(refusal(old_layout_top + table),
                HasSubstr("18: this row of the event table cannot be read: 'Level 1"))
        << from;
  }
  EXPECT_THAT(refusal(edited(old_layout_top, "60.0%", "") + closing_rule),
              HasSubstr("11: this row of the stages"));
  EXPECT_THAT(refusal(edited(old_layout_top, "9.600e+10", "x") + closing_rule),
              HasSubstr("5: this row of the totals"));

  options.keep_going = true;
  const Profile rest = read(old_layout_top + edited(fused_row, "50 1.0", "50") + "step done\n" +
                            fused_row + closing_rule);
  EXPECT_EQ(event_of(rest, "Level 1 solve").calls(), 50);
  EXPECT_EQ(rest.metadata.at(0).key, "incomplete");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("18: this row"),
                                    HasSubstr("19: this line in the event table is no row")));
}

TEST_F(TextReader, WrappedRowsAreJoinedAndRepeatedNamesKept) {
  const Profile profile =
      read(old_layout_top + edited(fused_row, " 1.5e+02", "\n1.5e+02") + fused_row + closing_rule);
  EXPECT_TRUE(event_of(profile, "Level 1 solve").cell() ==
              event_of(profile, "Level 1 solve (2)").cell());
}

TEST_F(TextReader, NoCutBeforeTheEndOfTheTablePassesUnnoticed) {
  const std::string whole = old_layout_top + fused_row;
  for (std::size_t size = 80; size <= whole.size(); ++size)
    ASSERT_THAT(refusal(whole.substr(0, size)), HasSubstr("cut off")) << size;
}

TEST_F(TextReader, ALaunchersRulesDoNotEndTheTable) {
  const std::string notice =
      std::string(74, '-') + "\nA rank was killed.\n" + std::string(83, '=') + '\n';
  EXPECT_THAT(refusal(old_layout_top + fused_row + notice),
              HasSubstr("18: the summary is cut off"));
  EXPECT_EQ(event_of(read(old_layout_top + closing_rule + notice + fused_row + closing_rule),
                     "Level 1 solve")
                .calls(),
            50);
}

TEST_F(TextReader, AWrappedHeadingIsJoined) {
  const std::string title =
      std::string(46, '-') + " PETSc Performance\nSummary: " + std::string(46, '-') + "\n\n";
  const std::string whole = old_layout_top + fused_row + closing_rule;
  EXPECT_TRUE(read(title + edited(whole, " with 64 processors, by me ",
                                  "\nwith 64 processors, by me\n")) == read(whole));
}

TEST_F(TextReader, OnlyCountsMakeARowOfObjects) {
  const Profile profile = read(old_layout_top + fused_row + closing_rule +
                               "Object Type  Creations  Destructions\n\n--- Event Stage 0: Main "
                               "Stage\n\n  Vector 5 4\n  exit codes -1 0\n");
  EXPECT_THAT(profile.stages[0].objects, testing::ElementsAre(ObjectCount{"Vector", 5, 4}));
}

TEST_F(TextReader, WithoutItsTopItNeedsTheRanks) {
  const std::string whole = old_layout_top + fused_row + closing_rule;
  EXPECT_EQ(read(whole.substr(whole.find("Using"))).ranks(), 64);
  const std::string table = whole.substr(whole.find("--- Event Stage 2"));
  EXPECT_THAT(refusal(table), HasSubstr("the top of the summary is cut off"));
  options.assumed_ranks = 64;
  EXPECT_EQ(event_of(read(table), "Level 1 solve")[metric::time].max, 39);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the totals are unknown")));
}

}  // namespace
}  // namespace flopwatch::impl
