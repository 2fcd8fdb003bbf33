// The command line of `flopwatch`.
#include <flopwatch/types.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "profile/printable.hpp"
#include "readers/words.hpp"
#include "reports/formats.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

template <class Choice, std::size_t count>
Choice choice_named(const std::string& name, const std::array<std::string_view, count>& names,
                    const char* option) {
  const auto* const found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw std::invalid_argument{
        fmt::format("{} takes one of {}, not {}", option, fmt::join(names, ", "), quote(name))};
  return static_cast<Choice>(found - names.begin());
}

// A bare 0.05 could be meant as 5%, so it is not taken for 0.05%.
double fraction_in(std::string_view text, const char* option) {
  const bool has_sign = text.ends_with('%');
  const auto percent = number_from(text.substr(0, text.size() - (has_sign ? 1 : 0)));
  if (!percent || *percent < 0 || (!has_sign && *percent > 0 && *percent < 1))
    throw std::invalid_argument{
        fmt::format("{} takes a percentage such as 5%, not {}", option, quote(text))};
  return *percent / 100;
}

template <class Whole>
Whole whole_in(const std::string& text, Whole least, const char* option) {
  const auto number = number_from<Whole>(text);
  if (!number || *number < least || *number > most_ranks)
    throw std::invalid_argument{
        fmt::format("{} takes a whole number from {} up, not {}", option, least, quote(text))};
  return *number;
}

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
  throw std::invalid_argument{fmt::format(
      "{} takes seconds, or a time such as 100us, 20ms or 5min, not {}", option, quote(text))};
}

// One subcommand's options. Values are taken as text, so that the messages are ours.
class Subcommand {
 public:
  Subcommand(CLI::App& parent, const char* name, const char* description, const char* examples)
      : app_{*parent.add_subcommand(name, description)} {
    app_.footer(std::string{"Examples:\n"} + examples);
  }

  void option(const char* names, const char* value, const char* help,
              const std::function<void(const std::string&)>& take) {
    app_.add_option_function<std::string>(names, take, help)->type_name(value);
  }

  void add_common(CommonOptions& common) {
    option("-o,--output", "FILE", "Writes there instead of to standard output",
           [&](const auto& path) { common.output = path; });
    option("--log", "N",
           "Which of several logs in a file, or jobs in a folder, to read; by default the last",
           [&](const auto& n) { common.reading.log = whole_in<std::size_t>(n, 1, "--log"); });
    option("--assume-ranks", "N", "How many ranks ran, for a log that does not say",
           [&](const auto& n) { common.reading.assumed_ranks = whole_in(n, 1, "--assume-ranks"); });
    app_.add_flag("--keep-going", common.reading.keep_going,
                  "Reads what it can of a damaged or cut-off log");
  }

  void add_study(StudyChoices& choices) {
    option("-f,--format", "F", "text, markdown, json or html", [&](const auto& name) {
      choices.format = choice_named<StudyFormat>(name, study_format_names, "--format");
    });
    option("--top", "N", "How many rows to show; by default 20",
           [&](const auto& n) { choices.rows = whole_in<std::size_t>(n, 1, "--top"); });
  }

  CLI::App* operator->() { return &app_; }

