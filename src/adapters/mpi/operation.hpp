#pragma once

#include <mpi.h>

#include <cstdint>
#include <type_traits>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/partners.hpp"
#include "adapters/mpi/sizes.hpp"

namespace flopwatch::impl::mpi {

// Tells the timeline. For a post, it returns the receive's ticket.
Ticket trace(Transfer::Kind kind, MPI_Comm comm, int peer, int tag, double bytes,
             Ticket ticket = 0);

// One thing to count. A send or a reduction counts when it is posted. A receive counts when it
// completes, since only then is its size known. What is in the sample is also followed to its end.
struct Operation {
  // The status of the last two says nothing. `bytes` is the size of their buffer, which the
  // message of the last need not fill.
  enum class Kind : std::uint8_t {
    nothing,
    send,
    reduction,
    sampled_send,
    sampled_collective,  // its root is the peer, and its stream the tag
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
  // For the sample: when it was posted, in ticks, and its number, once it has one.
  std::int64_t posted_at = 0;
  std::uint32_t number = 0;
  bool is_cancelled = false;  // then only its status can tell whether it takes a message

  // As that time, for a message that a probe has matched, and so has numbered already.
  static constexpr std::int64_t matched = -1;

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
  bool is_awaited() const { return kind >= Kind::sampled_send; }

  // A receive that is posted now, and completes in a later call. MPI matches receives in the order
  // of their posting, so one with no wildcard gets its number now.
  [[gnu::always_inline]] Operation posted() const {
    Operation receive = *this;
    if (tracing() && is_receive()) receive.ticket = trace(Transfer::Kind::post, comm, peer, tag, 0);
    if (!following_partners() || !is_receive()) return receive;
    if (peer != MPI_ANY_SOURCE && tag != MPI_ANY_TAG)
      receive.number = Partners::number_receive(comm, peer, tag);
    if (Partners::may_be_in_sample(receive.number)) receive.posted_at = host->entered();
    return receive;
  }

  // `ends` says whether it is complete. If not, and it is in the sample, `awaited` comes next.
  [[gnu::always_inline]] Begun count_now(bool ends = true, Wanted wanted = {}) const {
    if (kind == Kind::reduction && wanted.counting) host->reduced(bytes);
    if (kind != Kind::send) return {};
    Begun begun;
    if (wanted.counting) [[likely]] {
      if (wanted.partners()) begun = Partners::sent(comm, peer, tag, bytes, ends);
      host->sent(bytes);
    } else if (wanted.partners()) {
      partners().sent_slowly(comm, peer, tag, bytes, ends);
    }
    if (wanted.tracing()) trace(Transfer::Kind::send, comm, peer, tag, bytes);
    return begun;
  }
  Operation awaited(Begun begun) const {
    return {kind == Kind::send ? Kind::sampled_send : Kind::sampled_collective,
            peer,
            tag,
            comm,
            bytes,
            0,
            host->entered(),
            begun.number};
  }

  Begun count_completed(const MPI_Status& status) const {
    if (kind != Kind::receive) return kind != Kind::nothing ? count_without_status() : Begun{};
    int cancelled = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    if (cancelled == 0) return count_received(status);
    if (number != 0) partners().unnumber_receive(comm, peer, tag);
    return {};
  }
  Begun count_without_status() const;

  // It has failed or been freed. It still takes a message, which only a wildcard leaves in doubt.
  void lose_sight() const {
    if (tracing() && is_receive() && !is_cancelled && peer != MPI_ANY_SOURCE && tag != MPI_ANY_TAG)
      trace(Transfer::Kind::unseen_receive, comm, peer, tag, 0, ticket);
  }

  [[gnu::always_inline]] Begun count_received(const MPI_Status& status, Wanted wanted = {}) const {
    if (status.MPI_SOURCE == MPI_PROC_NULL) return {};
    return count_arrival(status.MPI_SOURCE, status.MPI_TAG, size_received(status), wanted);
  }

  [[gnu::always_inline]] Begun count_arrival(int from, int its_tag, double size,
                                             Wanted wanted = {}) const {
    Begun begun;
    if (wanted.partners() && posted_at != matched) {
      const std::uint32_t own =
          number != 0 ? number : Partners::number_receive(comm, from, its_tag);
      if (Partners::may_be_in_sample(own)) [[unlikely]] {
        begun = partners().tell_of_message(CallPart::Kind::receive, comm, from, its_tag, size, own,
                                           true, posted_at);
      }
    }
    if (wanted.counting) host->received(size);
    if (wanted.tracing()) trace(Transfer::Kind::receive, comm, from, its_tag, size, ticket);
    return begun;
  }

  // A blocking receive, of which only the status tells.
  static Operation blocking_receive(MPI_Comm comm) { return {Kind::receive, 0, 0, comm, 0, 0}; }
};

// `bytes` is asked only if the collective counts, and is given the communicator's Group.
template <class Bytes>
Operation reduction(MPI_Comm comm, Bytes bytes) {
  const Group group{comm};
  if (!Partners::has_several_ranks(comm)) return {};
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
