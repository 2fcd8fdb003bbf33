// Catches the start of PETSc, and then attaches the bridge that was built for that PETSc.
//
// PETSc's own -dll_append would do the same, but it ends the program if loading fails, and a
// program's own -dll_append would replace it.
#include <atomic>
#include <cstdint>
#include <stdexcept>

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::run {
namespace {

constinit std::atomic<bool> starting{false};

struct Version {
  std::int64_t major = 0;
  std::int64_t minor = 0;

  std::string text() const { return std::to_string(major) + '.' + std::to_string(minor); }
};

// PETSc writes integers of 32 or of 64 bits, which is the same on a little-endian machine.
Version version_of(const Library& petsc) {
  Version version;
  using Get = int(std::int64_t*, std::int64_t*, std::int64_t*, std::int64_t*);
  petsc.function<Get>("PetscGetVersionNumber")(&version.major, &version.minor, nullptr, nullptr);
  return version;
}

void attach_bridge(const Library& petsc, const Version& version) {
  const std::string abi = petsc.has("PMPI_Query_thread") ? abi_of(petsc) : "serial";
  const Library bridge =
      petsc.open_ours("libflopwatch_petsc_" + version.text() + '_' + abi + ".so");
  if (const char* refusal = bridge.function<const char*()>("flopwatch_petsc_attach")())
    throw std::runtime_error{refusal};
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

void attach_to_petsc(const void* caller) {
  const auto petsc = Library::defining("PetscGetVersionNumber", caller);
  if (!petsc || environment_variable(run_variable::owner).empty()) return;
  const Version version = version_of(*petsc);
  const std::string which = "PETSc " + version.text() + " (" + petsc->path() + ')';
  if (!petsc->has("PetscLogHandlerStart"))
    throw std::runtime_error{
        which + " has no log handlers, so its events are left out; they came with 3.20"};
  try {
    attach_bridge(*petsc, version);
  } catch (const std::runtime_error& why) {
    const bool has_timers = start_perfstubs(*petsc);
    throw std::runtime_error{
        "no bridge fits " + which + ": " + why.what() +
        (has_timers ? ". Its events come through PerfStubs instead, without flops or objects, and "
                      "with stages as events"
                    : ". Its events are left out") +
        ". A bridge is built with -DPETSC_DIR=<where that PETSc is installed>"};
  }
}

bool is_running(const void* caller) {
  auto* const ask = reinterpret_cast<int (*)(int*)>(hidden_definition("PetscInitialized", caller));
  int running = 0;  // PetscBool is as wide as this, or narrower
  return ask != nullptr && ask(&running) == 0 && running != 0;
}

// Programs may start PETSc while it runs, and one way of starting it may call another.
template <class... Arguments>
int start_petsc(const char* name, const void* caller, Arguments... arguments) {
  auto* const real = reinterpret_cast<int (*)(Arguments...)>(hidden_definition(name, caller));
  if (real == nullptr) return warn(name, " was called, but no PETSc is loaded"), 1;
  if (starting || is_running(caller)) return real(arguments...);
  starting = true;
  const int result = real(arguments...);
  starting = false;
  if (is_running(caller)) or_explain([&] { attach_to_petsc(caller); });
  return result;
}

}  // namespace
}  // namespace flopwatch::impl::run

using flopwatch::impl::run::start_petsc;

#pragma GCC visibility push(default)
extern "C" {

int PetscInitialize(int* argc, char*** argv, const char* file, const char* help) {
  return start_petsc(__func__, __builtin_return_address(0), argc, argv, file, help);
}

int PetscInitializeNoArguments() { return start_petsc(__func__, __builtin_return_address(0)); }

// Fortran's. Its arguments differ between versions, but are all words, and fit into six registers.
int petscinitializef_(void* a, void* b, void* c, void* d, void* e, void* f) {
  return start_petsc(__func__, __builtin_return_address(0), a, b, c, d, e, f);
}
}
#pragma GCC visibility pop
