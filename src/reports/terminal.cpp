#include "reports/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "system/environment.hpp"

namespace flopwatch::impl {

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb";
}

Style style_of(int descriptor) {
  Style style;
  if (!is_terminal(descriptor)) return style;
  constexpr std::size_t narrowest = 60;
  constexpr std::size_t widest = 120;
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    style.width = std::clamp<std::size_t>(size.ws_col, narrowest, widest);
  style.colour = environment_variable("NO_COLOR").empty();
  for (const char* name : {"LANG", "LC_CTYPE", "LC_ALL"}) {
    if (const auto locale = environment_variable(name); !locale.empty())
      style.unicode = locale.ends_with("8");
  }
  return style;
}

}  // namespace flopwatch::impl
