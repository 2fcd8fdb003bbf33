// The command line of `flopwatch`.
#include <flopwatch/types.h>
#include <unistd.h>

#include "cli/parser.hpp"
#include "reports/formats.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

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
        "Exit status: 0 done, 1 the gate failed, 2 bad usage or input, 3 noise hides the gate's "
        "answer;\nfor run, the program's.");
    app_.require_subcommand(0, 1);
    add_run();
    add_view();
    add_diff();
    add_scale();
    add_history();
    add_jobs();
#define FEATURE_COMMAND(name) add(name##_command());
#include "features/list.def"
    add_help();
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
    } catch (const CLI::CallForHelp&) {
      const auto chosen = app_.get_subcommands();
      return show_help(chosen.empty() ? "" : chosen.front()->get_name());
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw std::invalid_argument{
          formatted("{} (see 'flopwatch {}--help')", printable(error.what()),
                    chosen.empty() ? "" : chosen.front()->get_name() + ' ')};
    }
    infer_format("diff", diff_.choices, false);
    infer_format("scale", scale_.choices, false);
    infer_format("history", history_.choices, true);
    infer_format("jobs", jobs_.choices, true);
    if (app_.got_subcommand("run")) return cli::run(run_);
    for (const auto& [name, perform] : of_features_) {
      if (app_.got_subcommand(name)) return perform();
    }
    if (app_.got_subcommand("view")) return view(view_, common_);
    if (app_.got_subcommand("diff")) return diff(diff_request(), common_);
    if (app_.got_subcommand("scale")) return scale(scale_, common_);
    if (app_.got_subcommand("history")) return history(history_, common_);
    if (app_.got_subcommand("jobs")) return jobs(jobs_, common_);
    if (app_.got_subcommand("help"))
      return write_manual_ != nullptr ? show_manual() : show_help(topic_);
    write_all(STDERR_FILENO, app_.help());
    return bad_input;
  }

 private:
  // Without --format, the output's ending chooses.
  void infer_format(const char* command, StudyChoices& choices, bool has_csv) const {
    if (app_.get_subcommand(command)->count("--format") > 0) return;
    const auto* const found = std::find(study_format_names.begin(), study_format_names.end(),
                                        format_name_of_file(common_.output));
    if (found != study_format_names.end() && (*found != "csv" || has_csv))
      choices.format = static_cast<StudyFormat>(found - study_format_names.begin());
  }

  ExitStatus show_help(const std::string& topic) {
    app_.clear();  // or CLI11 shows that of the chosen subcommand
    const auto named =
        app_.get_subcommands([&](const CLI::App* each) { return each->get_name() == topic; });
    if (!topic.empty() && named.empty())
      throw std::invalid_argument{"there is no command " + quote(topic) +
                                  " (see 'flopwatch help')"};
    CLI::App& shown = topic.empty() ? app_ : *named.front();
    const std::string ending = (topic == "run" ? help_on_log_options() : "") + shown.get_footer();
    std::string text = shown.footer(std::string{})->help(topic.empty() ? "" : "flopwatch");
    text.resize(text.find_last_not_of('\n') + 1);
    deliver(text + "\n\n" + ending + '\n', {});  // from 2.5 on, CLI11 would reflow a footer
    return done;
  }

  ExitStatus show_manual() const {
    std::vector<CommandHelp> commands{help_of(app_)};
    for (const CLI::App* each : app_.get_subcommands({})) commands.push_back(help_of(*each));
    deliver(write_manual_(commands), common_);
    return done;
  }

  void add_help() {
    Subcommand command{app_, "help",
                       "Explains a command, or writes the man page or a completion script",
                       "  flopwatch help run\n  flopwatch help --format man | man -l -\n  source "
                       "<(flopwatch help --format bash)"};
    command->add_option("COMMAND", topic_, "With run, the -log_* options are listed too")
        ->type_name("");
    command.option("-f,--format", "F", "man, bash or zsh", [this](const auto& name) {
      constexpr std::array<std::string_view, 3> names{"man", "bash", "zsh"};
      constexpr std::array writers{man_page, bash_completion, zsh_completion};
      write_manual_ = writers[choice_named<std::size_t>(name, names, "--format")];
    });
    command.add_output(common_);
  }

  void add(const FeatureCommand& of_feature) {
    Subcommand command{app_, of_feature.name, of_feature.description, of_feature.examples};
    of_features_.emplace_back(of_feature.name, of_feature.set_up(command));
  }

  void add_run() {
    Subcommand command{
        app_, "run",
        "Profiles a program as it is, and tells what to fix\n"
        "flopwatch run [OPTIONS] [-log_* ...] -- PROGRAM [ARGUMENTS...]",
        "  mpiexec -n 4 flopwatch run -- ./app input.dat\n  flopwatch run -o run.json -- mpiexec "
        "-n 4 python solve.py\n  mpiexec -n 4 flopwatch run -log_view ::tree -- ./app\n"
        "  srun flopwatch run --quiet -o /var/spool/flopwatch/ -- ./app"};
    command.option(
        "-o,--output", "PATH",
        "Saves the profile there, not in flopwatch-DATE-TIME.json. In a folder it gets a "
        "name of its own. %j is the batch job, %u the user, %p the program",
        [this](const auto& path) { run_.output = path; });
    command.flag("--quiet", "Prints nothing, unless the profile cannot be saved there",
                 run_.is_quiet);
    command.flag("--passive", "Sends no sampling signal, and wraps only MPI's calls",
                 run_.is_passive);
    command.patterns("--skip",
                     "Leaves these programs alone: names with wildcards, separated by commas",
                     run_.skipped);
    command.flag(
        "--task-prolog",
        "Runs nothing, but prints the lines with which Slurm's TaskProlog profiles its task",
        run_.is_task_prolog);
    command.option("--mpi", "NAME", "auto (the default), openmpi, mpich, standard, other or none",
                   [this](const auto& name) {
                     constexpr std::array<std::string_view, 6> names{"auto",     "openmpi", "mpich",
                                                                     "standard", "other",   "none"};
                     run_.mpi = names[choice_named<std::size_t>(name, names, "--mpi")];
                   });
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
    command.option("-f,--format", "F", (format_names() + ", pprof; by default overview").c_str(),
                   [this](const auto& name) { view_.format = name; });
    command.option("--sort", "KEY",
                   "self, time, count, flops, rate, messages, reductions, imbalance or name",
                   [this](const auto& name) {
                     view_.order = choice_named<Order>(name, order_names, "--sort");
                   });
    command.option("--depth", "N", "How many levels of the tree to show",
                   [this](const auto& n) { view_.depth = whole_in<std::size_t>(n, 1, "--depth"); });
    command.option("--top", "N",
                   "How many functions, events and stages to show; in the tree, how many children",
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
                       "new.json --fail-on-change"};
    command->add_option("OLD_NEW", pair_, "The old run and the new one")->type_name("");
    command->add_option("--old", diff_.old_inputs, "Several old runs, of which the median counts")
        ->type_name("FILE");
    command->add_option("--new", diff_.new_inputs, "Several new runs")->type_name("FILE");
    command.option(
        "--fail-over", "PERCENT", "Exits with 1 if the run, a stage or an event grew by more",
        [this](const auto& text) { gate_.tolerance = fraction_in(text, "--fail-over"); });
    command.flag(
        "--fail-on-change",
        "Exits with 1 if an exact metric rose or fell; by default any count, flop, message "
        "or counter",
        gate_.fails_on_change);
    command.option("--inconclusive", "pass|fail",
                   "Exits with 0 or 1, not 3, if noise hides the answer", [this](const auto& name) {
                     constexpr std::array<std::string_view, 2> names{"pass", "fail"};
                     diff_.if_inconclusive =
                         choice_named<ExitStatus>(name, names, "--inconclusive");
                   });
    command.add_rows(gate_.metrics, gate_.rows, gate_.least_share);
    command.flag("--allow-unlike", "Gates even different programs",
                 gate_.allows_different_programs);
    command.add_per_step(diff_.warm_up);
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
    if (gate_.tolerance || gate_.fails_on_change) diff_.gate = gate_;
    for (const char* name :
         {"--metric", "--event", "--stage", "--ignore-below", "--inconclusive"}) {
      if (!diff_.gate && app_.get_subcommand("diff")->count(name) > 0)
        throw std::invalid_argument{formatted("{} requires --fail-over or --fail-on-change", name)};
    }
    return diff_;
  }

  void add_scale() {
    Subcommand command{
        app_, "scale", "Shows speed-up and efficiency over cores, and what stops scaling",
        "  flopwatch scale run-*.log\n  flopwatch scale --weak 128.json 1024.json 8192.json"};
    command
        ->add_option("INPUT", scale_.inputs,
                     "Runs with different numbers of ranks or threads, in any order")
        ->required()
        ->type_name("");
    command->add_flag_callback(
        "--weak", [this] { scale_.study.kind = ScalingKind::weak; },
        "The work grows with the cores, so the ideal time is constant");
    command.option("--by", "cores|ranks|threads", "By default cores: ranks times busy threads",
                   [this](const auto& name) {
                     scale_.study.axis =
                         choice_named<ScalingAxis>(name, scaling_axis_names, "--by");
                   });
    command.flag("--allow-unlike", "Goes on even with different programs or problems",
                 scale_.study.allows_unlike_runs);
    command.add_per_step(scale_.warm_up);
    command.add_study(scale_.choices);
    command.add_common(common_);
  }

  void add_history() {
    Subcommand command{app_, "history", "Shows many runs in order of date, and where they changed",
                       "  flopwatch history nightly/\n  flopwatch history run-*.json --metric "
                       "time,peak_resident -o history.html"};
    command
        ->add_option("INPUT", history_.inputs, "Runs of one program, or a folder of saved profiles")
        ->required()
        ->type_name("");
    command.add_rows(history_.figures.metrics, history_.figures.rows, history_.figures.least_share);
    command.add_per_step(history_.warm_up);
    command.add_study<study_format_names.size()>(history_.choices);
    command.add_common(common_);
  }

  void add_jobs() {
    Subcommand command{
        app_, "jobs", "Lists the jobs in a folder by the core hours that could be saved",
        "  flopwatch jobs /var/spool/flopwatch --top 20\n  flopwatch jobs spool/ -o jobs.html"};
    command.argument("FOLDER", "It has saved profiles, in itself or in the folders below it",
                     jobs_.folder);
    command.add_study<study_format_names.size()>(jobs_.choices);
    command.add_output(common_);
  }

  CLI::App app_{"Profiles programs, and explains and compares the logs of flopwatch and PETSc.",
                "flopwatch"};
  CommonOptions common_;
  RunRequest run_;
  std::vector<std::pair<const char*, FeatureCommand::Perform>> of_features_;
  ViewRequest view_;
  DiffRequest diff_;
  std::vector<std::string> pair_;
  Gate gate_{.tolerance = std::nullopt};
  ScaleRequest scale_;
  HistoryRequest history_;
  JobsRequest jobs_;
  std::string topic_;
  decltype(&man_page) write_manual_ = nullptr;
};

}  // namespace
}  // namespace flopwatch::impl::cli

int main(int argc, char** argv) {
  using namespace flopwatch::impl;
  set_quiet(false);  // a script under `run --quiet` may call the command
  try {
    return cli::CommandLine{}.run(argc, argv);
  } catch (const std::bad_alloc&) {
    warn("out of memory");
  } catch (const std::exception& problem) {
    warn(problem.what());
  }
  return cli::bad_input;
}
