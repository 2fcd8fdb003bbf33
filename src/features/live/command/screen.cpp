#include "features/live/command/screen.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "reports/terminal.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

winsize window() {
  winsize size{};
  const bool is_known =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
  return is_known ? size : winsize{24, 80, 0, 0};
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

}  // namespace

Screen::Screen() {
  const sigset_t signals = set_of({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH});
  signals_ = signalfd(-1, &signals, SFD_CLOEXEC);
  if (signals_ < 0) throw std::system_error{last_error(), "cannot watch the terminal"};
  sigprocmask(SIG_BLOCK, &signals, &usual_mask_);
  take();
}

Screen::~Screen() {
  give_back();
  close(signals_);
  sigprocmask(SIG_SETMASK, &usual_mask_, nullptr);
}

// The second screen, without a cursor or the wrapping of lines.
void Screen::take() {
  if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) {
    usual_modes_ = modes;
    modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  }
  write_all(STDOUT_FILENO, "\x1b[?1049h\x1b[?25l\x1b[?7l");
}

void Screen::give_back() const {
  write_all(STDOUT_FILENO, "\x1b[?7h\x1b[?25h\x1b[?1049l");
  if (usual_modes_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*usual_modes_);
}

// Lets the signal do what it would have done, which for a suspension comes back.
void Screen::obey(int signal) {
  const sigset_t only_this = set_of({signal});
  give_back();
  std::raise(signal);
  sigprocmask(SIG_UNBLOCK, &only_this, nullptr);
  sigprocmask(SIG_BLOCK, &only_this, nullptr);
  take();
}

Style Screen::style() {
  Style style = style_of(STDOUT_FILENO);
  style.width = std::max<std::size_t>(window().ws_col, 20) - 1;
  return style;
}

std::size_t Screen::height() { return window().ws_row; }

// Each line is written over the old one, since clearing the screen first would flicker.
void Screen::show(std::string_view text) {
  std::string out = "\x1b[H";
  for (std::size_t rows = height(); rows > 0 && !text.empty(); --rows) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    out.append(line).append(rows > 1 && !text.empty() ? "\x1b[K\n" : "");
  }
  write_all(STDOUT_FILENO, out + "\x1b[0m\x1b[J");
}

bool Screen::wait(double seconds) {
  std::array<pollfd, 2> sources{
      {{signals_, POLLIN, 0}, {usual_modes_ ? STDIN_FILENO : -1, POLLIN, 0}}};
  poll(sources.data(), sources.size(), static_cast<int>(1000 * seconds));
  if (signalfd_siginfo signal{};
      sources[0].revents != 0 && read(signals_, &signal, sizeof signal) > 0) {
    if (signal.ssi_signo != SIGWINCH) obey(static_cast<int>(signal.ssi_signo));
    return true;
  }
  if (sources[1].revents == 0) return true;
  std::array<char, 256> keys{};
  const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
  return count > 0 && std::string_view{keys.data(), static_cast<std::size_t>(count)}.find_first_of(
                          "qQ\x04") == std::string_view::npos;
}

}  // namespace flopwatch::impl::cli
