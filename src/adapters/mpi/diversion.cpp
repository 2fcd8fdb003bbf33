// Leads a running program's MPI calls to the wrappers, for one that was not linked with them.
//
// A preloaded library of MPI_* symbols would not do. It must be chosen before the program's MPI is
// known, and programs such as mpi4py take any symbol that exists for a function that MPI has. Nor
// would it see Fortran's bindings, which call PMPI_* in some MPIs and MPI_* in others.
//
// Instead, every reference to the MPI library's own definition of a call, under either name, is
// changed to refer to the wrapper. Whatever bindings and tools a call passes through, it enters the
// library once, and so is counted once.
#include <mpi.h>

#include <algorithm>
#include <exception>
#include <string_view>
#include <unordered_map>

#include "adapters/loaded_object.hpp"
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/signature.hpp"

#define WRAPPED_BY_HAND(name, parameters)
#define WRAP(name, parameters, ...) FLOPWATCH_WRAPPER(name, parameters);
#include "adapters/mpi/calls.def"
#undef WRAP

namespace flopwatch::impl::mpi {
namespace {

using Address = LoadedObject::Address;

template <class Function>
Address address_of(Function* function) {
  return reinterpret_cast<Address>(function);
}

struct Route {
  Address real;  // what the wrapper calls
  Address wrapper;
};

class Routes {
 public:
  // A wrapper whose own call leads elsewhere than to the library could be led back to itself.
  explicit Routes(const LoadedObject& library) {
#define WRAP(name, ...) \
  by_name_.insert({"MPI_" #name, {address_of(PMPI_##name), address_of(flopwatch_MPI_##name)}});
#include "adapters/mpi/calls.def"
    std::erase_if(by_name_, [&](const auto& entry) { return !library.holds(entry.second.real); });
  }

  // 0 if there is none.
  Address wrapper_for(std::string_view symbol) const {
    const auto route = by_name_.find(symbol.substr(symbol.starts_with('P') ? 1 : 0));
    return route != by_name_.end() ? route->second.wrapper : 0;
  }

 private:
  std::unordered_map<std::string_view, Route> by_name_;
};

bool is_of_mpi(std::string_view name) {
  return name.starts_with("MPI_") || name.starts_with("PMPI_");
}

// This covers the references that are bound on first use, and libraries that are loaded later.
bool divert_definitions(const LoadedObject& library, const Routes& routes) {
  for (LoadedObject::Symbol& symbol : library.symbols()) {
    if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    const Address wrapper = routes.wrapper_for(library.name_of(symbol));
    if (wrapper != 0 && !library.define(symbol, wrapper)) return false;
  }
  return true;
}

bool divert_references(const LoadedObject& caller, const LoadedObject& library,
                       const Routes& routes) {
  const auto references = caller.references(is_of_mpi);
  return std::all_of(references.begin(), references.end(), [&](const auto& reference) {
    const Address wrapper = routes.wrapper_for(reference.name);
    return wrapper == 0 || !library.holds(*reference.slot) ||
           caller.store(*reference.slot, wrapper);
  });
}

bool divert_calls() {
  const std::vector<LoadedObject> objects = LoadedObject::all();
  const auto library = std::find_if(objects.begin(), objects.end(), [](const LoadedObject& object) {
    return object.holds(address_of(PMPI_Query_thread));
  });
  if (library == objects.end()) return false;
  const Routes routes{*library};
  return divert_definitions(*library, routes) &&
         std::all_of(objects.begin(), objects.end(), [&](const LoadedObject& caller) {
           return &caller == &*library || caller.holds(address_of(divert_calls)) ||
                  divert_references(caller, *library, routes);
         });
}

}  // namespace
}  // namespace flopwatch::impl::mpi

// To be called once, when MPI has started. The layer's own references must all be bound by then.
extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_divert_calls() {
  using namespace flopwatch::impl::mpi;
  if (!attached()) return;
  try {
    if (!divert_calls())
      host->warn("some or all MPI calls are not counted: ",
                 "this system does not let a process change its own linking tables");
  } catch (const std::exception&) {
    host->ran_out_of_memory();
  }
}
