// Logs as people really have them.
#include <sstream>

#include "handlers/tree.hpp"
#include "made_up_runs.hpp"
#include "reading.hpp"
#include "reports/formats.hpp"

namespace flopwatch::impl {
namespace {

std::string log_in(const char* format, Ticks seconds = 3) {
  return format_named(format).draw(made_up_run(2, [=](MadeUpRank& own, Rank rank) {
    own.logger.start(std::make_shared<Tree>(own.logger));
    own.main().push_stage(own.stage("Solve"));
    own.main().begin(own.event("Outer"));
    own.spend("Mat <Mult>", {.seconds = seconds + rank, .flops = 4e6, .count = 2});
    own.spend("Dot", {.seconds = 2 - rank, .in_mpi = 1 - rank});
    own.main().end(own.event("Outer"));
  }));
}

std::string each_line(const std::string& log, const std::string& before,
                      const std::string& after = "\n") {
  std::istringstream lines{log};
  std::string result;
  for (std::string line; std::getline(lines, line);)
    result.append(before).append(line).append(after);
  return result;
}

std::string as_utf16(const std::string& ascii, bool big_endian) {
  std::string result;
  for (const char letter : ascii)
    result += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return result;
}

struct AnyFormat : Reads, testing::WithParamInterface<const char*> {
  const std::string log = log_in(GetParam());
};

TEST_P(AnyFormat, HasTheTimes) {
  const Profile profile = read(log);
  EXPECT_NEAR(event_of(profile, "Mat <Mult>").mean(metric::time), 3.5, 1e-4);
  EXPECT_NEAR(Row{profile}.seconds(), 5, 1e-4);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(AnyFormat, ReadsTheSameInAnyWrapping) {
  std::string squeezed = log;
  while (squeezed.find("  ") != std::string::npos) squeezed = edited(squeezed, "  ", " ");
  const std::string chatter =
      each_line(std::string(5000, '\n'), "Stage 3 of the file named mesh: residual 1.0e-03");
  const std::map<std::string, std::string> wrappings{
      {"buried", chatter + log + chatter},
      {"after a long line", std::string(400'000, '.') + '\n' + log},
      {"CRLF", each_line(log, "", "\r\n")},
      {"CR", each_line(log, "", "\r")},
      {"BOM", "\xef\xbb\xbf" + log},
      {"UTF-16LE", "\xff\xfe" + as_utf16(each_line(log, "", "\r\n"), false)},
      {"UTF-16BE", "\xfe\xff" + as_utf16(log, true)},
      {"after binary data", std::string(100'000, '\0') + '\n' + log},
      {"before other output", log + "done {1}\n"},
      {"e-mail", "You wrote:\n" + each_line(log, "> > ") + "Thanks\n"},
      {"Markdown", "See:\n\n```\n" + each_line(log, "    ") + "```\n"},
      {"srun", each_line(log, " 0: ", "\n12: step 1 2 3 4 5 6 7\n")},
      {"Open MPI", each_line(log, "[1,0]<stdout>:", "\n[1,1]<stdout>:hello\n")},
      {"MPICH", each_line(log, "[0] ")},
      {"CI", each_line(log, "2026-01-02T03:04:05.678Z \x1b[32m", "\x1b[0m\n")},
      {"squeezed", squeezed},
  };
  const Profile clean = read(log);
  for (const auto& [name, bytes] : wrappings) {
    SCOPED_TRACE(name);
    EXPECT_EQ(refusal(bytes), "it was read");
    EXPECT_TRUE(read(bytes) == clean);
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(AnyFormat, OfSeveralTheLastIsTakenUnlessAnotherIsChosen) {
  const std::string later = log_in(GetParam(), 9);
  EXPECT_TRUE(read(log + later) == read(later));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("it holds 2 logs")));
  options.log = 1;
  EXPECT_TRUE(read(log + later) == read(log));
  options.log = 3;
  EXPECT_THAT(refusal(log + later), HasSubstr("there is no log 3; it holds 2"));
}

INSTANTIATE_TEST_SUITE_P(Logs, AnyFormat,
                         testing::Values("text", "csv", "xml", "flamegraph", "json"));

using FindingLogs = Reads;

TEST_F(FindingLogs, RanksThatWriteAtOnceAreKeptApart) {
  std::istringstream first{log_in("text", 3)};
  std::istringstream second{log_in("text", 9)};
  std::string mixed;
  for (std::string a, b; std::getline(first, a) && std::getline(second, b);)
    mixed.append("0: ").append(a).append("\n1: ").append(b).append("\n");
  EXPECT_TRUE(read(mixed) == read(log_in("text", 9)));
}

TEST_F(FindingLogs, LineNumbersAreThoseOfTheInput) {
  const std::string log = edited(log_in("csv"), "Solve,Dot,0,1", "Solve,Dot,0,x");
  EXPECT_THAT(refusal(std::string(300'000, '\n') + "job\n" + each_line(log, "0: ", "\n1: hello\n")),
              HasSubstr("300012: 'x' under 'Count'"));
}

TEST_F(FindingLogs, ASavedProfileNeedsNoLineStructure) {
  const std::string log = log_in("json");
  // To the scanner, the line with this name would start a summary.
  const std::string name = "\"--- PETSc Performance\"";
  const Profile profile =
      read(edited(edited(log, "\": ", "\":"), R"("name":"Dot")", "\n\"name\"\n:" + name));
  EXPECT_EQ(event_of(profile, "--- PETSc Performance").seconds(), 2);
}

TEST_F(FindingLogs, AnOldFlameGraphHasNoRoot) {
  const Profile profile = read("A 1000000\nA;B 2000000\nA;B;A 4000000\n");
  EXPECT_EQ(event_of(profile, "A").seconds(), 7);
  EXPECT_EQ(event_of(profile, "B").seconds(), 6);
}

TEST_F(FindingLogs, ASummarysTitleShowsAnyOtherPrefix) {
  const std::string log = log_in("text");
  for (const char* prefix : {"test\tRun it\t2026-01-02T03:04:05Z ", "Mar 10 18:50:04 ", "app-1  | ",
                             "# ", "node7 0: "}) {
    EXPECT_TRUE(read(each_line(log_in("text", 9) + log, prefix)) == read(log)) << prefix;
  }
}

TEST_F(FindingLogs, ASortedFlameGraphIsStillOne) {
  EXPECT_EQ(Row{read("Main Stage;A 1000000\nMain Stage 2000000\nMain Stage;B 4000000\n")}.seconds(),
            7);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(FindingLogs, XmlCountsSurviveEarlierReports) {
  const Profile profile = read(
      "<petscroot><timertree><totaltime>1</totaltime><event><name>A</name><time><value>50</value></"
      "time>"
      "<ncalls><value>0.333333</value></ncalls><events><event><name>B</name><time><value>9</"
      "value></time>"
      "<ncalls><value>2000.</value></ncalls></event></events></event></timertree></petscroot>");
  EXPECT_EQ(event_of(profile, "A").calls(), 1);
  EXPECT_EQ(event_of(profile, "B").calls(), 2000);
}

TEST_F(FindingLogs, PetscsXmlEscapesNothing) {
  EXPECT_EQ(event_of(read(edited(log_in("xml"), "Mat &lt;Mult&gt;", "a<b & c")), "a<b & c").calls(),
            2);
}

TEST_F(FindingLogs, WhatIsNoLogIsCalledWhatItIs) {
  std::string deep_xml = "<petscroot><timertree><totaltime>1</totaltime>";
  for (int i = 0; i < 5000; ++i) deep_xml += "<event><time/><events>";
  const std::string open_xml = deep_xml;
  for (int i = 0; i < 5000; ++i) deep_xml += "</events></event>";
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "it is empty"},
           {" \n\n", "it is empty"},
           {"hello\n", "no log was found"},
           {std::string(100'000, '\0'), "binary"},
           {as_utf16(log_in("text"), false), "UTF-16 needs its byte-order mark"},
           {"\xfe\xff\xdc\x01\xdc\x01", "starts as UTF-16 text, but"},
           {"PK\x03\x04", "spreadsheet"},
           {"{\"a\": 1}", "not a profile saved by flopwatch"},
           {"<?xml version='1.0'?><a/>", "no <petscroot>"},
           {std::string(1'000'000, '['), "nested more than 2,100 deep"},
           {deep_xml + "</timertree></petscroot>", "nested more than 2,100 deep"},
           {open_xml, "cut off"},
           {"Main Stage 1\nMain Stage" + std::string(3000, ';') + " 1\n", "more than 2,100 deep"},
           {"Main Stage;A 1\nMain Stage;B 2\n", "top of the flame graph is cut off"},
           {log_in("python"), "a report in Python"},
           {log_in("tree"), "a call tree for the terminal"}}) {
    EXPECT_THAT(refusal(bytes), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace flopwatch::impl
