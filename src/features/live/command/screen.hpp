#pragma once

#include <termios.h>

#include <csignal>
#include <optional>
#include <string_view>

#include "reports/layout.hpp"

namespace flopwatch::impl::cli {

// The terminal's second screen, for as long as this lives. The terminal is given back as it was
// found, also when a signal ends or suspends the command.
class Screen {
 public:
  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  static Style style();
  static std::size_t height();

  // What does not fit is cut off.
  static void show(std::string_view text);
  // Returns early if the screen must be drawn again, and false if the user has quit.
  bool wait(double seconds);

 private:
  void take();
  void give_back() const;
  void obey(int signal);

  std::optional<termios> usual_modes_;  // unless the input is no terminal
  sigset_t usual_mask_{};
  int signals_ = -1;
};

}  // namespace flopwatch::impl::cli
