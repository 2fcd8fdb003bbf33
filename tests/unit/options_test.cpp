#include "runtime/options.hpp"

#include "rig.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl {
namespace {

struct Parsing : testing::Test {
  Options parse(std::string_view text, std::string_view from = source::environment) {
    Options options;
    options.set(parse_options(split_words(text, problems), from, problems));
    return options;
  }
  Views views(const std::string& value) { return parse_views({"-log_view", value, ""}, problems); }

  Problems problems;
};

TEST_F(Parsing, TheLaterValueWins) {
  const Options options =
      parse(" -log_view :a.txt\n-log_strict -log_view ':b c.txt' -log_strict OFF");
  EXPECT_EQ(options.find("-log_view")->value, ":b c.txt");
  EXPECT_FALSE(options.flag("-log_strict"));
  EXPECT_FALSE(options.flag("-log_per_rank"));
  EXPECT_THAT(problems, IsEmpty());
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
