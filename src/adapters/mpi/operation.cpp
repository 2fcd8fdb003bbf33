#include "adapters/mpi/operation.hpp"

#include <array>

#include "adapters/mpi/communicators.hpp"

namespace flopwatch::impl::mpi {
namespace {

// Some MPIs leave the status of MPI_Isendrecv unset, so this tries one out.
bool exchanges_have_a_status() {
  bool has_one = false;
#if FLOPWATCH_MPI_HAS_ISENDRECV
  if (!communicators().has_world()) return false;
  MPI_Comm own = MPI_COMM_NULL;
  PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &own);
  constexpr int tag = 7;
  const char out = 0;
  std::array<char, 2> in{};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status{};
  PMPI_Isendrecv(&out, 1, MPI_BYTE, 0, tag, in.data(), 2, MPI_BYTE, 0, tag, own, &request);
  PMPI_Wait(&request, &status);
  PMPI_Comm_free(&own);
  has_one = status.MPI_TAG == tag && size_received(status) == 1;
#endif
  return has_one;
}

}  // namespace

Operation Operation::exchange(MPI_Count count, MPI_Datatype type, int from, int tag,
                              MPI_Comm comm) {
  static const bool has_a_status = exchanges_have_a_status();
  if (has_a_status || from == MPI_PROC_NULL) return receive(from, tag, comm);
  return {Kind::receive_at_most, from, tag, comm, size_of(count, type), 0};
}

Begun Operation::count_without_status() const {
  if (kind == Kind::sampled_send)
    return partners().tell_of_message(CallPart::Kind::send, comm, peer, tag, bytes, number, true,
                                      posted_at);
  if (kind == Kind::sampled_collective)
    return partners().tell_of_collective(comm, static_cast<std::uint32_t>(tag), peer, bytes, number,
                                         true, posted_at);
  if (kind == Kind::receive_at_most && counting()) host->received_unknown_bytes();
  return count_arrival(peer, tag, bytes);
}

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
