#include "system/files.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <iterator>

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

struct Files : testing::Test {
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  static std::string rest_of(std::ifstream stream) {
    return {std::istreambuf_iterator{stream}, {}};
  }
  auto entries() const { return std::distance(fs::directory_iterator{folder}, {}); }

  const fs::path folder = fs::temp_directory_path() / ("flopwatch-" + std::to_string(getpid()));
  const fs::path file = folder / "report";
};

TEST_F(Files, ReplacingLeavesAReaderWithTheOldTextAndKeepsPermissions) {
  ASSERT_FALSE(write_file(file, "old", WriteMode::replace));
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  std::ifstream reader{file};
  ASSERT_FALSE(write_file(file, "new", WriteMode::replace));
  ASSERT_FALSE(write_file(file, " more", WriteMode::append));
  EXPECT_EQ(rest_of(std::move(reader)), "old");
  EXPECT_EQ(rest_of(std::ifstream{file}), "new more");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, PiecesAreJoinedAndAFailureBetweenThemLeavesTheOldText) {
  const auto two_pieces = [](const TextSink& sink) {
    sink("one ");
    sink("two");
  };
  const auto failing = [](const TextSink& sink) {
    sink("half");
    throw std::bad_alloc{};
  };
  ASSERT_FALSE(write_file(file, two_pieces, WriteMode::replace));
  EXPECT_THROW(write_file(file, failing, WriteMode::replace), std::bad_alloc);
  EXPECT_EQ(rest_of(std::ifstream{file}), "one two");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, ALinkIsFollowedAndKept) {
  fs::create_symlink("report", folder / "link");
  ASSERT_FALSE(write_file(folder / "link", "text", WriteMode::replace));
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(rest_of(std::ifstream{file}), "text");
}

TEST_F(Files, APipeThatNobodyReadsIsAnErrorAndNoHang) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_TRUE(write_file(file, "text", WriteMode::replace));
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Files, CheckingFindsTheCauseAndLeavesNothing) {
  EXPECT_FALSE(check_writable(file));
  EXPECT_EQ(check_writable(folder), std::errc::is_a_directory);
  EXPECT_EQ(check_writable(folder / "missing" / "report"), std::errc::no_such_file_or_directory);
  EXPECT_EQ(check_writable(folder / std::string(300, 'x')), std::errc::filename_too_long);
  EXPECT_EQ(entries(), 0);
}

}  // namespace
}  // namespace flopwatch::impl
