#include "reading.hpp"

namespace flopwatch::impl {
namespace {

const std::string csv_heading =
    "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP,"
    "dof0,dof1,dof2,dof3,dof4,dof5,dof6,dof7,e0,e1,e2,e3,e4,e5,e6,e7,2\n";
const std::string csv_rows =
    "Main Stage,summary,0,1,2.5,4.,64.,1.,1e+06\n"
    "Main Stage,Unused,0,0,0.,0.,0.,0.,0.\n"
    "Main Stage,Work,0,3,1.5,4.,64.,1.,1e+06\n"
    "Main Stage,summary,1,1,2.5,4.,64.,1.,0.\n"
    "Main Stage,Unused,1,0,0.,0.,0.,0.,0.\n"
    "Main Stage,Work,1,0,0.,0.,0.,0.,0.\n";

using CsvReading = Reads;

TEST_F(CsvReading, HasEachRanksFigures) {
  const Profile profile = read(csv_heading + csv_rows);
  EXPECT_EQ(profile.events.size(), 1);
  EXPECT_EQ(event_of(profile, "Work").cell().ranks, 1);
  EXPECT_EQ(event_of(profile, "Work")[metric::time].max, 1.5);
  EXPECT_EQ(Row{profile}.messages(), 4);
  EXPECT_EQ(Row{profile}[metric::flops].sum, 1e6);
}

TEST_F(CsvReading, AStageThatLacksEventsSeemsCutShort) {
  const std::string summaries = "S,summary,0,1,1.,0.,0.,0.,0.\nS,summary,1,1,1.,0.,0.,0.,0.\n";
  EXPECT_TRUE(read(csv_heading + csv_rows + summaries).is_incomplete());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("seems cut short")));
}

TEST_F(CsvReading, UnquotedCommasStayInTheirNames) {
  const Profile profile =
      read(csv_heading + edited(edited(csv_rows, "Main Stage", "P(4, 88),7"), "Work", "f(a,b),3"));
  EXPECT_EQ(event_of(profile, "f(a,b),3").stage_name(), "P(4, 88),7");
  EXPECT_EQ(event_of(profile, "f(a,b),3").calls(), 3);
}

TEST_F(CsvReading, AnOldOneHasNoCounts) {
  const Profile profile = read(edited(csv_heading, "Count,", "") +
                               "S,summary,0,2.,0.,0.,0.,0.\nS,W,0,1.,0.,0.,0.,5.\nS,summary,1,2.,0."
                               ",0.,0.,0.\nS,W,1,2.,0.,0.,0.,5.\n");
  EXPECT_FALSE(is_known(event_of(profile, "W").calls()));
  EXPECT_EQ(event_of(profile, "W").seconds(), 2);
}

TEST_F(CsvReading, WhatASpreadsheetSavesReadsTheSame) {
  const std::string csv = csv_heading + csv_rows;
  const std::string semicolons = edited(csv, ",", ";");
  for (const std::string& saved :
       {semicolons, edited(edited(semicolons, ".5", ",5"), ".", ""), edited(csv, ",", "\t"),
        edited(csv, "1e+06", "1.00E+06"), edited(csv, "\n", ",,,\r\n"),
        "A title\n\n" + csv + ",,,,,,,,\n",
        edited(edited(csv, "Work", "\"Work\""), "Stage Name", "\"Stage Name\"")}) {
    EXPECT_TRUE(read(saved) == read(csv)) << saved;
  }
}

TEST_F(CsvReading, WhatCouldBeMisreadIsRefused) {
  const std::string csv = csv_heading + csv_rows;
  EXPECT_THAT(refusal(edited(csv, "1e+06", "\"1,000\"")),
              HasSubstr("2: '1,000' under 'FLOP' is not a plain number"));
  EXPECT_THAT(refusal(edited(edited(edited(csv, ",", ";"), ".5", ",5"), "1e+06", "1.000")),
              HasSubstr("'1.000' under 'FLOP'"));
  EXPECT_THAT(refusal(csv + "Main Stage,Work,1,0,0.,0.,0.,0.,0.\n"),
              HasSubstr("8: this stage, event and rank have a row already"));
  for (std::size_t size = csv_heading.size(); size + 3 < csv.size(); ++size)
    EXPECT_NE(refusal(csv.substr(0, size)), "it was read") << size;
}

}  // namespace
}  // namespace flopwatch::impl
