// What every process of a run does when it starts and when it ends.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <utility>

#include "adapters/loading/library.hpp"
#include "adapters/loading/notes.hpp"
#include "adapters/run/run.hpp"
#include "adapters/with_host.hpp"
#include "ports/gate.hpp"
#include "system/files.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"
#include "system/skipping.hpp"
#include "system/spool.hpp"

namespace flopwatch::impl::run {
namespace {

bool is_loaded(const char* symbol) { return dlsym(RTLD_NEXT, symbol) != nullptr; }

// Before 3.7, Kokkos reads only the old variable. Later ones warn of it, and abort if the two
// differ.
void settle_kokkos_tool() {
  constexpr const char* old_variable = "KOKKOS_PROFILE_LIBRARY";
  const char* const tool = secure_getenv("KOKKOS_TOOLS_LIBS");
  if (tool == nullptr || !std::string_view{tool}.ends_with("/libflopwatch_kokkos.so")) return;
  if (const auto chosen = environment_variable(old_variable); !chosen.empty()) {
    if (chosen != tool) hide_variable("KOKKOS_TOOLS_LIBS");  // a script has named its own
  } else if (is_loaded("_ZN6Kokkos10initializeERiPPc") &&
             !is_loaded("_ZN6Kokkos10initializeERKNS_22InitializationSettingsE")) {
    setenv(old_variable, tool, 1);
  }
}

// The run's first process sees to it that a run without a profile does not end without a word.
// Its calls are safe in a signal handler.
class Leader {
 public:
  void explain_unless_saved() {
    const spool::SignalSafeCalls signal_safe;
    if (getpid() != process_ || file_version(sign_of_inner_run_.c_str()) != 0) return;
    if (mpi_lacks_pmpi())
      return explain("MPI calls are not counted: ", "this MPI has no PMPI interface");
    bool will_report = false;
    with_host([&](const ToolHost& host) { will_report = host.will_report_provisional_log(); });
    if (will_report) return;
    explain(
        "nothing was recorded, so no profile was saved. ",
        "Shells, launchers and the system's tools are not recorded, nor are programs that are "
        "static, lack this environment, end before MPI_Init, or take under 0.1 s and use no MPI");
  }

  // The provisional log ends later, when the marker is gone.
  void clean_up() const {
    const spool::SignalSafeCalls signal_safe;
    if (getpid() == process_ && remove_file(sign_of_inner_run_.c_str()))
      with_host([](const ToolHost& host) { host.leave_run_to_another(); });
  }

  // A script may hand over to the program without the variables that carry flopwatch.
  void check_environment(char* const* variables) {
    bool is_preloaded = false;
    bool has_owner = false;
    for (; variables != nullptr && *variables != nullptr; ++variables) {
      const std::string_view variable{*variables};
      is_preloaded |= variable.starts_with("LD_PRELOAD=") &&
                      variable.find("libflopwatch_run.so") != std::string_view::npos;
      has_owner |= variable.starts_with(run_variable::owner);
    }
    if (is_preloaded && has_owner) return;
    const spool::SignalSafeCalls signal_safe;
    explain(is_preloaded ? "a script has dropped the variables FLOPWATCH_RUN_*"
                         : "a script has dropped flopwatch from LD_PRELOAD",
            ", so the program runs without a profile. Put 'flopwatch run --' right before the "
            "program, or have the script add to the environment that it gets");
  }

 private:
  struct Output {
    std::string path;
    std::uint64_t old_version = spool::holds(path) ? 0 : file_version(path.c_str());

    bool has_changed() const {
      const std::uint64_t version = file_version(path.c_str());
      return version != 0 && version != old_version;
    }
  };

  void explain(std::string_view what, std::string_view advice) {
    if (getpid() != process_ || std::ranges::any_of(outputs_, &Output::has_changed)) return;
    if (is_work_overdue()) return;  // a silent spool may have the profile
    if (!std::exchange(has_explained_, true)) warn(what, advice);
  }

  pid_t process_ = getpid();
  bool has_explained_ = false;
  std::string sign_of_inner_run_ = inner_run_marker();
  std::string file_{environment_variable(run_variable::file)};
  std::array<Output, 3> outputs_{
      {{file_, number_in_variable<std::uint64_t>(run_variable::old_version).value_or(0)},
       {file_ + ".0"},
       {file_ + std::string{snapshot_folder_ending}}}};
};

constinit Leader* leader = nullptr;

bool has_recorded() { return (gate::get() & gate::unknown) == 0; }

// A thread's destructors run before the program's exit handlers, which may close standard error.
struct AtExit {
  ~AtExit() {
    if (!has_recorded()) leader->explain_unless_saved();
    leader->clean_up();
  }
};

using Words = char* const*;
constinit Hidden<void(int)> real_exit{"_exit"};
constinit Hidden<void(int)> real_quick_exit{"quick_exit"};
constinit Hidden<int(const char*, Words, Words)> real_execve{"execve"};
constinit Hidden<int(const char*, Words, Words)> real_execvpe{"execvpe"};

[[gnu::constructor]] void on_load() {
  real_exit.get();
  real_quick_exit.get();
  real_execve.get();
  real_execvpe.get();
  if (environment_variable(run_variable::owner).empty() || is_switched_off()) return;
  note_standard_streams(Redirection::is_private);
  or_explain([] {
    watch_loaded_libraries();
    // A program with MPI will record, so a helper that it starts before that must not.
    const bool has_mpi = program_needs("PMPI_Query_thread");
    with_host([=](const ToolHost& host) {
      if (has_mpi) host.claim_run();
      host.start_provisional_log(has_mpi);
    });
    settle_kokkos_tool();
    if (number_in_variable(run_variable::leader) != getpid() || !is_first_rank() ||
        !has_use_for_inner_run_marker())
      return;
    spool::adopt();
    leader = new Leader;
    static thread_local const AtExit at_exit;
  });
}

[[noreturn]] void exit_through(Hidden<void(int)>& hidden, int status) {
  if (leader != nullptr && !has_recorded()) leader->explain_unless_saved();
  if (leader != nullptr) leader->clean_up();
  if (auto* const real = hidden.get()) real(status);
  for (;;) syscall(SYS_exit_group, status);
}

int replace_process(Hidden<int(const char*, Words, Words)>& real, const char* program,
                    Words arguments, Words variables) {
  if (leader != nullptr) leader->check_environment(variables);
  return real.get()(program, arguments, variables);
}

}  // namespace
}  // namespace flopwatch::impl::run

using namespace flopwatch::impl::run;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
PRELOADED void _exit(int status) { exit_through(real_exit, status); }
PRELOADED void _Exit(int status) noexcept { exit_through(real_exit, status); }
PRELOADED void quick_exit(int status) noexcept { exit_through(real_quick_exit, status); }

PRELOADED int execve(const char* path, Words arguments, Words variables) noexcept {
  return replace_process(real_execve, path, arguments, variables);
}
PRELOADED int execv(const char* path, Words arguments) noexcept {
  return replace_process(real_execve, path, arguments, environ);
}
PRELOADED int execvpe(const char* name, Words arguments, Words variables) noexcept {
  return replace_process(real_execvpe, name, arguments, variables);
}
PRELOADED int execvp(const char* name, Words arguments) noexcept {
  return replace_process(real_execvpe, name, arguments, environ);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
