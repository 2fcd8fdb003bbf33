#include "adapters/mpi/sizes.hpp"

namespace flopwatch::impl::mpi {
namespace {

// The older call fails on a type that was made with large counts.
bool is_predefined(MPI_Datatype type) {
  int combiner = MPI_UNDEFINED;
#if FLOPWATCH_MPI_HAS_LARGE_COUNTS
  MPI_Count unused = 0;
  PMPI_Type_get_envelope_c(type, &unused, &unused, &unused, &unused, &combiner);
#else
  int unused = 0;
  PMPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
#endif
  return combiner == MPI_COMBINER_NAMED;
}

}  // namespace

// A derived type spoils its slot, so that it is not looked into again.
double TypeSizes::ask(MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  Slot& slot = slot_of(type);
  if (!slot.is_taken.load(std::memory_order_relaxed) && !slot.is_taken.exchange(true) &&
      is_predefined(type)) {
    slot.size = static_cast<double>(size);
    slot.type.store(type, std::memory_order_release);
  }
  return static_cast<double>(size);
}

}  // namespace flopwatch::impl::mpi
