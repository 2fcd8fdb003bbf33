// The command line of `flopwatch timeline`.
#include "cli/subcommand.hpp"

#include <cmath>
#include <memory>

#include "features/timeline/command/convert.hpp"
#include "reports/formats.hpp"

namespace flopwatch::impl::cli {
namespace {

timeline::Nanoseconds time_in(std::string_view text, const char* option) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"ns", 1},
                                                                      {"us", 1e3},
                                                                      {"µs", 1e3},
                                                                      {"ms", 1e6},
                                                                      {"s", 1e9},
                                                                      {"min", 60e9},
                                                                      {"h", 3600e9},
                                                                      {"", 1e9}}};
  for (const auto& [unit, nanoseconds] : units) {
    if (!text.ends_with(unit)) continue;
    const double time =
        number_from(text.substr(0, text.size() - unit.size())).value_or(-1) * nanoseconds;
    if (time >= 0 && time < 1e18) return std::llround(time);
  }
  throw std::invalid_argument{formatted(
      "{} takes seconds, or a time such as 100us, 20ms or 5min, not {}", option, quote(text))};
}

FeatureCommand::Perform set_up_timeline(SubcommandOptions& command) {
  const auto request = std::make_shared<TimelineRequest>();
  command.argument("DIR", "The folder that was given to -log_timeline", request->folder);
  command.option("-f,--format", "F", "chrome (the default) or otf2", [=](const auto& name) {
    constexpr std::array<std::string_view, 2> names{"chrome", "otf2"};
    request->format = choice_named<TimelineFormat>(name, names, "--format");
  });
  command.option("-o,--output", "OUT", "A file for chrome, and a folder for otf2",
                 [=](const auto& path) { request->output = path; });
  command.flag("--gzip", "Compresses the JSON, as does an OUT that ends in .gz", request->gzipped);
  command.option("--from", "TIME",
                 "Starts so long after the job did: seconds, or with ns, us, ms, min or h",
                 [=](const auto& text) { request->cut.from = time_in(text, "--from"); });
  command.option("--to", "TIME", "Ends so long after the job started",
                 [=](const auto& text) { request->cut.to = time_in(text, "--to"); });
  command.option("--ranks,--rank", "LIST", "Only these, such as 0,8-15", [=](const auto& text) {
    request->cut.ranks = RankSet::from(text);
    if (!request->cut.ranks)
      throw std::invalid_argument{"--ranks takes ranks such as 0,8-15, not " + quote(text)};
  });
  command.option("--shortest,--min-duration", "TIME", "Leaves out calls that are shorter",
                 [=](const auto& text) { request->cut.shortest = time_in(text, "--shortest"); });
  command.option("--log", "N", "Which of several jobs in the folder; by default the last",
                 [=](const auto& n) { request->job = whole_in<std::size_t>(n, 1, "--log"); });
  return [=] {
    if (request->cut.to <= request->cut.from)
      throw std::invalid_argument{"--to must be later than --from"};
    if (request->format == TimelineFormat::chrome)
      request->gzipped |= format_name_of_file(request->output) == "gzip";
    return convert_timeline(*request);
  };
}

}  // namespace

FeatureCommand timeline_command() {
  return {"timeline", "Converts a timeline for Perfetto, speedscope or Vampir",
          "  mpiexec -n 4 flopwatch run -log_timeline events -- ./app\n"
          "  flopwatch timeline events -o run.json.gz\n"
          "  flopwatch timeline events --from 2 --to 2.5 --ranks 0-7 --shortest 10us -o part.json\n"
          "  flopwatch timeline events --format otf2 -o archive",
          set_up_timeline};
}

}  // namespace flopwatch::impl::cli
