// Catches the start of MPI, in any language, and only then loads the layer that fits.
#include "adapters/run/mpi.hpp"

#include <atomic>
#include <stdexcept>

#include "adapters/run/notes.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::run {
namespace {

std::string chosen_abi(const Library& mpi, std::string_view choice) {
  std::string found = abi_of(mpi);
  if (choice == "auto" || choice == found) return found;
  if (found == "other") return std::string{choice};
  throw std::runtime_error{"MPI calls are not counted: --mpi says " + std::string{choice} +
                           ", but the program's MPI is " + found + " (" + mpi.path() + ')'};
}

std::optional<Library> load_layer(const void* caller) {
  const std::string_view choice = environment_variable(run_variable::mpi);
  if (choice.empty() || choice == "none") return std::nullopt;
  const auto mpi = Library::defining("PMPI_Query_thread", caller);
  if (!mpi) throw std::runtime_error{"MPI calls are not counted: this MPI has no PMPI interface"};
  const std::string abi = chosen_abi(*mpi, choice);
  if (abi == "other" && choice == "auto")
    throw std::runtime_error{"MPI calls are not counted: " + mpi->path() +
                             " is of no known family. Name the one that it is compatible with in "
                             "--mpi, or build flopwatch with it and give --mpi other"};
  try {
    return mpi->open_ours("libflopwatch_mpi_" + abi + ".so." FLOPWATCH_SOVERSION);
  } catch (const std::runtime_error& why) {
    throw std::runtime_error{"MPI calls are not counted: the program's MPI is " + abi + " (" +
                             mpi->path() + "), and no layer fits it: " + why.what() +
                             ". Build flopwatch with -DMPI_HOME=<where that MPI is installed>, "
                             "and install it into the same prefix"};
  }
}

// Bindings and tools call one of these names from another.
constinit std::atomic<bool> caught{false};

template <class... Arguments>
int start_mpi(const char* name, const char* wrapper, const void* caller, Arguments... arguments) {
  using Start = int(Arguments...);
  auto* const real = reinterpret_cast<Start*>(hidden_definition(name, caller));
  if (real == nullptr) return warn(name, " was called, but no MPI library is loaded"), 1;

  std::optional<Library> layer;
  if (!caught.exchange(true)) or_explain([&] { layer = load_layer(caller); });
  auto* const divert = layer ? layer->function<void()>("flopwatch_MPI_divert_calls") : nullptr;
  if (divert == nullptr) return real(arguments...);

  const int result = layer->function<int(Arguments..., Start*)>(wrapper)(arguments..., real);
  if (result == 0) or_explain(divert);
  return result;
}

}  // namespace

// Each family's mpi.h names one of these symbols, so its members cannot do without.
std::string abi_of(const Library& mpi) {
  if (mpi.path().find("/libmpi_abi.") != std::string::npos) return "standard";
  if (mpi.has("ompi_mpi_comm_world")) return "openmpi";
  return mpi.has("MPIR_Dup_fn") ? "mpich" : "other";
}

}  // namespace flopwatch::impl::run

#define CATCH_START(prefix)                                                                   \
  extern "C" [[gnu::visibility("default")]] int prefix##_Init(int* argc, char*** argv) {      \
    return flopwatch::impl::run::start_mpi(__func__, "flopwatch_MPI_Init_chained",            \
                                           __builtin_return_address(0), argc, argv);          \
  }                                                                                           \
  extern "C" [[gnu::visibility("default")]] int prefix##_Init_thread(                         \
      int* argc, char*** argv, int required, int* provided) {                                 \
    return flopwatch::impl::run::start_mpi(__func__, "flopwatch_MPI_Init_thread_chained",     \
                                           __builtin_return_address(0), argc, argv, required, \
                                           provided);                                         \
  }
CATCH_START(MPI)
CATCH_START(PMPI)
