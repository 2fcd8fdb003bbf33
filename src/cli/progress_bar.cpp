#include "cli/progress_bar.hpp"

#include <unistd.h>

#include <utility>

#include "analysis/wording.hpp"
#include "reports/layout.hpp"
#include "reports/terminal.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {

ProgressBar::ProgressBar(const std::string& name)
    : name_{shortened(name, 24)}, wanted_{is_terminal(STDERR_FILENO)} {}

void ProgressBar::show(std::uint64_t read, std::uint64_t size) {
  if (!wanted_ || Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds{100};
  constexpr std::size_t length = 20;
  const auto done = static_cast<double>(read);
  const double fraction = done / static_cast<double>(size);
  const std::string bar =
      size == 0 ? ""
                : '[' + align_left(style_of(STDERR_FILENO).bar(fraction, length), length) + "] ";
  write_all(STDERR_FILENO, formatted("\r{} {}{}\x1b[K", name_, bar, say::bytes(done)));
  is_shown_ = true;
}

void ProgressBar::erase() {
  if (std::exchange(is_shown_, false)) write_all(STDERR_FILENO, "\r\x1b[K");
}

}  // namespace flopwatch::impl::cli
