#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/reading.hpp"
#include "readers/source.hpp"

namespace flopwatch::impl {

// Reads a stream by lines, in memory that does not grow with it.
class LineReader {
 public:
  explicit LineReader(Source source, std::span<const std::string_view> markers);

  // What comes next, as far as it has been read. Valid until another call.
  std::string_view head() const { return unread(); }

  // Valid until another call. Unless `whole`, the end of a very long line is left out.
  std::optional<Line> next(bool whole);
  bool line_was_ended() const { return line_was_ended_; }

  // Passes quickly over the lines that have none of the markers.
  void skip_to_marker();

 private:
  std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }
  bool read_more();
  void drop_lines_before(std::size_t place);

  Source source_;
  std::span<const std::string_view> markers_;
  std::vector<std::size_t> marker_places_;  // in the buffer; empty if they are to be found again
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t lines_read_ = 0;
  char line_end_ = '\n';
  bool line_was_ended_ = true;
};

}  // namespace flopwatch::impl
