#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "cli/source_lines.hpp"
#include "cli/subcommand.hpp"
#include "features/live/command/screen.hpp"
#include "readers/live_folder.hpp"
#include "reports/situation.hpp"
#include "reports/terminal.hpp"

namespace flopwatch::impl::cli {
namespace {

struct TopRequest {
  std::string folder;
  bool once = false;
  double interval = 2;
  std::size_t job = 0;  // as ReadOptions::log
};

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
    std::vector<RankState> states = read_live_states(request.folder, options);
    add_source_lines(states);
    return top_view(states, style, std::max<std::size_t>(Screen::height(), 3) - 2) + '\n' + footer;
  } catch (const ReadError& error) {
    return wrapped("Waiting for " + shown_path(request.folder) + ": " + error.what(), style.width,
                   2) +
           '\n' + footer;
  }
}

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

FeatureCommand::Perform set_up_top(SubcommandOptions& command) {
  const auto request = std::make_shared<TopRequest>();
  command.argument("DIR", "The folder that was given to -log_live", request->folder);
  command.flag("--once", "Prints one view and exits, as it does without a terminal", request->once);
  command.option("--interval", "SECONDS", "How often to look; by default 2", [=](const auto& text) {
    request->interval = number_from(text).value_or(0);
    if (!(request->interval >= 0.05 && request->interval <= 3600))
      throw std::invalid_argument{"--interval takes from 0.05 to 3600 seconds, not " + quote(text)};
  });
  command.option("--log", "N", "Which of several jobs in the folder to show; by default the last",
                 [=](const auto& n) { request->job = whole_in<std::size_t>(n, 1, "--log"); });
  return [=] { return top(*request); };
}

}  // namespace

FeatureCommand live_command() {
  return {"top", "Shows where each rank of a running job is",
          "  mpiexec -n 64 flopwatch run -log_live live -- ./app &\n  flopwatch top live",
          set_up_top};
}

}  // namespace flopwatch::impl::cli
