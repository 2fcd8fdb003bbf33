#pragma once

#include <mpi.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "adapters/mpi/operation.hpp"

namespace flopwatch::impl::mpi {

// What the program's requests stand for: the persistent ones, and receives that are under way.
// Entries are emptied but never erased. MPI reuses its handles, so once warm nothing is allocated.
//
// As soon as a request completes, another thread can be given its handle, before the wait has
// taken the receive from here. So each receive has the range of `now` for which the handle was its.
class Requests {
 public:
  using Time = std::uint64_t;

  // Until told otherwise it assumes MPI_THREAD_MULTIPLE, and locks.
  static void set_concurrent(bool concurrent) { concurrent_ = in_doubt_ = concurrent; }
  // A receive may have ended unseen, as when an error handler jumps out of its wait.
  static void note_doubt() { in_doubt_ = true; }
  static bool any_pending() { return pending_.load(std::memory_order_relaxed) != 0; }
  // Whether a new request may have the handle of a receive that is still noted.
  static bool may_be_outdated() {
    return in_doubt_.load(std::memory_order_relaxed) && any_pending();
  }
  static Time now() { return clock_.load(std::memory_order_relaxed); }

  void note_reuse(MPI_Request handle) noexcept;
  // A persistent request, to be counted at each start.
  void note(MPI_Request handle, const Operation& operation) noexcept;
  // Undoes `note`, and returns the operation, or nothing if there is none.
  Operation take_persistent(MPI_Request handle) noexcept;
  void forget(MPI_Request handle) noexcept;
  void note_cancel(MPI_Request handle) noexcept;

  // A receive, or an operation in the sample, that is under way.
  void post(MPI_Request handle, const Operation& operation) noexcept;
  // Undoes `post`, and returns the receive that had the handle at that time, or nothing.
  Operation take(MPI_Request handle, Time when) noexcept;

  // For a timeline: a message that a probe has matched, until it is received.
  void note_match(MPI_Message message, const Operation& receive) noexcept;
  Operation take_match(const MPI_Message* message) noexcept;

  // As ListReceives. It takes no lock, since the program's threads may take none either.
  std::size_t list_pending(std::span<Envelope> receives) const;

 private:
  struct Entry {
    Operation at_start{};
    Operation pending{};
    Time posted = 0;
    // For other threads.
    std::atomic<bool> is_pending{false};
    std::atomic<Envelope> envelope{};
    const Entry* older = nullptr;
  };
  struct Displaced {
    Operation receive;
    Time posted;
    Time reused;
  };

  std::unique_lock<std::mutex> lock_if_concurrent();
  Entry* find(MPI_Request handle);
  Entry* find_or_make(MPI_Request handle);
  static Time tick();
  static void count_pending(int change);
  static Operation take_pending(Entry& entry);

  // Static, so that every test and wait can read them without asking whether `requests` exists.
  static inline constinit bool concurrent_ = true;
  static inline constinit std::atomic<bool> in_doubt_{true};
  static inline constinit std::atomic<std::ptrdiff_t> pending_{0};
  static inline constinit std::atomic<Time> clock_{0};
  std::atomic<const Entry*> newest_{nullptr};
  std::mutex mutex_;
  std::unordered_map<MPI_Request, Entry> entries_;
  std::unordered_multimap<MPI_Request, Displaced> displaced_;
  std::unordered_map<MPI_Message, Operation> matches_;
};

inline Requests& requests() { return lasting<Requests>(); }

}  // namespace flopwatch::impl::mpi
