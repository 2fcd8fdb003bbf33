#include "runtime/run_mode.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "runtime/core_options.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/process.hpp"
#include "runtime/report_output.hpp"
#include "system/processes.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"
#include "system/spool.hpp"

namespace flopwatch::impl::run_mode {
namespace {

// A parent such as Python may pass on a copy of its environment from before it claimed the run.
bool an_ancestor_owns_it() {
  const std::string entry = std::string{run_variable::owner} + '=';
  const auto leader = number_in_variable(run_variable::leader);
  for (pid_t process = getpid(); process != leader;) {
    process = parent_of(process);
    const std::string environment = file_in_proc(std::to_string(process) + "/environ");
    const std::size_t found = environment.find(entry);
    if (found == std::string::npos) return false;
    if (!std::string_view{environment}
             .substr(found + entry.size())
             .starts_with(run_variable::no_owner))
      return true;
  }
  return false;
}

// Unlike setenv, writing in place is safe beside other threads, and shows in /proc.
void write_owner(char* variable) {
  pid_t rest = getpid();
  for (std::size_t place = run_variable::no_owner.size(); place > 0; rest /= 10)
    variable[--place] = static_cast<char>('0' + rest % 10);
}

bool is_owned_by(pid_t process) { return number_in_variable(run_variable::owner) == process; }

constinit bool descends_from_owner = false;

std::uint64_t old_version() {
  return number_in_variable<std::uint64_t>(run_variable::old_version).value_or(0);
}

// An earlier program of the run may have left its profile, or the snapshots of its death.
bool is_taken(const char* file) {
  const std::filesystem::path snapshots = with_suffix(file, snapshot_folder_ending);
  std::error_code ignored;
  return (std::filesystem::is_regular_file(file, ignored) && file_version(file) != old_version()) ||
         (std::filesystem::exists(snapshots, ignored) && !is_older_than_the_run(snapshots));
}

std::string& chosen_file() {
  static auto* const file = new std::string;
  return *file;
}

// Another job may still take the name, so the profile's writer looks again.
View saved_profile(const Membership& member, bool is_plain) {
  const bool takes_the_plain_name = member.rank() == 0 && member.job_suffix().empty();
  const std::string wanted{environment_variable(run_variable::file)};
  std::string file = wanted;
  const bool is_a_file = !is_a_device(wanted);
  const bool chooses_now = takes_the_plain_name && !is_plain && is_a_file;
  if (chooses_now) plain_program::make_way_for_profile(file);
  for (int number = 2; chooses_now && spool::ask(file.c_str(), is_taken).value_or(false); ++number)
    file = numbered(wanted, number);
  chosen_file() = is_a_file ? file : "";
  View view;
  view.file = file;
  view.is_of_run = true;
  view.format = &format_named("json");
  view.replaceable = old_version();
  return view;
}

std::vector<Option> with_defaults(const std::vector<Option>& given, const Membership& member) {
  std::vector<Option> defaults;
  for (const OptionSpec* spec : all_options()) {
    if (implies(*spec) && (spec != &option::view || member.rank() == 0))
      defaults.push_back({std::string{spec->name}, spec->under_run, source});
  }
  return followed_by(std::move(defaults), given);
}

}  // namespace

bool is_on() { return !environment_variable(run_variable::owner).empty(); }

bool implies(const OptionSpec& spec) {
  return is_on() && spec.under_run != nullptr &&
         !(spec.is_intrusive && is_set(run_variable::passive)) &&
         !(&spec == &option::view && is_set(run_variable::quiet));
}

bool is_free_to_claim() {
  return is_owned_by(getpid()) ||
         (environment_variable(run_variable::owner) == run_variable::no_owner &&
          !an_ancestor_owns_it());
}

bool claim() {
  if (is_free_to_claim()) write_owner(secure_getenv(run_variable::owner));
  return is_owned_by(getpid());
}

void note_fork_in_child() { descends_from_owner |= is_owned_by(getppid()); }

void inherit() {
  char* const owner = secure_getenv(run_variable::owner);
  if (descends_from_owner && owner != nullptr) write_owner(owner);
}

std::string_view file() { return chosen_file(); }

bool is_older_than_the_run(const std::filesystem::path& file) {
  const auto start = number_in_variable<std::int64_t>(run_variable::start);
  struct stat status {};
  return start && stat(file.c_str(), &status) == 0 &&
         status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec < *start;
}

std::vector<Option> prepare(Session& session, std::vector<Option> given, const Membership& member,
                            Problems& problems) {
  if (!is_on()) return given;
  if (!claim()) {
    // Whether a helper's ranks communicate must not depend on which of them know that they are one.
    problems.clear();
    std::erase_if(given, [](const Option& each) { return each.name != option::per_rank.name; });
    return given;
  }
  session.also_report(saved_profile(member, false));
  return with_defaults(given, member);
}

std::vector<Option> prepare_for_plain_program(Session& session, const Membership& member) {
  if (plain_program::may_report()) session.also_report(saved_profile(member, true));
  std::vector<Option> given = options_in_environment().all();
  // A script's tools must not write over the reports that were meant for its main program.
  for (Option& each : given) {
    const OptionSpec& spec = *option_named(each.name);
    if (spec.needs_summary && spec.argument != "[bool]" &&
        !(plain_program::is_direct() && plain_program::may_report()))
      each.value = "no";
  }
  std::vector<Option> options = with_defaults(given, member);
  std::erase_if(options,
                [](const Option& each) { return !option_named(each.name)->suits_plain_programs; });
  return options;
}

}  // namespace flopwatch::impl::run_mode