 private:
  CLI::App& app_;
};

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "flopwatch " FLOPWATCH_VERSION);
    app_.footer(
        "An input is a profile saved by -log_view :run.json, or a PETSc log: its summary, CSV, XML "
        "or flame\n"
        "graph, perhaps inside a job's output or gzipped. '-' is standard input.\n\n"
        "Examples:\n  mpiexec -n 4 flopwatch run -- ./app\n  flopwatch view slurm-1234.out\n  "
        "flopwatch diff main.json branch.json "
        "--fail-over 5%\n  flopwatch scale run-*.log\n\n"
        "Exit status: 0 done, 1 the gate failed, 2 bad usage or input; for run, the program's.");
    app_.require_subcommand(0, 1);
    add_run();
    add_view();
    add_diff();
    add_scale();
    add_top();
    add_timeline();
  }

  int run(int argc, char** argv) {
    std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (!words.empty() && words.front() == "run") {
      words.erase(words.begin());
      run_ = take_run_arguments(words);
      words.insert(words.begin(), "run");
    }
    std::reverse(words.begin(), words.end());  // as CLI11 wants them
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw std::invalid_argument{
          fmt::format("{} (see 'flopwatch {}--help')", printable(error.what()),
                      chosen.empty() ? "" : chosen.front()->get_name() + ' ')};
    }
    infer_format("diff", diff_.choices);
    infer_format("scale", scale_.choices);
    if (app_.got_subcommand("run")) return cli::run(run_);
    if (app_.got_subcommand("top")) return top(top_);
    if (app_.got_subcommand("timeline")) return convert_timeline(timeline_request());
    if (app_.got_subcommand("view")) return view(view_, common_);
    if (app_.got_subcommand("diff")) return diff(diff_request(), common_);
    if (app_.got_subcommand("scale")) return scale(scale_, common_);
    write_all(STDERR_FILENO, app_.help());
    return bad_input;
  }

 private:
  // Without --format, the output's ending chooses.
  void infer_format(const char* command, StudyChoices& choices) const {
    if (app_.get_subcommand(command)->count("--format") > 0) return;
    const auto* const found = std::find(study_format_names.begin(), study_format_names.end(),
                                        format_name_of_file(common_.output));
    if (found != study_format_names.end())
      choices.format = static_cast<StudyFormat>(found - study_format_names.begin());
  }

  void add_run() {
    Subcommand command{
        app_, "run",
        "Profiles a program that uses MPI, PETSc, Kokkos or PerfStubs, without rebuilding "
        "it:\nflopwatch run [OPTIONS] [-log_* ...] -- PROGRAM [ARGUMENTS...]",
        "  mpiexec -n 4 flopwatch run -- ./app input.dat\n  flopwatch run -o run.json -- mpiexec "
        "-n 4 python solve.py\n  mpiexec -n 4 flopwatch run -log_view ::tree -- ./app"};
    command.option("-o,--output", "FILE",
                   "Saves the profile there, not in flopwatch-DATE-TIME.json",
                   [this](const auto& path) { run_.output = path; });
    command.option("--mpi", "NAME", "auto (the default), openmpi, mpich, standard, other or none",
                   [this](const auto& name) {
                     constexpr std::array<std::string_view, 6> names{"auto",     "openmpi", "mpich",
                                                                     "standard", "other",   "none"};
                     run_.mpi = names[choice_named<std::size_t>(name, names, "--mpi")];
                   });
  }

  void add_top() {
    Subcommand command{
        app_, "top", "Shows where each rank of a running job is",
        "  mpiexec -n 64 flopwatch run -log_live live -- ./app &\n  flopwatch top live"};
    command->add_option("DIR", top_.folder, "The folder that was given to -log_live")
        ->required()
        ->type_name("");
    command->add_flag("--once", top_.once,
                      "Prints one view and exits, as it does without a terminal");
    command.option(
        "--interval", "SECONDS", "How often to look; by default 2", [this](const auto& text) {
          top_.interval = number_from(text).value_or(0);
          if (!(top_.interval >= 0.05 && top_.interval <= 3600))
            throw std::invalid_argument{"--interval takes from 0.05 to 3600 seconds, not " +
                                        quote(text)};
        });
    command.option("--log", "N", "Which of several jobs in the folder to show; by default the last",
                   [this](const auto& n) { top_.job = whole_in<std::size_t>(n, 1, "--log"); });
  }

  void add_timeline() {
    Subcommand command{
        app_, "timeline", "Converts a timeline for Perfetto, speedscope or Vampir",
        "  mpiexec -n 4 flopwatch run -log_timeline events -- ./app\n"
        "  flopwatch timeline events -o run.json.gz\n"
        "  flopwatch timeline events --from 2 --to 2.5 --ranks 0-7 --shortest 10us -o part.json\n"
        "  flopwatch timeline events --format otf2 -o archive"};
    command->add_option("DIR", timeline_.folder, "The folder that was given to -log_timeline")
        ->required()
        ->type_name("");
    command.option("-f,--format", "F", "chrome (the default) or otf2", [this](const auto& name) {
      constexpr std::array<std::string_view, 2> names{"chrome", "otf2"};
      timeline_.format = choice_named<TimelineFormat>(name, names, "--format");
    });
    command.option("-o,--output", "OUT", "A file for chrome, and a folder for otf2",
                   [this](const auto& path) { timeline_.output = path; });
    command->add_flag("--gzip", timeline_.gzipped,
                      "Compresses the JSON, as does an OUT that ends in .gz");
    command.option("--from", "TIME",
                   "Starts so long after the job did: seconds, or with ns, us, ms, min or h",
                   [this](const auto& text) { timeline_.cut.from = time_in(text, "--from"); });
    command.option("--to", "TIME", "Ends so long after the job started",
                   [this](const auto& text) { timeline_.cut.to = time_in(text, "--to"); });
    command.option(
        "--ranks,--rank", "LIST", "Only these, such as 0,8-15", [this](const auto& text) {
          timeline_.cut.ranks = RankSet::from(text);
          if (!timeline_.cut.ranks)
            throw std::invalid_argument{"--ranks takes ranks such as 0,8-15, not " + quote(text)};
        });
    command.option(
        "--shortest,--min-duration", "TIME", "Leaves out calls that are shorter",
        [this](const auto& text) { timeline_.cut.shortest = time_in(text, "--shortest"); });
    command.option("--log", "N", "Which of several jobs in the folder; by default the last",
                   [this](const auto& n) { timeline_.job = whole_in<std::size_t>(n, 1, "--log"); });
  }

  TimelineRequest timeline_request() {
    if (timeline_.cut.to <= timeline_.cut.from)
      throw std::invalid_argument{"--to must be later than --from"};
    if (timeline_.format == TimelineFormat::chrome)
      timeline_.gzipped |= format_name_of_file(timeline_.output) == "gzip";
    return timeline_;
  }

  void add_view() {
    Subcommand command{app_, "view", "Shows a run: an overview with findings, or any report",
                       "  flopwatch view slurm-1234.out\n  flopwatch view run.json --format tree\n "
                       " flopwatch view run.json --stage Solve --sort imbalance --top 5\n  "
                       "flopwatch view petsc.log -o run.json"};
    command
        ->add_option("INPUT", view_.inputs,
                     "A profile, a PETSc log, or the files or folder of a job's ranks")
        ->required()
        ->type_name("");
    command.option("-f,--format", "F", (format_names() + "; by default overview").c_str(),
                   [this](const auto& name) { view_.format = name; });
    command.option("--sort", "KEY",
                   "time, count, flops, rate, messages, reductions, imbalance or name",
                   [this](const auto& name) {
                     view_.order = choice_named<Order>(name, order_names, "--sort");
                   });
    command.option("--top", "N", "How many events and stages to show",
                   [this](const auto& n) { view_.top = whole_in<std::size_t>(n, 1, "--top"); });
    command.option("--event,--name", "PATTERN",
                   "Only events with that in their name, or that match it if it has * or ?",
                   [this](const auto& pattern) { view_.event = pattern; });
    command.option("--stage", "PATTERN", "The same for stages",
                   [this](const auto& pattern) { view_.stage = pattern; });
    command.option("--rank", "N", "Only that rank",
                   [this](const auto& n) { view_.rank = whole_in(n, 0, "--rank"); });
    command.add_common(common_);
  }

  void add_diff() {
    Subcommand command{app_, "diff", "Compares two runs, or two sets of runs, and can gate CI",
                       "  flopwatch diff old.log new.log\n  flopwatch diff --old main-*.json --new "
                       "branch-*.json --fail-over 5% --format markdown\n  flopwatch diff old.json "
                       "new.json --fail-over 0% --metric count,flops,messages"};
    command->add_option("OLD_NEW", pair_, "The old run and the new one")->type_name("");
    command->add_option("--old", diff_.old_inputs, "Several old runs, of which the median counts")
        ->type_name("FILE");
    command->add_option("--new", diff_.new_inputs, "Several new runs")->type_name("FILE");
    command.option(
        "--fail-over", "PERCENT", "Exits with 1 if the run, a stage or an event grew by more",
        [this](const auto& text) { gate_.tolerance = fraction_in(text, "--fail-over"); });
    command.option(
        "--metric", "M,...",
        "What the gate looks at: time (the default), count, flops, messages, bytes, reductions",
        [this](const std::string& names) {
          gate_.figures.clear();
          for (const std::string& name : CLI::detail::split(names, ','))
            gate_.figures.push_back(choice_named<Figure>(name, figure_names, "--metric"));
        });
    command.option("--ignore-below", "PERCENT",
                   "The share of the run below which the gate ignores a row's time; by default 2%",
                   [this](const auto& text) {
                     gate_.least_share = fraction_in(text, "--ignore-below");
                     if (gate_.least_share >= 1)
                       throw std::invalid_argument{"--ignore-below takes less than 100%"};
                   });
    for (const char* name : {"--metric", "--ignore-below"})
      command->get_option(name)->needs("--fail-over");
    command.add_study(diff_.choices);
    command.add_common(common_);
  }

  DiffRequest diff_request() {
    if (pair_.size() == 2 && diff_.old_inputs.empty() && diff_.new_inputs.empty()) {
      diff_.old_inputs = {pair_[0]};
      diff_.new_inputs = {pair_[1]};
    } else if (!pair_.empty() || diff_.old_inputs.empty() || diff_.new_inputs.empty()) {
      throw std::invalid_argument{
          "diff takes OLD NEW, or several runs as --old FILE... --new FILE..."};
    }
    if (app_.get_subcommand("diff")->count("--fail-over") > 0) diff_.gate = gate_;
    return diff_;
  }

  void add_scale() {
    Subcommand command{
        app_, "scale", "Shows speed-up and efficiency over ranks, and what stops scaling",
        "  flopwatch scale run-*.log\n  flopwatch scale --weak 128.json 1024.json 8192.json"};
    command
        ->add_option("INPUT", scale_.inputs, "Runs with different numbers of ranks, in any order")
        ->required()
        ->type_name("");
    command->add_flag("--weak", scale_.weak,
                      "The work grows with the ranks, so the ideal time is constant");
    command.add_study(scale_.choices);
    command.add_common(common_);
  }

  CLI::App app_{"Profiles programs, and explains and compares the logs of flopwatch and PETSc.",
                "flopwatch"};
  CommonOptions common_;
  RunRequest run_;
  TopRequest top_;
  TimelineRequest timeline_;
  ViewRequest view_;
  DiffRequest diff_;
  std::vector<std::string> pair_;
  Gate gate_;
  ScaleRequest scale_;
};

}  // namespace
}  // namespace flopwatch::impl::cli

int main(int argc, char** argv) {
  using namespace flopwatch::impl;
  try {
    return cli::CommandLine{}.run(argc, argv);
  } catch (const std::bad_alloc&) {
    warn("out of memory");
  } catch (const std::exception& problem) {
    warn(problem.what());
  }
  return cli::bad_input;
}
