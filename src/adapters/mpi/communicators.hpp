#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "adapters/mpi/host.hpp"
#include "profile/transfer.hpp"

namespace flopwatch::impl::mpi {

// Gives each communicator an id on which all its ranks agree, without a message: they all make the
// same calls on its parent in the same order. An entry outlives its communicator, whose requests
// may, until MPI gives the handle to another.
class Communicators {
 public:
  // A program may use sessions before MPI_Init and after MPI_Finalize, when there is no world.
  // The communicators that it makes then stay unknown.
  void note_predefined() noexcept;
  void note_end_of_world() { has_world_ = false; }
  bool has_world() const { return has_world_; }

  // These two are for calls that are collective over the parent. `made` may be MPI_COMM_NULL.
  // A copy need not be ready for use.
  void note_copy(MPI_Comm parent, MPI_Comm made) noexcept;
  void note_part(MPI_Comm parent, MPI_Comm made) noexcept;
  // For calls that only the new communicator's ranks make.
  void note_orphan(int tag, MPI_Comm made) noexcept;
  // For one that reaches outside the job.
  void forget(MPI_Comm made) noexcept;

  Communicator find(MPI_Comm comm) noexcept;
  // Returns how many it had before.
  std::uint64_t count_collective(MPI_Comm comm) noexcept;

 private:
  struct Entry {
    Communicator communicator;
    std::uint64_t children = 0;
    std::uint64_t collectives = 0;
  };

  // Takes the lock. If there is no memory, the communicator stays unknown.
  template <class Change>
  void change(Change how) noexcept;
  Communicator next_child_of(MPI_Comm parent);

  std::atomic<bool> has_world_{false};
  std::mutex mutex_;
  std::unordered_map<MPI_Comm, Entry> entries_;
  std::unordered_map<std::uint64_t, std::uint64_t> orphans_;  // how many, by tag and members
};

inline Communicators& communicators() { return lasting<Communicators>(); }

}  // namespace flopwatch::impl::mpi
