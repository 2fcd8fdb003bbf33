// `run` sets up the environment and then becomes the program, so streams, signals and the exit
// status need no passing on.
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/executable.hpp"
#include "cli/libraries.hpp"
#include "profile/printable.hpp"
#include "system/earlier_run.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/processes.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"
#include "system/skipping.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* perfstubs_tool = "libflopwatch_perfstubs.so";
constexpr const char* kokkos_tool = "libflopwatch_kokkos.so";

void set_variable(const char* name, std::string_view value) {
  setenv(name, std::string{value}.c_str(), 1);
}

// Puts what is not empty around the variable's own value.
void surround(const char* name, std::string_view before, std::string_view after, char separator) {
  std::string value;
  for (const std::string_view part : {before, environment_variable(name), after}) {
    if (!part.empty()) value.append(value.empty() ? 0 : 1, separator).append(part);
  }
  set_variable(name, value);
}

// Below a skipped program, only the first holds.
bool has_libraries_of_a_run() { return number_in_variable(run_variable::leader).has_value(); }
bool is_inside_another_run() { return !environment_variable(run_variable::owner).empty(); }

// The inner run decides, and may be of another installation. So the outer one's libraries go.
void take_over_from_outer_run(pid_t leader) {
  std::istringstream libraries{std::string{environment_variable("LD_PRELOAD")}};
  unsetenv("LD_PRELOAD");
  for (std::string library; std::getline(libraries, library, ':');) {
    if (!library.ends_with(preloaded_library) && !library.ends_with(perfstubs_tool))
      surround("LD_PRELOAD", "", library, ':');
  }
  if (environment_variable("KOKKOS_TOOLS_LIBS").ends_with(kokkos_tool))
    unsetenv("KOKKOS_TOOLS_LIBS");

  spool::adopt();
  if (is_inside_another_run() && number_in_variable(run_variable::leader) != leader &&
      is_first_rank() && has_use_for_inner_run_marker())
    spool::ask(inner_run_marker().c_str(), [](const char* path) {
      return close(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
    });
}

// Ours comes first to see MPI start, and last so that the user's own PerfStubs tool wins.
void preload(const fs::path& folder, bool with_tools) {
  if (folder.native().find_first_of(":;") != std::string::npos)
    throw std::runtime_error{"libraries cannot be preloaded from " + quote(folder.native()) +
                             ", which has a colon or semicolon in its name"};
  // LD_PRELOAD splits at spaces.
  const bool has_space = folder.native().find(' ') != std::string::npos;
  if (has_space) surround("LD_LIBRARY_PATH", "", folder.native(), ':');
  const fs::path from = has_space ? fs::path{} : folder;
  surround("LD_PRELOAD", (from / preloaded_library).native(),
           with_tools ? (from / perfstubs_tool).native() : "", ':');
  // A program with AddressSanitizer would refuse to start behind any other library.
  if (!has_libraries_of_a_run()) surround("ASAN_OPTIONS", "verify_asan_link_order=0", "", ':');

  if (with_tools && environment_variable("KOKKOS_TOOLS_LIBS").empty() &&
      environment_variable("KOKKOS_PROFILE_LIBRARY").empty())
    set_variable("KOKKOS_TOOLS_LIBS", (folder / kokkos_tool).native());
}

// As FLOPWATCH_OPTIONS reads it.
std::string quoted_word(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('"'"')" : std::string(1, letter);
  return quoted + '\'';
}

void set_flag(const char* name, bool is_on) { set_variable(name, is_on ? "1" : "0"); }

void describe(const Destination& destination) {
  const auto& [file, replaces, is_in_spool, has_shared_name] = destination;
  if (replaces && is_first_rank()) set_earlier_run_aside(file);
  set_variable(run_variable::file, file.native());
  set_variable(run_variable::old_version,
               std::to_string(replaces ? file_version(file.c_str()) : 0));
  set_variable(run_variable::start,
               replaces ? std::to_string(std::llround(1e9 * seconds_since_1970())) : "");
  set_flag(run_variable::spool, is_in_spool);
  set_flag(run_variable::shared_name, has_shared_name);
}

// `leader` is the process that will have this environment.
void set_up_environment(const RunRequest& request, const std::string& program, pid_t leader) {
  const fs::path libraries = library_folder();
  const bool is_inside = is_inside_another_run();
  if (has_libraries_of_a_run()) take_over_from_outer_run(leader);
  preload(libraries, !request.is_passive);
  // The other ranks would wait for one that stops here.
  const bool may_refuse = !place_from_launcher() && !request.is_quiet;
  if (!is_inside || !request.output.empty())
    describe(destination_of(request.output, program, may_refuse));
  set_variable(run_variable::leader, std::to_string(leader));
  set_variable(run_variable::owner, run_variable::no_owner);
  set_variable(run_variable::standard_error, name_of_standard_error());
  set_variable(run_variable::mpi, request.mpi);
  set_flag(run_variable::outside, !place_from_launcher());
  set_flag(run_variable::quiet, request.is_quiet);
  set_flag(run_variable::passive, request.is_passive);
  set_flag(run_variable::prolog, request.is_task_prolog);
  spool::adopt();
  if (is_first_rank() && has_use_for_inner_run_marker())
    remove_file(inner_run_marker().c_str());  // of a run that was killed
  for (const std::string& word : request.log_options)
    surround("FLOPWATCH_OPTIONS", "", quoted_word(word), ' ');
}

void add_to_skip_list(const RunRequest& request) {
  for (const std::string& names : request.skipped) surround("FLOPWATCH_SKIP", "", names, ',');
}

std::set<std::string> whole_environment() {
  std::set<std::string> variables;
  for (char* const* each = environ; *each != nullptr; ++each) variables.emplace(*each);
  return variables;
}

// Slurm reads these lines from a TaskProlog, and sets the variables for the task.
ExitStatus print_task_prolog(const RunRequest& request) {
  const auto task = number_in_variable("SLURM_TASK_PID");
  if (!task || !request.command.empty())
    throw std::invalid_argument{
        "--task-prolog is for Slurm's TaskProlog, which sets SLURM_TASK_PID, and takes no program"};
  // A user's own run around srun stays in force, as does a skipped script.
  const bool is_from_prolog = is_inside_another_run() && is_set(run_variable::prolog);
  if (is_switched_off() || (has_libraries_of_a_run() && !is_from_prolog)) return done;
  const std::set<std::string> before = whole_environment();
  add_to_skip_list(request);
  const std::string_view name = environment_variable("SLURM_JOB_NAME");
  set_up_environment(request, std::string{name.empty() ? "job" : name}, *task);
  std::string lines;
  for (const std::string& variable : whole_environment()) {
    if (!before.contains(variable)) lines += "export " + replaced(variable, {{'\n', " "}}) + '\n';
  }
  deliver(lines, {});
  return done;
}

}  // namespace

RunRequest take_run_arguments(std::vector<std::string>& words) {
  RunRequest request;
  const auto dashes = std::find(words.begin(), words.end(), "--");
  const bool has_dashes = dashes != words.end();
  std::vector<std::string> own;
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const bool is_own = word->starts_with("--") || word->starts_with("-o") || *word == "-h";
    if (!is_own && !has_dashes)
      throw std::invalid_argument{"with " + quote(*word) + ", put -- before the program"};
    const bool needs_value =
        *word == "-o" || *word == "--output" || *word == "--mpi" || *word == "--skip";
    const auto next = word + 1;
    auto& options = is_own ? own : request.log_options;
    options.push_back(*word);
    if (next != words.end() && next != dashes && (is_own ? needs_value : !next->starts_with('-')))
      options.push_back(*++word);
  }
  request.command.assign(word == dashes && has_dashes ? word + 1 : word, words.end());
  words = std::move(own);
  return request;
}

ExitStatus run(const RunRequest& request) {
  if (request.is_task_prolog) return print_task_prolog(request);
  if (request.command.empty())
    throw std::invalid_argument{"run needs a program, as in 'flopwatch run -- ./app'"};
  const std::string& program = request.command.front();

  add_to_skip_list(request);
  if (const std::string path = found_on_path(program); !is_switched_off() && !is_skipped(path)) {
    set_up_environment(request, program, getpid());
    const bool may_warn = is_first_rank() && !request.is_quiet;
    if (const std::string why = may_warn ? why_not_preloaded(path) : ""; !why.empty())
      warn(quote(program) + ' ' + why + ", so nothing can be preloaded into it. ",
           "It runs, but is recorded only if it was linked with flopwatch");
  }

  std::vector<char*> arguments;
  arguments.reserve(request.command.size() + 1);
  for (const std::string& word : request.command)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(program.c_str(), arguments.data());
  const std::string reason = last_error().message();
  const bool is_here = program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0;
  throw std::runtime_error{"cannot run " + quote(program) + ": " + reason +
                           (is_here ? "; did you mean " + quote("./" + program) + '?' : "")};
}

}  // namespace flopwatch::impl::cli
