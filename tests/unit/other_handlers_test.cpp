#include "features/memory/memory.hpp"
#include "features/trace/trace.hpp"
#include "profile/merge.hpp"
#include "reports/per_rank.hpp"
#include "reports/text.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

using OtherHandlers = WithRig;

TEST_F(OtherHandlers, ATraceHasStagesAndThreadsAndSurvivesAStrayEnd) {
  std::vector<std::string> lines;
  logger.start(std::make_shared<Trace>(
      logger, 3, [&](std::string_view line, double) { lines.emplace_back(line); }));
  main().end(a);
  main().begin(a);
  main().push_stage(s);
  run(event("two\nlines"), 2);
  main().pop_stage();
  main().end(a);
  logger.admit_thread().updated().begin(b);
  EXPECT_THAT(lines, ElementsAre("[3] 0. Event begin: A\n", "  [3] 0. Stage push: S\n",
                                 "  [3] 0. Event begin: two\\nlines\n",
                                 "  [3] 2. Event end: two\\nlines\n", "  [3] 2. Stage pop: S\n",
                                 "[3] 2. Event end: A\n", "[3.1] 2. Event begin: B\n"));
}

TEST_F(OtherHandlers, ATracesIndentationGoesOnDeepening) {
  std::string last;
  logger.start(
      std::make_shared<Trace>(logger, 0, [&](std::string_view line, double) { last = line; }));
  for (int i = 0; i <= 100; ++i) main().begin(a);
  EXPECT_EQ(last.find('['), 200);
}

TEST_F(OtherHandlers, MemoryFillsItsFourColumns) {
  static MemoryUse use;
  use = {1e6, 10e6, 20e6};
  logger.start(std::make_shared<Memory>([] { return use; }));
  main().begin(a);
  use = {4e6, 15e6, 27e6};
  main().end(a);
  const std::string report = text_report(snapshot());
  EXPECT_THAT(report, HasSubstr("Mflop/s Mbytes Mbytes Mbytes Mbytes\n"));
  EXPECT_THAT(report, HasSubstr("     3      12       7       5\n"));
  EXPECT_THAT(report, HasSubstr("Memory (bytes):       2.700e+07"));
}

TEST_F(OtherHandlers, ObjectsAreCountedOverAllRanks) {
  const Object matrix{1, registry.classes.add({"Matrix"}), nullptr, 0, nullptr, {}};
  main().tell_of_object(matrix, true);
  main().push_stage(s);
  main().tell_of_object(matrix, false);
  const std::string report = text_report(merge(snapshot(0), snapshot(1)));
  EXPECT_THAT(report, HasSubstr("Objects:              1.000e+00"));
  EXPECT_THAT(report,
              HasSubstr("Stage 0: Main Stage\n\n              Matrix     2              0\n"));
  EXPECT_THAT(report, HasSubstr("Stage 1: S\n\n              Matrix     0              2\n"));
}

TEST_F(OtherHandlers, CsvKeepsEveryDigitAndRefusesBinnedRanks) {
  run(a, 2, 1234567);
  logger.sites().annotate(a, main_stage, metric::first_dof, 64);
  EXPECT_THAT(csv_report(snapshot()),
              HasSubstr("\nMain Stage,A,0,1,2.,0.,0.,0.,1234567.,64.,-1.,"));
  const Profile binned = merge(snapshot(0), snapshot(1), Budget::of_cells(1));
  EXPECT_THROW(csv_report(binned), std::invalid_argument);
  EXPECT_THROW(python_report(binned), std::invalid_argument);
}

}  // namespace
}  // namespace flopwatch::impl
