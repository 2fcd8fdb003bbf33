#pragma once

#include <mpi.h>

#include "ports/job.hpp"

namespace flopwatch::impl::mpi {

// Moves a Job's bytes. It talks through PMPI on a communicator of its own, so its traffic is never
// counted and never meets the program's.
class Channel {
 public:
  // Takes over the communicator.
  void open(MPI_Comm own);
  void close();

  void barrier();
  void send(Rank to, std::string_view bytes);
  std::string receive(Rank from, const char* awaited);
  void exchange(std::span<const Parcel> parcels,
                const std::function<void(Rank, std::string_view)>& take);

 private:
  void await_message(Rank from, const char* awaited);
  std::string take_offer(Rank from, std::size_t length);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int exchanges_ = 0;
};

// The ranks of one of the program's communicators as a Job, or as a `Base` that derives from it.
template <class Base>
class RanksOf : public Base {
 public:
  // MPI must be running.
  explicit RanksOf(MPI_Comm comm) {
    PMPI_Comm_rank(comm, &rank_);
    PMPI_Comm_size(comm, &size_);
  }

  Rank rank() const final { return rank_; }
  std::int32_t size() const final { return size_; }
  void barrier() final { channel_.barrier(); }
  void send(Rank to, std::string_view bytes) final { channel_.send(to, bytes); }
  std::string receive(Rank from, const char* awaited) final {
    return channel_.receive(from, awaited);
  }
  void exchange(std::span<const Parcel> parcels,
                const std::function<void(Rank, std::string_view)>& take) final {
    channel_.exchange(parcels, take);
  }
  bool is_open_to_this_thread() const final {
    int threading = MPI_THREAD_SINGLE;
    int is_main = 0;
    PMPI_Query_thread(&threading);
    PMPI_Is_thread_main(&is_main);
    return size_ == 1 || threading >= MPI_THREAD_SERIALIZED || is_main != 0;
  }
  void disconnect() { channel_.close(); }

 protected:
  ~RanksOf() = default;
  Channel& channel() { return channel_; }

 private:
  int rank_ = 0;
  int size_ = 1;
  Channel channel_;
};

// Some of the world's ranks, all of which have flopwatch.
class Part final : public RanksOf<Job> {
 public:
  explicit Part(MPI_Comm comm) : RanksOf{comm}, comm_{comm} {}
  void connect() override;

 private:
  MPI_Comm comm_;
};

}  // namespace flopwatch::impl::mpi
