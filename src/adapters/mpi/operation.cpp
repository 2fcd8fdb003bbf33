#include "adapters/mpi/operation.hpp"

#include "adapters/mpi/communicators.hpp"

namespace flopwatch::impl::mpi {

Ticket trace(Transfer::Kind kind, MPI_Comm comm, int peer, int tag, double bytes, Ticket ticket) {
  return host->transferred({kind, communicators().find(comm), peer, tag, bytes, ticket});
}

void trace_collective(std::uint32_t collective, MPI_Comm comm, const int* root, double bytes,
                      double taken) {
  const std::int32_t peer = root == nullptr          ? Transfer::no_root
                            : *root == MPI_ROOT      ? Transfer::root_is_here
                            : *root == MPI_PROC_NULL ? Transfer::root_is_in_this_group
                                                     : *root;
  host->transferred({Transfer::Kind::collective, communicators().find(comm), peer, 0, bytes, 0,
                     collective, communicators().count_collective(comm), taken});
}

}  // namespace flopwatch::impl::mpi
