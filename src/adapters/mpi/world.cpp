#include "adapters/mpi/world.hpp"

#include <sched.h>

#include <array>
#include <limits>
#include <new>
#include <stdexcept>

#include "adapters/mpi/host.hpp"

namespace flopwatch::impl::mpi {
namespace {

// Counts are ints, so long messages go in pieces. A shorter piece, even an empty one, is the last.
constexpr int full_piece = 1 << 30;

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
  for (int length = full_piece; length == full_piece;) {
    const std::string_view piece = bytes.substr(0, full_piece);
    length = static_cast<int>(piece.size());
    check(PMPI_Send(piece.data(), length, MPI_BYTE, to, 0, comm_));
    bytes.remove_prefix(piece.size());
  }
}

bool World::is_open_to_this_thread() const {
  int threading = MPI_THREAD_SINGLE;
  int is_main = 0;
  PMPI_Query_thread(&threading);
  PMPI_Is_thread_main(&is_main);
  return size_ == 1 || threading >= MPI_THREAD_SERIALIZED || is_main != 0;
}

std::string World::receive(std::int32_t from, const char* awaited) {
  await([&](int* done) { return PMPI_Iprobe(from, 0, comm_, done, MPI_STATUS_IGNORE); },
        [=] {
          if (awaited != nullptr)
            host->warn("still waiting for other ranks to make the collective call ", awaited);
        });
  std::string bytes;
  bool out_of_memory = false;
  for (int length = full_piece; length == full_piece;) {
    MPI_Status status;
    check(PMPI_Probe(from, 0, comm_, &status));
    check(PMPI_Get_count(&status, MPI_BYTE, &length));
    const std::size_t start = bytes.size();
    try {
      bytes.resize(start + static_cast<std::size_t>(length));
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
    // Without room the piece is still received, cut to nothing, so that its sender can go on.
    const int result = PMPI_Recv(bytes.data() + start, out_of_memory ? 0 : length, MPI_BYTE, from,
                                 0, comm_, MPI_STATUS_IGNORE);
    if (!out_of_memory) check(result);
  }
  if (out_of_memory) throw std::bad_alloc{};
  return bytes;
}

}  // namespace flopwatch::impl::mpi
