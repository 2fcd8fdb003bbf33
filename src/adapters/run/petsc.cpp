// Catches the start of PETSc, and then attaches the bridge.
//
// PETSc's own -dll_append would do the same, but it ends the program if loading fails, and a
// program's own -dll_append would replace it.
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"
#include "adapters/run/run.hpp"
#include "system/diversion.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::run {
namespace {

constinit std::optional<LoadedObject> loaded_petsc;
constinit std::atomic<bool> starting{false};
constinit std::atomic<bool> is_attached{false};

// PETSc writes integers of 32 or of 64 bits, which is the same on a little-endian machine.
std::string version_of(const Library& petsc) {
  std::int64_t major = 0;
  std::int64_t minor = 0;
  using Get = int(std::int64_t*, std::int64_t*, std::int64_t*, std::int64_t*);
  petsc.function<Get>("PetscGetVersionNumber")(&major, &minor, nullptr, nullptr);
  return std::to_string(major) + '.' + std::to_string(minor);
}

// MPIUNI is PETSc's own stand-in for MPI. For an MPI of no known family, --mpi may name one.
std::string mpi_of(const Library& petsc) {
  if (petsc.has("MPIUNI_TMP")) return "mpiuni";
  const std::string found = abi_of(petsc);
  return found == "other" ? std::string{environment_variable(run_variable::mpi)} : found;
}

void attach_bridge(const Library& petsc) {
  const Library bridge = petsc.open_ours("libflopwatch_petsc_bridge.so");
  auto* const attach = bridge.function<const char*(const char*)>("flopwatch_petsc_attach");
  if (const char* refusal = attach(mpi_of(petsc).c_str())) throw std::runtime_error{refusal};
}

// A PETSc that was built without PerfStubs fails, and would print that or abort.
bool start_perfstubs(const Library& petsc) {
  auto* const start = petsc.function<int()>("PetscLogPerfstubsBegin");
  if (start == nullptr) return false;
  petsc.function<int(void (*)(), void*)>("PetscPushErrorHandler")(
      petsc.function<void()>("PetscReturnErrorHandler"), nullptr);
  const bool started = start() == 0;
  petsc.function<int()>("PetscPopErrorHandler")();
  return started;
}

void attach_to_petsc() {
  if (is_attached.exchange(true)) return;
  const Library petsc{*loaded_petsc};
  const std::string which = "PETSc " + version_of(petsc) + " (" + petsc.path() + ')';
  if (!petsc.has("PetscLogHandlerStart"))
    throw std::runtime_error{which +
                             " has no log handlers, so its events are left out; they need 3.20 or "
                             "later, configured with logging"};
  try {
    attach_bridge(petsc);
  } catch (const std::runtime_error& why) {
    const bool has_timers = start_perfstubs(petsc);
    throw std::runtime_error{
        "the bridge cannot attach to " + which + ": " + why.what() +
        (has_timers ? ". Its events come through PerfStubs instead, without flops or objects, and "
                      "with stages as events"
                    : ". Its events are left out")};
  }
}

// PetscBool is as wide as this, or narrower.
bool is_running() {
  auto* const ask = loaded_petsc->find_as<int(int*)>("PetscInitialized");
  int running = 0;
  return ask != nullptr && ask(&running) == 0 && running != 0;
}

void check_for_unseen_servers() {
  const auto* const is_serving = loaded_petsc->find_as<const char>("PCMPIServerActive");
  if (is_serving != nullptr && *is_serving != 0)
    throw std::runtime_error{
        "the work of PETSc's solver server on ranks other than 0 is left out, since this PETSc was "
        "linked so that its start cannot be seen"};
}

// The ways to start PETSc. The arguments of Fortran's differ between versions, but all are words.
using Word = std::uintptr_t;
using Start = int(Word, Word, Word, Word, Word, Word);
constinit std::array<Start*, 3> real_starts{};

// Programs may start PETSc while it runs, and one way of starting it may call another.
template <std::size_t index, class... Words>
int start_petsc(Words... words) {
  if (starting || is_running()) return real_starts[index](words...);
  starting = true;
  is_attached = false;
  const int result = real_starts[index](words...);
  starting = false;
  if (is_attached || !is_running()) return result;
  or_explain(attach_to_petsc);
  or_explain(check_for_unseen_servers);
  return result;
}

// Under -mpi_linear_solver_server, ranks other than 0 never return from here.
int (*real_serve)() = nullptr;

int serve() {
  or_explain(attach_to_petsc);
  return real_serve();
}

}  // namespace

void watch_petsc(const LoadedObject& library) {
  if (environment_variable(run_variable::owner).empty() ||
      library.find("PetscGetVersionNumber") == nullptr || loaded_petsc)
    return;
  static_cast<void>(Library{library});  // so that it stays loaded
  loaded_petsc = library;
  Diversion diversion{library};
  real_starts = {diversion.add<Start>("PetscInitialize", start_petsc<0>),
                 diversion.add<Start>("PetscInitializeNoArguments", start_petsc<1>),
                 diversion.add<Start>("petscinitializef_", start_petsc<2>)};
  real_serve = diversion.add("PCMPIServerBegin", serve);
  if (!diversion.apply())
    throw std::runtime_error{
        "PETSc's events are left out: this system does not let a process change its own linking "
        "tables"};
}

}  // namespace flopwatch::impl::run
