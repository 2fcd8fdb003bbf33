// Catches the start of MPI, in any language, and only then loads the layer that fits.
#include <atomic>
#include <stdexcept>

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::run {
namespace {

std::optional<Library> load_layer(const void* caller) {
  const std::string_view choice = environment_variable(run_variable::mpi);
  if (choice.empty() || choice == "none") return std::nullopt;
  const auto mpi = Library::defining("PMPI_Query_thread", caller);
  if (!mpi) throw std::runtime_error{"MPI calls are not counted: this MPI has no PMPI interface"};
  return load_mpi_layer(*mpi, choice);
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
