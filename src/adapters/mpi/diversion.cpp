#include "adapters/mpi/diversion.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <string_view>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/signature.hpp"

#define WRAP(name, parameters, ...) FLOPWATCH_WRAPPER(name, parameters);
#define WRAPPED_BY_HAND WRAP
#include "adapters/mpi/calls.def"
#undef WRAP

namespace flopwatch::impl::mpi {
namespace {

// Gives `visit` each call's PMPI_ name and its wrapper.
template <class Visit>
void for_each_wrapper(Visit visit) {
  struct Wrapper {
    std::string_view name;
    Address address;
  };
  const std::initializer_list<Wrapper> wrappers{
      {"PMPI_Finalize", address_in(flopwatch_MPI_Finalize)},
      {"PMPI_Pcontrol", address_in(flopwatch_MPI_Pcontrol)},
#define WRAP(name, ...) {"PMPI_" #name, address_in(flopwatch_MPI_##name)},
#include "adapters/mpi/calls.def"
  };
  for (const auto& [name, address] : wrappers) visit(name, address);
}

void add_wrappers(Diversion& diversion) {
  for_each_wrapper([&](std::string_view name, Address wrapper) {
    diversion.add(name, wrapper);
    diversion.add(name.substr(1), wrapper);
  });
}

bool is_wrapped(std::string_view call) {
  bool found = false;
  for_each_wrapper([&](std::string_view name, Address /*wrapper*/) { found |= name == call; });
  return found;
}

// Binding the layer keeps a tool that defines PMPI_* from leading the wrappers back to themselves.
bool divert(void (*add)(Diversion&)) {
  const auto library = LoadedObject::holding(address_in(PMPI_Query_thread));
  const auto layer = LoadedObject::holding(address_in(divert));
  if (!library || !layer) return false;
  Diversion diversion{*library};
  add(diversion);
  return diversion.bind_to_originals(*layer) && diversion.apply(std::array{*library, *layer});
}

void divert_once(std::atomic<bool>& done, void (*add)(Diversion&)) {
  if (!attached() || done.exchange(true)) return;
  try {
    if (!divert(add))
      host->warn("some or all MPI calls are not counted: ",
                 "this system does not let a process change its own linking tables");
  } catch (const std::exception&) {
    host->ran_out_of_memory();
  }
}

}  // namespace

void divert_calls() {
  static constinit std::atomic<bool> done{false};
  divert_once(done, add_wrappers);
  watch_for_newer_calls();
}

void watch_for_newer_calls() {
  static constinit std::atomic<bool> done{false};
  divert_once(done, [](Diversion& diversion) { add_newer_calls(diversion, is_wrapped); });
}

}  // namespace flopwatch::impl::mpi
