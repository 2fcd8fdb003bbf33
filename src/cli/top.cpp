#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "cli/commands.hpp"
#include "cli/screen.hpp"
#include "readers/live_folder.hpp"
#include "reports/situation.hpp"
#include "reports/terminal.hpp"

namespace flopwatch::impl::cli {
namespace {

void print_once(const TopRequest& request) {
  constexpr std::size_t most_lines = 200;
  const std::vector<RankState> states = load_states(request.folder, request.job);
  deliver(top_view(states, style_of(STDOUT_FILENO), most_lines), {});
}

// A job that waits in the queue has no folder yet, so a failure to read is only shown.
std::string frame(const TopRequest& request) {
  const Style style = Screen::style();
  std::string footer = "q quits";
  ReadOptions options;
  options.log = request.job;
  options.warn = [&](const ReadError& warning) {
    footer = std::string{"q quits; "} + warning.what();
  };
  try {
    const std::vector<RankState> states = read_live_states(request.folder, options);
    return top_view(states, style, std::max<std::size_t>(Screen::height(), 3) - 2) + '\n' + footer;
  } catch (const ReadError& error) {
    return wrapped("Waiting for " + shown_path(request.folder) + ": " + error.what(), style.width,
                   2) +
           '\n' + footer;
  }
}

}  // namespace

ExitStatus top(const TopRequest& request) {
  if (request.once || !is_terminal(STDOUT_FILENO)) return print_once(request), done;
  for (Screen screen;;) {
    const auto start = std::chrono::steady_clock::now();
    Screen::show(frame(request));
    // A large job's file server is to spend little of its time on this.
    const std::chrono::duration<double> reading = std::chrono::steady_clock::now() - start;
    if (!screen.wait(std::max(request.interval, 5 * reading.count()))) return done;
  }
}

}  // namespace flopwatch::impl::cli
