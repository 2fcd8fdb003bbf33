#pragma once

#include <mpi.h>

#include <cstdint>
#include <type_traits>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/sizes.hpp"

namespace flopwatch::impl::mpi {

// Handles are integers in some MPIs and pointers in others.
template <class Handle>
std::uint64_t number_of(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::make_unsigned_t<Handle>>(handle);
  }
}

// One thing to count. A send or a reduction counts when it is posted. A receive counts when it
// completes, since only then is its size known.
struct Operation {
  enum class Kind : std::uint8_t { nothing, send, reduction, receive, receive_as_posted };

  Kind kind;
  Message message;

  static Operation send(MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    if (to == MPI_PROC_NULL) return {};
    return {Kind::send, {to, tag, number_of(comm), size_of(count, type)}};
  }

  static Operation receive(int from, MPI_Comm comm) {
    if (from == MPI_PROC_NULL) return {};
    return {Kind::receive, {from, 0, number_of(comm), 0}};
  }

  static Operation receive_exactly(MPI_Count count, MPI_Datatype type, int from, int tag,
                                   MPI_Comm comm) {
    if (from == MPI_PROC_NULL) return {};
    return {Kind::receive_as_posted, {from, tag, number_of(comm), size_of(count, type)}};
  }

  // The receiving half of MPI_Isendrecv, whose status MPICH leaves unset.
  static Operation exchange([[maybe_unused]] MPI_Count count, [[maybe_unused]] MPI_Datatype type,
                            int from, [[maybe_unused]] int tag, MPI_Comm comm) {
#ifdef MPICH
    return receive_exactly(count, type, from, tag, comm);
#else
    return receive(from, comm);
#endif
  }

  bool is_receive() const { return kind == Kind::receive || kind == Kind::receive_as_posted; }

  void count_now() const {
    if (kind == Kind::send) host->sent(message);
    if (kind == Kind::reduction) host->reduced(message.bytes);
  }

  void count_completed(const MPI_Status& status) const {
    if (kind == Kind::receive_as_posted) host->received(message);
    if (kind != Kind::receive) return;
    int cancelled = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    if (cancelled == 0) count_received(status, message.communicator);
  }

  static void count_received(const MPI_Status& status, std::uint64_t communicator) {
    if (status.MPI_SOURCE == MPI_PROC_NULL) return;
    host->received({status.MPI_SOURCE, status.MPI_TAG, communicator, size_received(status)});
  }
};

// `bytes` is asked only if the collective counts, and is given the communicator's Group.
template <class Bytes>
Operation reduction(MPI_Comm comm, Bytes bytes) {
  const Group group{comm};
  if (!group.has_several()) return {};
  return {Operation::Kind::reduction, {0, 0, number_of(comm), bytes(group)}};
}

}  // namespace flopwatch::impl::mpi
