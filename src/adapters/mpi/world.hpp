#pragma once

#include <mpi.h>

#include "ports/adapter.hpp"

namespace flopwatch::impl::mpi {

// MPI_COMM_WORLD as a Job. It talks through PMPI on a communicator of its own, so its traffic is
// never counted and never meets the program's.
class World final : public Job {
 public:
  // MPI must be running.
  World();

  std::int32_t rank() const override { return rank_; }
  std::int32_t size() const override { return size_; }
  bool was_spawned() const override;

  void connect() override;
  void disconnect();
  void barrier() override;
  void send(std::int32_t to, std::string_view bytes) override;
  bool is_open_to_this_thread() const override;
  std::string receive(std::int32_t from, const char* awaited) override;

 private:
  std::string take_offer(std::int32_t from, std::size_t length);

  int rank_ = 0;
  int size_ = 1;
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace flopwatch::impl::mpi
