#pragma once

#include <string_view>

#include "readers/reading.hpp"
#include "readers/signatures.hpp"

namespace flopwatch::impl {

// Gathers the lines of one log, and knows where that ends.
class LogCollector {
 public:
  explicit LogCollector(Signature start);

  // Whether a line with this signature starts another log.
  bool is_ended_by(Signature signature) const;
  void add(Line line, Signature signature, bool line_was_ended);
  bool is_complete() const { return complete_; }

  Excerpt::Kind kind() const { return log_.kind; }
  // In these, spacing and line lengths are the document's own business.
  bool is_document() const { return kind() == Excerpt::Kind::json || kind() == Excerpt::Kind::xml; }
  // Whether it may be a stray piece of something else.
  bool is_doubtful() const;

  Excerpt finish();

 private:
  bool is_own(std::string_view text, Signature signature) const;
  void follow_brackets(Line line);

  Excerpt log_;
  Signature start_;
  Signature latest_;  // of a summary's parts; for a flame graph, its root once that has come
  bool complete_ = false;
  std::size_t own_lines_ = 0;
  std::size_t own_size_ = 0;  // of the text, through the last line that is surely the log's
  std::size_t lines_since_own_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace flopwatch::impl
