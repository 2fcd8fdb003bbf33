#include "adapters/mpi/channel.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/waiting.hpp"

namespace flopwatch::impl::mpi {
namespace {

// A short message is just sent. A long one is first offered, by its length, and follows only if the
// receiver has found room: Open MPI overruns a buffer that is too small, rather than truncating.
constexpr std::size_t longest_short_message = 1024;
enum Tag { short_message, offer, answer, piece, even_parcel, odd_parcel };

// Counts are ints, so long messages go in pieces.
template <class Move>
void for_each_piece(std::size_t length, Move move) {
  constexpr std::size_t full_piece = 1 << 30;
  for (std::size_t start = 0; start < length; start += full_piece)
    move(start, static_cast<int>(std::min(length - start, full_piece)));
}

}  // namespace

void Channel::open(MPI_Comm own) {
  comm_ = own;
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

void Channel::close() {
  if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
}

void Channel::barrier() {
  if (comm_ != MPI_COMM_NULL) check(PMPI_Barrier(comm_));
}

void Channel::send(Rank to, std::string_view bytes) {
  const std::uint64_t length = bytes.size();
  if (length <= longest_short_message) {
    check(PMPI_Send(bytes.data(), static_cast<int>(length), MPI_BYTE, to, short_message, comm_));
    return;
  }
  char has_room = 0;
  check(PMPI_Send(&length, sizeof length, MPI_BYTE, to, offer, comm_));
  await_message(to, nullptr);
  check(PMPI_Recv(&has_room, 1, MPI_BYTE, to, answer, comm_, MPI_STATUS_IGNORE));
  if (has_room == 0) return;
  for_each_piece(length, [&](std::size_t start, int count) {
    check(PMPI_Send(bytes.data() + start, count, MPI_BYTE, to, piece, comm_));
  });
}

// A long wait may be a hang, so the user is told of its cause.
void Channel::await_message(Rank from, const char* awaited) {
  constexpr double seconds_before_warning = 30;
  await([&](double waited) {
    if (awaited != nullptr && waited > seconds_before_warning)
      host->warn("still waiting for other ranks to make the collective call ",
                 std::exchange(awaited, nullptr));
    int has_come = 0;
    check(PMPI_Iprobe(from, MPI_ANY_TAG, comm_, &has_come, MPI_STATUS_IGNORE));
    return has_come != 0;
  });
}

std::string Channel::receive(Rank from, const char* awaited) {
  await_message(from, awaited);
  std::array<char, longest_short_message> first{};
  MPI_Status status;
  check(
      PMPI_Recv(first.data(), longest_short_message, MPI_BYTE, from, MPI_ANY_TAG, comm_, &status));
  if (status.MPI_TAG == offer) {
    std::uint64_t length = 0;
    std::memcpy(&length, first.data(), sizeof length);
    return take_offer(from, length);
  }
  int length = 0;
  check(PMPI_Get_count(&status, MPI_BYTE, &length));
  return {first.data(), static_cast<std::size_t>(length)};
}

std::string Channel::take_offer(Rank from, std::size_t length) {
  const auto reply = [&](char has_room) {
    check(PMPI_Send(&has_room, 1, MPI_BYTE, from, answer, comm_));
  };
  std::string bytes;
  try {
    bytes.resize(length);
  } catch (const std::bad_alloc&) {
    reply(0);
    throw;
  }
  reply(1);
  for_each_piece(length, [&](std::size_t start, int count) {
    check(PMPI_Recv(bytes.data() + start, count, MPI_BYTE, from, piece, comm_, MPI_STATUS_IGNORE));
  });
  return bytes;
}

// A rank enters the barrier once all its parcels have been taken, so the barrier ends when none is
// left. Some ranks may then begin the next exchange before others have noticed, hence two tags.
void Channel::exchange(std::span<const Parcel> parcels,
                       const std::function<void(Rank, std::string_view)>& take) {
  static constinit std::array<char, Parcel::longest> arrived{};  // there is one meeting at a time
  const int tag = ++exchanges_ % 2 == 0 ? even_parcel : odd_parcel;
  const auto take_one = [&] {
    int has_come = 0;
    MPI_Status status;
    check(PMPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &has_come, &status));
    if (has_come == 0) return false;
    int length = 0;
    check(PMPI_Get_count(&status, MPI_BYTE, &length));
    check(PMPI_Recv(arrived.data(), length, MPI_BYTE, status.MPI_SOURCE, tag, comm_, &status));
    take(status.MPI_SOURCE, {arrived.data(), static_cast<std::size_t>(length)});
    return true;
  };
  const auto complete = [&](MPI_Request& request) {
    await([&](double /*waited*/) {
      while (take_one()) continue;
      int is_done = 0;
      check(PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
      return is_done != 0;
    });
  };

  std::array<MPI_Request, 64> sends;
  sends.fill(MPI_REQUEST_NULL);
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    const auto& [to, bytes] = parcels[i];
    MPI_Request& request = sends[i % sends.size()];
    if (request != MPI_REQUEST_NULL) complete(request);
    check(PMPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, comm_,
                      &request));
  }
  for (MPI_Request& request : sends) {
    if (request != MPI_REQUEST_NULL) complete(request);
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  check(PMPI_Ibarrier(comm_, &barrier));
  complete(barrier);
}

// Unlike a duplicate, a split runs none of the program's callbacks.
void Part::connect() {
  MPI_Comm own = MPI_COMM_NULL;
  check(PMPI_Comm_split(comm_, 0, rank(), &own));
  channel().open(own);
}

}  // namespace flopwatch::impl::mpi
