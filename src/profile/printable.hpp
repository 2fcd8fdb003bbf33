// Names may hold any bytes. This is how they are shown to people.
#pragma once

#include <string>
#include <string_view>

namespace flopwatch::impl {

// Replaces control characters and invalid UTF-8 by escapes such as \n and \x1b, so that the result
// stays on one line and cannot steer a terminal.
std::string printable(std::string_view text);

// The same in single quotes, for messages.
std::string quote(std::string_view text);

}  // namespace flopwatch::impl
