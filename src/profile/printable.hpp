// Names may hold any bytes. This is how they are shown to people.
#pragma once

#include <string>
#include <string_view>

namespace flopwatch::impl {

struct Character {
  char32_t code;  // the byte itself, if it is not valid UTF-8
  std::size_t length;
  bool valid;
  bool printable;
};

// `text` must not be empty.
Character first_character(std::string_view text);

// Replaces control characters and invalid UTF-8 by escapes such as \n and \x1b, so that the result
// stays on one line and cannot steer a terminal.
std::string printable(std::string_view text);

// The same in single quotes, for messages.
std::string quote(std::string_view text);

}  // namespace flopwatch::impl
