#include "runtime/options.hpp"

#include <fstream>

#include "rig.hpp"
#include "runtime/core_options.hpp"

namespace flopwatch::impl {
namespace {

struct Parsing : testing::Test {
  Options parse(std::string_view text, std::string_view from = source::environment) {
    Options options;
    options.set(parse_options(split_words(text, problems), from, problems), problems);
    return options;
  }
  Views views(const std::string& value) { return parse_views({"-log_view", value, ""}, problems); }

  Problems problems;
};

TEST_F(Parsing, TheLaterValueWins) {
  const Options options =
      parse(" -log_view :a.txt\n-log_strict -log_view ':b c.txt' -log_strict OFF");
  EXPECT_EQ(options[option::view].at(0).file.filename(), "b c.txt");
  EXPECT_FALSE(options[option::strict]);
  EXPECT_FALSE(options[option::per_rank]);
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(Parsing, ABadValueLeavesTheEarlierOneAndIsToldOnce) {
  Options options;
  EXPECT_EQ(options[option::threshold], default_threshold);
  for (const char* value : {"5", "-1", "-1"})
    options.set({{"-log_threshold", value, ""}}, problems);
  EXPECT_EQ(options[option::threshold], 5);
  EXPECT_THAT(problems, ElementsAre(HasSubstr("'-1'")));
}

// The table's cells, without their links and marks.
TEST(Options, AreDocumentedAsTheyAreDeclared) {
  std::ifstream page{FLOPWATCH_SOURCE_DIR "/docs/options.md"};
  std::vector<std::string> documented;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| `-")) continue;
    for (std::size_t link = 0; (link = line.find("](")) != std::string::npos;) {
      line.erase(link, line.find(')', link) + 1 - link);
      line.erase(line.rfind('[', link), 1);
    }
    std::erase(line, '`');
    documented.push_back(line);
  }
  std::vector<std::string> declared;
  for (const OptionSpec* spec : all_options()) {
    declared.push_back("| " + std::string{spec->name} + ' ' + std::string{spec->argument} + " | " +
                       description_of(*spec) + " |");
  }
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(declared));
}

TEST_F(Parsing, ACommandLineKeepsTheProgramsOwnWords) {
  const Options options =
      parse("-n 4 -log_strict mesh.dat -log_view -logo x -- -log_per_rank", source::command_line);
  EXPECT_THAT(options.all(), ElementsAre(Option{"-log_strict", "", "command line"},
                                         Option{"-log_view", "", "command line"}));
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(Parsing, ATypoNamesTheNearestOption) {
  parse("-log_veiw :x --log_strict -log_perrank stray -log_view=x");
  EXPECT_THAT(problems,
              ElementsAre(HasSubstr("mean -log_view?"), HasSubstr("mean -log_strict?"),
                          HasSubstr("mean -log_per_rank?"), HasSubstr("mean -log_view?")));
}

TEST_F(Parsing, StrayWordsAndOpenQuotesAreProblems) {
  parse("log_view 'x");
  EXPECT_THAT(problems, ElementsAre(HasSubstr("quote"), HasSubstr("'log_view'"), HasSubstr("'x'")));
}

TEST_F(Parsing, SpecsHaveAllTheirForms) {
  const Views all = views("ascii,:stderr,:/a.txt,ASCII:/b:Ascii_Info:append,bare.txt,");
  EXPECT_THAT(problems, IsEmpty());
  ASSERT_EQ(all.size(), 6);
  EXPECT_TRUE(all[0].file.empty());
  EXPECT_EQ(all[1].stream, STDERR_FILENO);
  EXPECT_EQ(all[2].file, "/a.txt");
  EXPECT_EQ(all[3].mode, WriteMode::append);
  EXPECT_EQ(all[4].file, std::filesystem::current_path() / "bare.txt");
  EXPECT_EQ(all[5].stream, STDOUT_FILENO);
}

TEST_F(Parsing, YesAndNoAreNoFiles) {
  EXPECT_THAT(views("false"), IsEmpty());
  EXPECT_TRUE(views("1").at(0).file.empty());
}

TEST_F(Parsing, ABadSpecNamesItsCauseAndFallsBackToStandardOutput) {
  for (const View& view : views(":a:ascii_matlab,:a::sideways,binary:a,:a:::")) {
    EXPECT_TRUE(view.file.empty());
  }
  EXPECT_THAT(problems,
              ElementsAre(HasSubstr("format 'ascii_matlab'"), HasSubstr("mode 'sideways'"),
                          HasSubstr("'binary:a'"), HasSubstr("':a:::'")));
}

}  // namespace
}  // namespace flopwatch::impl
