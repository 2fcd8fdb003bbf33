// What every process of a run does when it starts and when it ends.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "adapters/loading/library.hpp"
#include "adapters/loading/notes.hpp"
#include "adapters/with_host.hpp"
#include "ports/gate.hpp"
#include "system/files.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::run {
namespace {

bool is_loaded(const char* symbol) { return dlsym(RTLD_NEXT, symbol) != nullptr; }

// Shells replace unsetenv with one that must not be called this early. So this changes the last
// letter of the name, which stands before the value and its '='.
void hide_variable_with(char* value) { *(value - 2) = '_'; }

// Before 3.7, Kokkos reads only the old variable. Later ones warn of it, and abort if the two
// differ.
void settle_kokkos_tool() {
  constexpr const char* old_variable = "KOKKOS_PROFILE_LIBRARY";
  char* const tool = secure_getenv("KOKKOS_TOOLS_LIBS");
  if (tool == nullptr || !std::string_view{tool}.ends_with("/libflopwatch_kokkos.so")) return;
  if (const auto chosen = environment_variable(old_variable); !chosen.empty()) {
    if (chosen != tool) hide_variable_with(tool);  // a script has named its own
  } else if (is_loaded("_ZN6Kokkos10initializeERiPPc") &&
             !is_loaded("_ZN6Kokkos10initializeERKNS_22InitializationSettingsE")) {
    setenv(old_variable, tool, 1);
  }
}

// The run's first process sees to it that a run without a profile does not end without a word.
class Leader {
 public:
  // Safe in a signal handler.
  void explain_unless_saved() {
    if (getpid() != process_ || file_version(file_.c_str()) != old_version_ ||
        file_version(first_ranks_file_.c_str()) != first_ranks_old_version_)
      return;
    process_ = 0;
    warn("nothing was recorded, or the program ended abruptly, so no profile was saved. ",
         "A program is recorded if it uses MPI (unless --mpi is none), PETSc, Kokkos, PerfStubs or "
         "flopwatch from a shared library, and gets this environment. Of one that dies, only the "
         "snapshots of -log_live remain");
  }

 private:
  pid_t process_ = getpid();
  std::string file_{environment_variable(run_variable::file)};
  std::uint64_t old_version_ =
      number_in_variable<std::uint64_t>(run_variable::old_version).value_or(0);
  std::string first_ranks_file_ = file_ + ".0";
  std::uint64_t first_ranks_old_version_ = file_version(first_ranks_file_.c_str());
};

constinit Leader* leader = nullptr;

// A thread's destructors run before the program's exit handlers, which may close standard error.
struct AtExit {
  ~AtExit() {
    if ((gate::get() & gate::unknown) != 0) or_explain([] { leader->explain_unless_saved(); });
  }
};

void (*real_exit)(int) = nullptr;

[[gnu::constructor]] void on_load() {
  real_exit = reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "_exit"));
  if (environment_variable(run_variable::owner).empty()) return;
  or_explain([] {
    // A program with MPI will record, so a helper that it starts before that must not.
    if (program_needs("PMPI_Query_thread"))
      with_host([](const ToolHost& host) { host.claim_run(); });
    settle_kokkos_tool();
    if (number_in_variable(run_variable::leader) != getpid() || !is_first_rank() ||
        environment_variable(run_variable::file).starts_with("/dev/"))
      return;
    leader = new Leader;
    static thread_local const AtExit at_exit;
  });
}

}  // namespace
}  // namespace flopwatch::impl::run

// Some shells end like this.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] void _exit(int status) {
  using namespace flopwatch::impl::run;
  if (leader != nullptr) leader->explain_unless_saved();
  if (real_exit != nullptr) real_exit(status);
  for (;;) syscall(SYS_exit_group, status);
}
