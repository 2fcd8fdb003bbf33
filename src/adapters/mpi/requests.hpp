#pragma once

#include <mpi.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <unordered_map>

#include "adapters/mpi/operation.hpp"

namespace flopwatch::impl::mpi {

// What the program's requests stand for: the persistent ones, and receives that are under way.
// Entries are emptied but never erased. MPI reuses its handles, so once warm nothing is allocated.
class Requests {
 public:
  // Until told otherwise it assumes MPI_THREAD_MULTIPLE, and locks.
  static void set_concurrent(bool concurrent) { concurrent_ = concurrent; }
  static bool concurrent() { return concurrent_; }
  static bool any_pending() { return pending_.load(std::memory_order_relaxed) != 0; }

  // A new persistent request, to be counted at each start.
  void note(MPI_Request handle, const Operation& operation) noexcept;
  void start(MPI_Request handle) noexcept;
  void forget(MPI_Request handle) noexcept;
  // From then on, only its status can tell whether a receive takes a message.
  void note_cancel(MPI_Request handle) noexcept;

  // A receive that is under way.
  void post(MPI_Request handle, const Operation& receive) noexcept;
  // Undoes `post`, and returns the receive, or nothing if there is none.
  Operation take(MPI_Request handle) noexcept;

  // For a timeline: a message that a probe has matched, until it is received.
  void note_match(MPI_Message message, const Operation& receive) noexcept;
  Operation take_match(const MPI_Message* message) noexcept;

 private:
  struct Entry {
    Operation at_start{};
    Operation pending{};
  };

  std::unique_lock<std::mutex> lock_if_concurrent();
  Entry* find(MPI_Request handle);
  Entry* find_or_make(MPI_Request handle);
  static void set_pending(Entry& entry, const Operation& operation);

  // Static, so that every test and wait can read them without asking whether `requests` exists.
  static inline constinit bool concurrent_ = true;
  static inline constinit std::atomic<std::size_t> pending_{0};
  std::mutex mutex_;
  std::unordered_map<MPI_Request, Entry> entries_;
  std::unordered_map<MPI_Message, Operation> matches_;
};

inline Requests& requests() { return lasting<Requests>(); }

}  // namespace flopwatch::impl::mpi
