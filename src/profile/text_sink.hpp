// Text that is too long to hold at once moves in pieces.
#pragma once

#include <functional>
#include <string_view>

namespace flopwatch::impl {

using TextSink = std::function<void(std::string_view piece)>;
// Gives the same text to a sink each time that it is called.
using TextSource = std::function<void(const TextSink&)>;

// It points into the text.
inline TextSource in_one_piece(std::string_view text) {
  return [text](const TextSink& sink) { sink(text); };
}

}  // namespace flopwatch::impl
