#include "reports/layout.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace flopwatch::impl {
namespace {

TEST(Layout, FiguresAreRoundedAsPrintfDoes) {
  for (const double value : {0.0, -0.0, 0.49, 0.5, 0.51, 1.5, -0.2, 99.5, 1e300, HUGE_VAL}) {
    for (const std::size_t width : {0U, 1U, 3U}) {
      for (const int precision : {0, 1}) {
        std::string text;
        add_fixed(text, value, width, precision);
        EXPECT_EQ(text, fmt::format("{:{}.{}f}", value, width, precision));
      }
    }
  }
}

TEST(Layout, ExponentsAreWrittenAsPrintfDoes) {
  for (const double value : {0.0, -0.0, 1e-300, 0.995, -12.5, 1e300, HUGE_VAL}) {
    for (const int precision : {0, 1, 4}) {
      std::string text;
      add_scientific(text, value, precision);
      EXPECT_EQ(text, fmt::format("{:.{}e}", value, precision));
    }
  }
}

TEST(Layout, APercentageHasOneDecimalUnlessItIsUnknown) {
  EXPECT_EQ(percentage(1, 8), "12.5%");
  EXPECT_EQ(percentage(0, 8), "0.0%");
  EXPECT_EQ(percentage(1, 0), "0.0%");
  EXPECT_EQ(percentage(std::nan(""), 8), "n/a");
}

TEST(Layout, AnUnknownFigureKeepsItsColumn) {
  std::string text;
  add_fixed(text, std::nan(""), 5, 0);
  EXPECT_EQ(text, "  n/a");
}

TEST(Layout, ATableTakesShortRowsAndEmptyCells) {
  Table table{{"Name", "Calls", "Note"}};
  EXPECT_TRUE(table.empty());
  table.align_left_too(2);
  table.add({"Stage"});
  table.add({"Événement", "", "a|b"});
  table.add({"B", "1234567", "c"});
  EXPECT_EQ(table.text(),
            "  Name         Calls  Note\n"
            "  Stage\n"
            "  Événement           a|b\n"
            "  B          1234567  c\n");
  EXPECT_EQ(table.markdown(),
            "| Name | Calls | Note |\n"
            "|---|--:|---|\n"
            "| Stage |\n"
            "| Événement |  | a\\|b |\n"
            "| B | 1234567 | c |\n");
}

}  // namespace
}  // namespace flopwatch::impl
