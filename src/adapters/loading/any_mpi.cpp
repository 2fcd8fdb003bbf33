#include "adapters/loading/any_mpi.h"

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"

namespace flopwatch::impl {
namespace {

template <class... Arguments>
void call_layer(const char* name, Arguments... arguments) {
  void (*function)(Arguments...) = nullptr;
  or_explain([&] {
    if (const auto mpi = LoadedObject::defining("PMPI_Query_thread"); mpi && !is_switched_off())
      function = load_mpi_layer(Library{*mpi}).function<void(Arguments...)>(name);
  });
  if (function != nullptr) or_explain([&] { function(arguments...); });
}

}  // namespace
}  // namespace flopwatch::impl

void flopwatch_internal_await_mpi() { flopwatch::impl::call_layer("flopwatch_MPI_attach"); }
void flopwatch_internal_join_mpi() { flopwatch::impl::call_layer("flopwatch_MPI_meet"); }
void flopwatch_internal_confine_to(uintptr_t comm) {
  flopwatch::impl::call_layer("flopwatch_MPI_confine_to", comm);
}
