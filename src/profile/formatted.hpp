// {fmt}'s formatting, compiled once. Calling fmt::format would compile it anew in every batch of
// sources, for a fifth of the build's time.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

namespace flopwatch::impl {

void append_formatted(std::string& out, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
void print(std::string& out, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
#if FMT_VERSION >= 100000
  append_formatted(out, format.get(), fmt::make_format_args(arguments...));
#else
  append_formatted(out, format, fmt::make_format_args(arguments...));
#endif
}

template <class... Arguments>
std::string formatted(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::string text;
  print<Arguments...>(text, format, std::forward<Arguments>(arguments)...);
  return text;
}

}  // namespace flopwatch::impl
