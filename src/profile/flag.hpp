// The words that turn an option on or off.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace flopwatch::impl {

// Changes only ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

// What a word such as "yes" or "0" means, if it is one.
std::optional<bool> as_flag(std::string_view word);

}  // namespace flopwatch::impl
