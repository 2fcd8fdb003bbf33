#pragma once

#include <mpi.h>

#include <cstdint>
#include <type_traits>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/sizes.hpp"

namespace flopwatch::impl::mpi {

// Tells the timeline. For a post, it returns the receive's ticket.
Ticket trace(Transfer::Kind kind, MPI_Comm comm, int peer, int tag, double bytes,
             Ticket ticket = 0);

// One thing to count. A send or a reduction counts when it is posted. A receive counts when it
// completes, since only then is its size known.
struct Operation {
  // The status of the last two says nothing. `bytes` is the size of their buffer, which the
  // message of the last need not fill.
  enum class Kind : std::uint8_t {
    nothing,
    send,
    reduction,
    receive,
    receive_as_posted,
    receive_at_most
  };

  Kind kind;
  int peer;
  int tag;
  MPI_Comm comm;
  double bytes;
  Ticket ticket;

  static Operation send(MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    if (to == MPI_PROC_NULL) return {};
    return {Kind::send, to, tag, comm, size_of(count, type), 0};
  }

  static Operation receive(int from, int tag, MPI_Comm comm) {
    if (from == MPI_PROC_NULL) return {};
    return {Kind::receive, from, tag, comm, 0, 0};
  }

  static Operation receive_exactly(MPI_Count count, MPI_Datatype type, int from, int tag,
                                   MPI_Comm comm) {
    if (from == MPI_PROC_NULL) return {};
    return {Kind::receive_as_posted, from, tag, comm, size_of(count, type), 0};
  }

  // The receiving half of MPI_Isendrecv.
  static Operation exchange(MPI_Count count, MPI_Datatype type, int from, int tag, MPI_Comm comm);

  bool is_receive() const { return kind >= Kind::receive; }

  // A receive that is posted now, and completes in a later call.
  Operation posted() const {
    Operation receive = *this;
    if (tracing() && is_receive()) receive.ticket = trace(Transfer::Kind::post, comm, peer, tag, 0);
    return receive;
  }

  void count_now() const {
    if (kind == Kind::reduction && counting()) host->reduced(bytes);
    if (kind != Kind::send) return;
    if (counting()) host->sent(bytes);
    if (tracing()) trace(Transfer::Kind::send, comm, peer, tag, bytes);
  }

  void count_completed(const MPI_Status& status) const {
    if (kind == Kind::receive_at_most && counting()) host->received_unknown_bytes();
    if (kind > Kind::receive) count_arrival(comm, peer, tag, bytes, ticket);
    if (kind != Kind::receive) return;
    int cancelled = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    if (cancelled == 0) count_received(status, comm, ticket);
  }

  // It has failed or been freed. It still takes a message, which only a wildcard leaves in doubt.
  void lose_sight() const {
    if (tracing() && is_receive() && peer != MPI_ANY_SOURCE && tag != MPI_ANY_TAG)
      trace(Transfer::Kind::unseen_receive, comm, peer, tag, 0, ticket);
  }

  static void count_received(const MPI_Status& status, MPI_Comm comm, Ticket ticket) {
    if (status.MPI_SOURCE != MPI_PROC_NULL)
      count_arrival(comm, status.MPI_SOURCE, status.MPI_TAG, size_received(status), ticket);
  }

  static void count_arrival(MPI_Comm comm, int from, int tag, double bytes, Ticket ticket) {
    if (counting()) host->received(bytes);
    if (tracing()) trace(Transfer::Kind::receive, comm, from, tag, bytes, ticket);
  }
};

// `bytes` is asked only if the collective counts, and is given the communicator's Group.
template <class Bytes>
Operation reduction(MPI_Comm comm, Bytes bytes) {
  const Group group{comm};
  if (!group.has_several()) return {};
  return {Operation::Kind::reduction, 0, 0, comm, bytes(group), 0};
}

void trace_collective(std::uint32_t collective, MPI_Comm comm, const int* root, double bytes,
                      double taken);

// `root` is a null pointer for a call that has none.
template <std::uint32_t collective, class Root, class Bytes, class Taken>
void trace_collective(MPI_Comm comm, Root root, Bytes bytes, Taken taken) {
  if (collective >= collective_names.size() || !tracing()) return;
  const Group group{comm};
  if constexpr (std::is_null_pointer_v<Root>) {
    trace_collective(collective, comm, nullptr, bytes(group), taken(group));
  } else {
    trace_collective(collective, comm, &root, bytes(group), taken(group));
  }
}

}  // namespace flopwatch::impl::mpi
