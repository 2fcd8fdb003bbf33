#include "runtime/plain_program.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "runtime/exit_status.hpp"
#include "system/descriptors.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/loaded_object.hpp"
#include "system/processes.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::plain_program {
namespace {

namespace fs = std::filesystem;

// They run other programs, or compile for one.
bool is_a_known_helper(std::string_view name) {
  constexpr std::array names{"sh",      "bash",    "dash",    "zsh",     "ksh",      "csh",
                             "tcsh",    "fish",    "busybox", "env",     "time",     "timeout",
                             "nice",    "nohup",   "stdbuf",  "taskset", "numactl",  "xargs",
                             "make",    "ninja",   "srun",    "aprun",   "jsrun",    "flux",
                             "ssh",     "gdb",     "strace",  "perf",    "cc1",      "cc1plus",
                             "f951",    "lto1",    "prte",    "prted",   "prterun",  "orted",
                             "orterun", "unshare", "nsenter", "bwrap",   "flopwatch"};
  constexpr std::array starts{"mpiexec", "mpirun", "hydra_", "hwloc-", "clang"};
  return std::ranges::count(names, name) > 0 ||
         std::ranges::any_of(starts, [=](const char* start) { return name.starts_with(start); });
}

// A program must have used so much of a core, unless it was given directly.
constexpr double least_seconds = 0.1;
// At most, of those that ask a spool for it.
constexpr double seconds_of_own_children = 0.005;

// A shell ends by becoming its last command, which then has the first process's number too.
bool was_given_directly() {
  return number_in_variable(run_variable::leader) == getpid() &&
         cpu_seconds(RUSAGE_CHILDREN) == 0 && cpu_seconds(RUSAGE_SELF) < least_seconds;
}

bool has_children() {
  siginfo_t ignored;
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// The key stands among the first of the file. One that is empty is about to be written.
bool may_be_of_a_plain_program(const fs::path& profile) {
  std::array<char, 1 << 10> start{};
  const std::size_t size = read_start(profile.c_str(), {start.data(), start.size() - 1});
  return (size == 0 && access(profile.c_str(), R_OK) == 0) ||
         std::string_view{start.data()}.find(R"("plain_program": true)") != std::string_view::npos;
}

// What others may write: the profile, the next one, a first rank's, and snapshots.
struct Start {
  static std::array<fs::path, 4> outputs() {
    const fs::path file{environment_variable(run_variable::file)};
    return {file, numbered(file, 2), with_suffix(file, ".0"),
            with_suffix(file, snapshot_folder_ending)};
  }

  Start() {
    for (std::size_t i = 0; i < files.size() && !is_in_spool; ++i)
      versions[i] = file_version(files[i].c_str());
  }

  // A script's many tools must not each ask a spool at their start, so there the clocks must agree.
  bool has_changed(std::size_t i) const {
    if (is_in_spool) return was_written_after(files[i].c_str(), date);
    const std::uint64_t version = file_version(files[i].c_str());
    return version != 0 && version != versions[i];
  }

  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
  double date = seconds_since_1970();
  double own_seconds = cpu_seconds(RUSAGE_SELF);  // of the programs that this process was before
  double childrens_seconds = cpu_seconds(RUSAGE_CHILDREN);
  bool is_direct = was_given_directly();
  fs::path sign_of_many = numbered(environment_variable(run_variable::file), 16);
  fs::path sign_of_inner_run = inner_run_marker();
  bool is_in_spool = is_set(run_variable::spool);
  bool has_shared_name = is_set(run_variable::shared_name);
  bool is_one_of_several = place_from_launcher().value_or(Place{0, 1}).size != 1;
  bool is_a_rank = false;  // then its log serves only to sample its start-up
  bool was_asked_for = is_direct && !is_one_of_several;
  std::array<fs::path, 4> files = outputs();
  std::array<std::uint64_t, 4> versions{};
};

constinit const Start* start = nullptr;
constinit std::atomic<bool> has_had_inner_run{false};

}  // namespace

bool may_be_a_computation() {
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored);
  if (is_a_known_helper(program.filename().native())) return false;
  const bool is_of_system =
      std::ranges::any_of(std::array{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib"},
                          [&](const char* folder) { return program.native().starts_with(folder); });
  return was_given_directly() || !is_of_system || LoadedObject::defining("cbrt");
}

void note_start(bool has_mpi) {
  auto* const noted = new Start;
  noted->was_asked_for &= !has_mpi;  // as with --help, it may not be a run at all
  noted->is_a_rank = has_mpi && noted->is_one_of_several;
  start = noted;
}

void note_inner_run() { has_had_inner_run = true; }

bool has_started() { return start != nullptr; }

bool is_direct() { return start->is_direct; }

bool may_report() { return !start->is_a_rank; }

bool gives_way(bool has_finished) {
  using namespace std::chrono_literals;
  if (!may_report()) return true;
  const double own = cpu_seconds(RUSAGE_SELF) - start->own_seconds;
  const double of_children = cpu_seconds(RUSAGE_CHILDREN) - start->childrens_seconds;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start->time;
  if (!start->was_asked_for && own < least_seconds) return true;
  // A script may run thousands.
  if (!start->was_asked_for && own < 60 && !start->has_shared_name &&
      file_version(start->sign_of_many.c_str()) != 0)
    return true;
  // These are probably ranks that fail on their way to MPI_Init.
  if (start->is_one_of_several && exit_status::known().value_or(0) != 0 && elapsed < 1min)
    return true;
  // The program that it waits for may be about to write.
  if (!has_finished && has_children() && own < elapsed.count() / 2) return true;
  // The rest is for a program that only drives others. Under a shared name, files may be any job's.
  if (of_children < seconds_of_own_children && !has_children()) return false;
  if (start->has_shared_name && own > elapsed.count() / 2) return false;
  if (has_had_inner_run || file_version(start->sign_of_inner_run.c_str()) != 0) return true;
  for (std::size_t i = 0; i < start->files.size(); ++i) {
    const fs::path& file = start->files[i];
    if (!start->has_changed(i) || file.native().starts_with("/dev/")) continue;
    // Its own snapshots, and the files of other ranks like it, are no reason.
    const bool may_be_own = i >= 2 && own > of_children;
    if (!may_be_own && !(may_be_of_a_plain_program(file) && own > of_children)) return true;
  }
  return false;
}

void take_name() {
  if (start->was_asked_for) make_way_for_profile(start->files.front());
}

void make_way_for_profile(const fs::path& file) {
  if (is_set(run_variable::spool)) return;  // it may be another job's
  if (std::error_code ignored; !fs::is_regular_file(file, ignored) || fs::is_empty(file, ignored) ||
                               !may_be_of_a_plain_program(file))
    return;
  int number = 2;
  while (file_version(numbered(file, number).c_str()) != 0) ++number;
  const fs::path other = numbered(file, number);
  if (std::rename(file.c_str(), other.c_str()) == 0)
    warn("the profile of an earlier program of this run is now in ", other.native());
}

}  // namespace flopwatch::impl::plain_program
