#include "system/earlier_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "system/descriptors.hpp"
#include "system/files.hpp"
#include "system/rank_files.hpp"
#include "system/spool.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

enum class Content : std::uint8_t { nothing, report, something_else };

Content content_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return Content::nothing;
  std::array<char, 1024> buffer{};
  const std::size_t length = read_start(path.c_str(), buffer);
  if (length == 0) return Content::nothing;
  const std::string_view start{buffer.data(), length};
  constexpr std::array marks{"flopwatch Performance Summary",
                             "\"flopwatch-profile\"",
                             "content=\"flopwatch",
                             "Stage Name,Event Name,",
                             "<petscroot",
                             "\"flopwatch-analysis\"",
                             "LocalMessageLens = {}"};
  const bool is_marked = std::any_of(marks.begin(), marks.end(), [=](const char* mark) {
    return start.find(mark) != std::string_view::npos;
  });
  return is_marked || start.starts_with("Main Stage") ? Content::report : Content::something_else;
}

fs::path set_aside(const fs::path& path) { return with_suffix(behind_links(path), earlier_ending); }

// It never replaces a file.
void bring_back(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) && !holds_something_else(set_aside(path)))
    fs::rename(set_aside(path), behind_links(path), ignored);
}

// Any other file keeps the folder there.
void remove_snapshots(const fs::path& folder) {
  std::error_code error;
  for (const auto& [job, files] : rank_files_by_job(folder, snapshot_ending, error)) {
    for (const auto& [rank, file] : files) fs::remove(file, error);
    fs::remove(end_marker(folder, job), error);
  }
  rmdir(folder.c_str());
}

}  // namespace

bool holds_something_else(const fs::path& file) {
  return content_of(file) == Content::something_else;
}

void set_earlier_report_aside(const fs::path& report) {
  std::error_code ignored;
  if (content_of(report) == Content::report && !is_a_standard_stream(report) &&
      !check_writable(report) && !holds_something_else(set_aside(report)))
    fs::rename(behind_links(report), set_aside(report), ignored);
}

void set_earlier_run_aside(const fs::path& report) {
  std::error_code ignored;
  set_earlier_report_aside(report);
  set_earlier_report_aside(with_suffix(report, ".0"));
  const fs::path snapshots = with_suffix(report, snapshot_folder_ending);
  if (rank_files_by_job(snapshots, snapshot_ending, ignored).empty()) return;
  remove_snapshots(set_aside(snapshots));
  fs::rename(snapshots, set_aside(snapshots), ignored);
}

void discard_earlier_run(const fs::path& report) {
  std::error_code ignored;
  const auto is_planted = [&](std::string_view suffix) {
    return spool::is_another_users(with_suffix(with_suffix(report, suffix), earlier_ending));
  };
  if (is_planted("") || is_planted(".0") || is_planted(snapshot_folder_ending)) return;
  if (const fs::path earlier = set_aside(report); content_of(earlier) == Content::report) {
    fs::permissions(report, fs::status(earlier, ignored).permissions(), ignored);
    fs::remove(earlier, ignored);
  }
  // No report replaces rank 0's own, which is now the older one and so can go back.
  bring_back(with_suffix(report, ".0"));
  remove_snapshots(set_aside(with_suffix(report, snapshot_folder_ending)));
}

void bring_earlier_run_back(const fs::path& report) {
  for (const std::string_view suffix : {std::string_view{}, {".0"}, snapshot_folder_ending})
    bring_back(with_suffix(report, suffix));
}

}  // namespace flopwatch::impl
