#include "readers/line_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::size_t chunk_size = 1 << 17;
constexpr std::size_t longest_line = 1 << 23;

}  // namespace

LineReader::LineReader(Source source, std::span<const std::string_view> markers)
    : source_{std::move(source)}, markers_{markers} {
  read_more();
  if (!has(unread(), "\n") && has(unread(), "\r")) line_end_ = '\r';
}

bool LineReader::read_more() {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  marker_places_.clear();
  if (buffer_.size() < end_ + chunk_size) buffer_.resize(end_ + chunk_size);
  const std::size_t got = source_(buffer_.data() + end_, chunk_size);
  end_ += got;
  return got > 0;
}

std::optional<Line> LineReader::next(bool whole) {
  std::size_t length = 0;
  std::size_t kept = std::string_view::npos;
  for (std::size_t searched = 0;
       (length = unread().find(line_end_, searched)) == std::string_view::npos;) {
    if (unread().size() > max_log_bytes)
      throw ReadError{"a line is longer than the limit of 1 GiB", lines_read_ + 1};
    if (!whole && unread().size() > longest_line) end_ = begin_ + (kept = longest_line);
    searched = unread().size();
    if (!read_more()) break;
  }
  if (unread().empty()) return std::nullopt;

  line_was_ended_ = length != std::string_view::npos;
  std::string_view text = unread().substr(0, length);
  begin_ += text.size() + (line_was_ended_ ? 1 : 0);
  text = text.substr(0, kept);
  while (text.ends_with('\r')) text.remove_suffix(1);
  return Line{++lines_read_, text};
}

void LineReader::drop_lines_before(std::size_t place) {
  const std::size_t length = unread().substr(0, place - begin_).rfind(line_end_) + 1;
  const std::string_view dropped = unread().substr(0, length);
  lines_read_ += static_cast<std::uint64_t>(std::count(dropped.begin(), dropped.end(), line_end_));
  begin_ += length;
}

void LineReader::skip_to_marker() {
  do {
    const bool afresh = marker_places_.empty();
    marker_places_.resize(markers_.size());
    for (std::size_t i = 0; i < markers_.size(); ++i) {
      if (!afresh && marker_places_[i] >= begin_) continue;
      const void* found =
          memmem(unread().data(), unread().size(), markers_[i].data(), markers_[i].size());
      marker_places_[i] =
          found != nullptr
              ? static_cast<std::size_t>(static_cast<const char*>(found) - buffer_.data())
              : end_;
    }
    const std::size_t first = *std::min_element(marker_places_.begin(), marker_places_.end());
    drop_lines_before(first);
    if (first < end_) return;
    // Markers come early in their lines, unless a program left its own line unfinished.
    constexpr std::size_t tail = 4096;
    if (unread().size() > chunk_size) begin_ = end_ - tail;
  } while (read_more());
  begin_ = end_;
}

}  // namespace flopwatch::impl
