#include "adapters/mpi/world.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>
#include <stdexcept>

#include "adapters/mpi/host.hpp"

namespace flopwatch::impl::mpi {
namespace {

// A short message is just sent. A long one is first offered, by its length, and follows only if the
// receiver has found room: Open MPI overruns a buffer that is too small, rather than truncating.
constexpr std::size_t longest_short_message = 1024;
enum Tag { short_message, offer, answer, piece };

// Counts are ints, so long messages go in pieces.
template <class Move>
void for_each_piece(std::size_t length, Move move) {
  constexpr std::size_t full_piece = 1 << 30;
  for (std::size_t start = 0; start < length; start += full_piece)
    move(start, static_cast<int>(std::min(length - start, full_piece)));
}

void check(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(result, text.data(), &length);
  throw std::runtime_error{text.data()};
}

// Polls until it is done, and lets other ranks on the same processor run meanwhile. A long wait may
// be a hang, so `on_delay` is called once to tell the user of its cause.
template <class Poll, class OnDelay>
void await(Poll poll, OnDelay on_delay) {
  constexpr double seconds_of_spinning = 10e-6;
  double patience_in_seconds = 30;
  const double start = PMPI_Wtime();
  for (int done = 0; check(poll(&done)), done == 0;) {
    const double waited = PMPI_Wtime() - start;
    if (waited > seconds_of_spinning) sched_yield();
    if (waited < patience_in_seconds) continue;
    patience_in_seconds = std::numeric_limits<double>::infinity();
    on_delay();
  }
}

}  // namespace

World::World() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  PMPI_Comm_size(MPI_COMM_WORLD, &size_);
}

bool World::was_spawned() const {
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  return parent != MPI_COMM_NULL;
}

void World::connect() {
  if (size_ == 1) return;
  MPI_Request all_here = MPI_REQUEST_NULL;
  check(PMPI_Ibarrier(MPI_COMM_WORLD, &all_here));
  await([&](int* done) { return PMPI_Test(&all_here, done, MPI_STATUS_IGNORE); },
        [this] {
          if (rank_ == 0 || rank_ == size_ - 1)
            host->warn("the start of the job is still waiting for other ranks. ",
                       "Either all must link or import flopwatch with its MPI layer, or all that "
                       "do need -log_per_rank");
        });
  check(PMPI_Comm_dup(MPI_COMM_WORLD, &comm_));
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

void World::disconnect() {
  if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
}

void World::barrier() {
  if (comm_ != MPI_COMM_NULL) check(PMPI_Barrier(comm_));
}

void World::send(std::int32_t to, std::string_view bytes) {
  const std::uint64_t length = bytes.size();
  if (length <= longest_short_message) {
    check(PMPI_Send(bytes.data(), static_cast<int>(length), MPI_BYTE, to, short_message, comm_));
    return;
  }
  char has_room = 0;
  check(PMPI_Send(&length, sizeof length, MPI_BYTE, to, offer, comm_));
  check(PMPI_Recv(&has_room, 1, MPI_BYTE, to, answer, comm_, MPI_STATUS_IGNORE));
  if (has_room == 0) return;
  for_each_piece(length, [&](std::size_t start, int count) {
    check(PMPI_Send(bytes.data() + start, count, MPI_BYTE, to, piece, comm_));
  });
}

bool World::is_open_to_this_thread() const {
  int threading = MPI_THREAD_SINGLE;
  int is_main = 0;
  PMPI_Query_thread(&threading);
  PMPI_Is_thread_main(&is_main);
  return size_ == 1 || threading >= MPI_THREAD_SERIALIZED || is_main != 0;
}

std::string World::receive(std::int32_t from, const char* awaited) {
  await([&](int* done) { return PMPI_Iprobe(from, MPI_ANY_TAG, comm_, done, MPI_STATUS_IGNORE); },
        [=] {
          if (awaited != nullptr)
            host->warn("still waiting for other ranks to make the collective call ", awaited);
        });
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

std::string World::take_offer(std::int32_t from, std::size_t length) {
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

}  // namespace flopwatch::impl::mpi
