#include "adapters/loading/any_mpi.h"

#include "adapters/loading/mpi_layer.hpp"
#include "adapters/loading/notes.hpp"

namespace flopwatch::impl {
namespace {

void call_layer(const char* name) {
  void (*function)() = nullptr;
  or_explain([&] {
    if (const auto mpi = LoadedObject::defining("PMPI_Query_thread"))
      function = load_mpi_layer(Library{*mpi}).function<void()>(name);
  });
  if (function != nullptr) or_explain(function);
}

}  // namespace
}  // namespace flopwatch::impl

void flopwatch_internal_await_mpi() { flopwatch::impl::call_layer("flopwatch_MPI_attach"); }
void flopwatch_internal_join_mpi() { flopwatch::impl::call_layer("flopwatch_MPI_meet"); }
