// A preloaded library of MPI_* symbols would not do. It must be chosen before the program's MPI is
// known, and programs such as mpi4py take any symbol that exists for a function that MPI has. Nor
// would it see Fortran's bindings, which call PMPI_* in some MPIs and MPI_* in others.
//
// Instead, every reference to the MPI library's own definition of a call, under either name, is
// changed to refer to the wrapper. Whatever bindings and tools a call passes through, it enters the
// library once, and so is counted once.
#include "adapters/mpi/diversion.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <string_view>
#include <unordered_map>
#include <utility>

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

bool is_of_mpi(std::string_view name) {
  return name.starts_with("MPI_") || name.starts_with("PMPI_");
}

using Wrappers = std::unordered_map<std::string_view, Address>;

Wrappers wrappers_of_calls() {
  Wrappers wrappers;
#define WRAP(name, ...) wrappers.emplace("MPI_" #name, address_of(flopwatch_MPI_##name));
#include "adapters/mpi/calls.def"
  return wrappers;
}

class Diversion {
 public:
  Diversion(const LoadedObject& library, Wrappers wrappers)
      : library_{library}, wrappers_{std::move(wrappers)} {
    for (LoadedObject::Symbol& symbol : library.symbols()) {
      const bool is_defined =
          symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      if (is_defined && wrapper_for(library.name_of(symbol)) != 0)
        definitions_.emplace(library.name_of(symbol), &symbol);
    }
  }

  // Otherwise a tool that defines PMPI_* would lead the wrappers back to themselves.
  bool bind_to_library(const LoadedObject& layer) const {
    return std::ranges::all_of(layer.references(is_of_mpi), [&](const auto& reference) {
      const auto definition = definitions_.find(reference.name);
      return definition == definitions_.end() ||
             layer.store(*reference.slot, library_.address_of(*definition->second));
    });
  }

  // This covers the references that are bound on first use, and libraries that are loaded later.
  bool divert_definitions() const {
    return std::ranges::all_of(definitions_, [&](const auto& definition) {
      return library_.define(*definition.second, wrapper_for(definition.first));
    });
  }

  bool divert_references(const LoadedObject& caller) const {
    return std::ranges::all_of(caller.references(is_of_mpi), [&](const auto& reference) {
      const Address wrapper = wrapper_for(reference.name);
      return wrapper == 0 || !library_.holds(*reference.slot) ||
             caller.store(*reference.slot, wrapper);
    });
  }

 private:
  // 0 if there is none.
  Address wrapper_for(std::string_view symbol) const {
    const auto wrapper = wrappers_.find(symbol.substr(symbol.starts_with('P') ? 1 : 0));
    return wrapper != wrappers_.end() ? wrapper->second : 0;
  }

  const LoadedObject& library_;
  Wrappers wrappers_;
  std::unordered_map<std::string_view, LoadedObject::Symbol*> definitions_;
};

bool divert_to(Wrappers wrappers) {
  const std::vector<LoadedObject> objects = LoadedObject::all();
  const auto holder_of = [&](Address address) {
    return std::find_if(objects.begin(), objects.end(),
                        [=](const auto& object) { return object.holds(address); });
  };
  const auto library = holder_of(address_of(PMPI_Query_thread));
  const auto layer = holder_of(address_of(divert_to));
  if (library == objects.end() || layer == objects.end()) return false;
  const Diversion diversion{*library, std::move(wrappers)};
  return diversion.bind_to_library(*layer) && diversion.divert_definitions() &&
         std::ranges::all_of(objects, [&](const LoadedObject& caller) {
           return &caller == &*library || &caller == &*layer || diversion.divert_references(caller);
         });
}

template <class Choose>
void divert_once(Choose wrappers) {
  static constinit std::atomic<bool> done{false};  // each lambda has its own
  if (!attached() || done.exchange(true)) return;
  try {
    if (!divert_to(wrappers()))
      host->warn("some or all MPI calls are not counted: ",
                 "this system does not let a process change its own linking tables");
  } catch (const std::exception&) {
    host->ran_out_of_memory();
  }
}

}  // namespace

void divert_calls() {
  divert_once([] { return wrappers_of_calls(); });
}

void divert_starts(decltype(&PMPI_Init) init, decltype(&PMPI_Init_thread) init_thread) {
  divert_once([=] {
    return Wrappers{{"MPI_Init", address_of(init)}, {"MPI_Init_thread", address_of(init_thread)}};
  });
}

}  // namespace flopwatch::impl::mpi
