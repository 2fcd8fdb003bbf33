// `run` sets up the environment and then becomes the program, so streams, signals and the exit
// status need no passing on.
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/executable.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "reports/formats.hpp"
#include "system/earlier_run.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/processes.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* preloaded = "libflopwatch_run.so";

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

// The second place is that of a build folder.
fs::path library_folder() {
  const fs::path own = fs::canonical("/proc/self/exe").parent_path();
  for (const char* relative : {FLOPWATCH_LIBRARIES_FROM_COMMAND, "../lib"}) {
    if (fs::exists(own / relative / preloaded)) return fs::canonical(own / relative);
  }
  throw std::runtime_error{formatted(
      "there is no {} in {}; run needs an installation with shared libraries (BUILD_SHARED_LIBS)",
      preloaded, quote((own / FLOPWATCH_LIBRARIES_FROM_COMMAND).lexically_normal().native()))};
}

// Ours comes first to see MPI start, and last so that the user's own PerfStubs tool wins.
void preload(const fs::path& folder) {
  if (folder.native().find_first_of(":;") != std::string::npos)
    throw std::runtime_error{"libraries cannot be preloaded from " + quote(folder.native()) +
                             ", which has a colon or semicolon in its name"};
  // LD_PRELOAD splits at spaces.
  const bool has_space = folder.native().find(' ') != std::string::npos;
  if (has_space) surround("LD_LIBRARY_PATH", "", folder.native(), ':');
  const fs::path from = has_space ? fs::path{} : folder;
  surround("LD_PRELOAD", (from / preloaded).native(), (from / "libflopwatch_perfstubs.so").native(),
           ':');
  // A program with AddressSanitizer would refuse to start behind any other library.
  surround("ASAN_OPTIONS", "verify_asan_link_order=0", "", ':');

  if (environment_variable("KOKKOS_TOOLS_LIBS").empty() &&
      environment_variable("KOKKOS_PROFILE_LIBRARY").empty())
    set_variable("KOKKOS_TOOLS_LIBS", (folder / "libflopwatch_kokkos.so").native());
}

// As FLOPWATCH_OPTIONS reads it.
std::string quoted_word(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('"'"')" : std::string(1, letter);
  return quoted + '\'';
}

fs::path default_file() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 64> name{};
  std::strftime(name.data(), name.size(), default_profile_name, localtime_r(&now, &local));
  fs::path file = name.data();
  for (int number = 2; file_version(file.c_str()) != 0; ++number)
    file = numbered(name.data(), number);
  return file;
}

// The folder that the job was started in may have been deleted.
fs::path anchored(const fs::path& file) {
  if (fs::path absolute = absolute_path(file); absolute.is_absolute()) return absolute;
  for (const fs::path& folder : spare_folders()) {
    if (!check_writable(folder / file.filename())) return folder / file.filename();
  }
  return "/dev/stderr";
}

void describe_run(const RunRequest& request) {
  if (const auto format = format_name_of_file(request.output); !format.empty() && format != "json")
    throw std::invalid_argument{
        formatted("-o saves the profile as JSON, not as {}; use -log_view, or convert it with "
                  "'flopwatch view'",
                  fs::path{request.output}.extension().native())};
  const bool named = !request.output.empty();
  const fs::path file = request.output == "-"
                            ? "/dev/stdout"
                            : anchored(named ? fs::path{request.output} : default_file());
  // A rank must not stop here, since the others would wait for it.
  if (const auto error = named && !place_from_launcher() ? check_writable(file) : std::error_code{})
    throw std::runtime_error{"cannot write the profile to " + quote(file.native()) + ": " +
                             error.message()};
  // In a spare folder, a file of that name is not the one that the user meant.
  const bool replaces = named && absolute_path(request.output) == file;
  if (replaces && is_first_rank()) set_earlier_run_aside(file);
  set_variable(run_variable::file, file.native());
  set_variable(run_variable::old_version,
               std::to_string(replaces ? file_version(file.c_str()) : 0));
  set_variable(run_variable::start,
               replaces ? std::to_string(std::llround(1e9 * seconds_since_1970())) : "");
  set_variable(run_variable::leader, std::to_string(getpid()));
  set_variable(run_variable::owner, run_variable::no_owner);
  set_variable(run_variable::standard_error, name_of_standard_error());
  set_variable(run_variable::mpi, request.mpi);
  set_variable(run_variable::outside, place_from_launcher() ? "0" : "1");
  for (const std::string& word : request.log_options)
    surround("FLOPWATCH_OPTIONS", "", quoted_word(word), ' ');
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
    const bool needs_value = *word == "-o" || *word == "--output" || *word == "--mpi";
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
  if (request.command.empty())
    throw std::invalid_argument{"run needs a program, as in 'flopwatch run -- ./app'"};
  const std::string& program = request.command.front();

  preload(library_folder());
  describe_run(request);
  if (const std::string why = why_not_preloaded(program); is_first_rank() && !why.empty())
    warn(quote(program) + ' ' + why + ", so nothing can be preloaded into it. ",
         "It runs, but is recorded only if it was linked with flopwatch");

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
