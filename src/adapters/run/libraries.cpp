// Notices MPI, PETSc and OpenMP as they are loaded, before any code that uses them has run.
#include <atomic>
#include <cstring>

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"
#include "adapters/run/run.hpp"
#include "adapters/with_host.hpp"
#include "system/run_variables.hpp"
#include "system/skipping.hpp"

namespace flopwatch::impl::run {
namespace {

constinit std::atomic<bool> has_mpi_init{false};
constinit std::atomic<bool> has_pmpi{false};

void watch_mpi(const LoadedObject& library) {
  const std::string_view choice = environment_variable(run_variable::mpi);
  if (has_pmpi.exchange(true) || choice.empty() || choice == "none") return;
  load_mpi_layer(Library{library}, choice).function<void()>("flopwatch_MPI_attach")();
}

void watch(const LoadedObject& library) {
  leave_run_if_skipped();
  if (is_switched_off()) return;
  if (library.find("MPI_Init") != nullptr) has_mpi_init = true;
  if (library.find("PMPI_Query_thread") != nullptr) or_explain([&] { watch_mpi(library); });
  if (is_set(run_variable::passive)) return;
  if (library.find("PetscInitialize") != nullptr) or_explain([&] { watch_petsc(library); });
  if (const void* const function = library.find_as<const void>("GOMP_parallel"))
    with_host([=](const ToolHost& host) { host.note_openmp_runtime(address_in(function)); });
}

constinit Hidden<int(const char*)> real_puts{"puts"};

bool is_our_perfstubs_tool() {
  const auto tool = LoadedObject::defining("ps_tool_initialize");
  return tool && std::string_view{tool->path()}.ends_with("libflopwatch_perfstubs.so");
}

}  // namespace

void watch_loaded_libraries() {
  real_puts.get();
  for (const LoadedObject& library : LoadedObject::all()) watch(library);
}

bool mpi_lacks_pmpi() { return has_mpi_init && !has_pmpi; }

}  // namespace flopwatch::impl::run

using namespace flopwatch::impl;

// The start-up code of every library calls this hook of gprof's if it exists, once the library is
// linked and before its constructors run. A program that is built with -pg has its own, and then
// only the libraries that it starts with are seen.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
PRELOADED void __gmon_start__() {
  if (const auto library = LoadedObject::holding(address_in(__builtin_return_address(0))))
    run::watch(*library);
}

// The PerfStubs client in PETSc and ADIOS2 prints this line when it finds a tool.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
PRELOADED int puts(const char* line) {
  if (std::strcmp(line, "Found ps_tool_initialize(), registering tool") == 0 &&
      run::is_our_perfstubs_tool())
    return 1;
  return run::real_puts.get()(line);
}
