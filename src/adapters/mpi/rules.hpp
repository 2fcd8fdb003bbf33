// The rules of calls.def that must look at the arguments before the call, too.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>

#include "adapters/mpi/operation.hpp"
#include "adapters/mpi/requests.hpp"

namespace flopwatch::impl::mpi {

// Counts a send that completes in a later call, or a persistent operation's start.
inline void count_begun(const Operation& operation, MPI_Request handle) {
  if (const Begun begun = operation.count_now(false))
    requests().post(handle, operation.awaited(begun));
}

// `root` and `request` are null pointers for a call that has none.
template <std::uint32_t stream, class Root, class Request>
[[gnu::always_inline]] inline void count_collective(const Operation& reduction, MPI_Comm comm,
                                                    Root root, Request request) {
  constexpr bool ends = std::is_null_pointer_v<Request>;
  int root_rank = MPI_PROC_NULL;
  if constexpr (!std::is_null_pointer_v<Root>) root_rank = root;
  if (following_partners()) {
    [[maybe_unused]] const Begun begun =
        Partners::took_part(comm, stream, root_rank, reduction.bytes, ends);
    if constexpr (!ends) {
      const Operation whole{
          Operation::Kind::reduction, root_rank, stream, comm, reduction.bytes, 0};
      if (begun) requests().post(*request, whole.awaited(begun));
    }
  }
  reduction.count_now();
}

// A call that makes a communicator or a window, or a fence.
inline void count_set_up(Handle handle) {
  if (following_partners()) Partners::took_part(handle, stream::set_up, MPI_PROC_NULL, 0, true);
}

// Either size is negative if nothing goes that way.
inline void count_access(MPI_Win window, int target, double put, double got) {
  if (target == MPI_PROC_NULL || !counting()) return;
  if (following_partners()) partners().accessed(window, target, put, got);
  host->accessed(std::max(put, 0.0) + std::max(got, 0.0));
}

// MPI_Comm_free and its like. Afterwards the handle may already be another thread's.
struct Forgetting {
  template <class Mpi>
  explicit Forgetting(const Mpi* handle) {
    if (handle != nullptr) partners().forget(*handle);
  }
  void operator()(int /*result*/) const {}
};

// False, since a call that names something needs no attention itself.
inline bool note_name(Handle handle, const char* name) {
  if (attached()) partners().note_name(handle, name);
  return false;
}

// The status of a call, which is lent if the caller ignores it.
class StatusOfCall {
 public:
  explicit StatusOfCall(MPI_Status*& status)
      : status_{status != MPI_STATUS_IGNORE ? status : status = &lent_} {}
  StatusOfCall(const StatusOfCall&) = delete;

  const MPI_Status& operator*() const { return *status_; }
  // A receive that was cut short has still taken its message.
  void note_failure(int result, MPI_Comm comm, Ticket ticket = 0) const;

 private:
  MPI_Status lent_{};
  const MPI_Status* status_;
};

// A blocking receive.
class Receiving {
 public:
  Receiving(MPI_Status*& status, MPI_Comm comm) : status_{status}, comm_{comm} {}

  [[gnu::always_inline]] void operator()(int result) const {
    if (result != MPI_SUCCESS) return status_.note_failure(result, comm_);
    Operation::blocking_receive(comm_).count_received(*status_);
  }

 private:
  StatusOfCall status_;
  MPI_Comm comm_;
};

// MPI_Mrecv.
struct TakingMatch {
  void operator()(int result) const {
    result == MPI_SUCCESS ? void(match.count_received(*status))
                          : status.note_failure(result, match.comm, match.ticket);
  }

  StatusOfCall status;
  Operation match;
};

// A blocking receive and a send in one call.
struct Exchanging {
  [[gnu::always_inline]] void operator()(int result) const {
    if (result != MPI_SUCCESS) return status.note_failure(result, comm);
    MPI_Comm both = comm;  // so that the compiler knows it to be the same
    const Wanted wanted;
    if (Operation::send(count, type, to, tag, both).count_now(true, wanted) &&
        (*status).MPI_SOURCE != MPI_PROC_NULL)
      host->sampled_call_received(1);
    Operation::blocking_receive(both).count_received(*status, wanted);
  }

  StatusOfCall status;
  MPI_Count count;
  MPI_Datatype type;
  int to;
  int tag;
  MPI_Comm comm;
};

// A probe of any kind. `flag` is null for one that blocks, and `message` for one that matches none.
struct Probing {
  void operator()(int result) const {
    if (result != MPI_SUCCESS) return;
    flag != nullptr&&* flag == 0 ? Partners::note_empty_poll() : note_found();
  }
  void note_found() const;

  StatusOfCall status;
  int from;
  int tag;
  MPI_Comm comm;
  const int* flag;
  const MPI_Message* message;
};

// MPI_Imrecv, which clears the message's handle.
class ReceivingMatched {
 public:
  ReceivingMatched(const MPI_Message* message, const MPI_Request* request)
      : receive_{requests().take_match(message)}, request_{request} {}

  void operator()(int result) const {
    if (result == MPI_SUCCESS) requests().post(*request_, receive_);
  }

 private:
  Operation receive_;
  const MPI_Request* request_;
};

// MPI_Request_free. Afterwards the handle may already be another thread's, so this acts before.
struct Freeing {
  explicit Freeing(const MPI_Request* request) {
    if (request != nullptr) requests().forget(*request);
  }
  void operator()(int /*result*/) const {}
};

// An array for the length of one call, on the stack when it is short. Not initialised.
template <class T>
class Scratch {
 public:
  // Null if there is no memory.
  T* reserve(int count) noexcept {
    if (static_cast<std::size_t>(count) <= few_.size()) [[likely]] {
      return few_.data();
    }
    many_.reset(new (std::nothrow) T[static_cast<std::size_t>(count)]);
    return many_.get();
  }

 private:
  std::array<T, 32> few_;
  std::unique_ptr<T[]> many_;  // NOLINT(modernize-avoid-c-arrays): a vector would initialise it
};

// MPI_Start and MPI_Startall, which may give a request another handle.
class Starting {
 public:
  Starting(int count, const MPI_Request* handles) noexcept;
  Starting(const Starting&) = delete;

  void operator()(int result) const noexcept;

 private:
  const MPI_Request* handles_;
  int count_ = 0;
  Operation* operations_ = nullptr;
  Scratch<Operation> storage_;
};

// The waits and tests. They clear the handles that complete, so those are copied first.
class Completion {
 public:
  static constexpr int few = 16;

  // Where the call says what completed. With none of them, everything did.
  struct Outputs {
    const int* flag = nullptr;
    const int* how_many = nullptr;
    const int* indices = nullptr;  // just one, unless `how_many` is there
  };

  Completion(const Completion&) = delete;

  [[gnu::always_inline]] void operator()(int result) noexcept {
    const int* const found = outputs_.how_many != nullptr ? outputs_.how_many : outputs_.flag;
    if (count_ == 0) [[unlikely]] {
      return;
    }
    if (result == MPI_SUCCESS && found != nullptr && *found == 0) [[likely]] {
      return Partners::note_empty_poll();
    }
    count_completions(result);
  }

 protected:
  Completion(const MPI_Request* handles, Outputs outputs) : handles_{handles}, outputs_{outputs} {}
  ~Completion() = default;

  bool has_something_to_follow(int count) const {
    const bool has_some = Requests::any_pending() && count > 0 && handles_ != nullptr;
    return __builtin_expect(static_cast<long>(has_some), 1) != 0;
  }
  static bool is_ignored(const MPI_Status* statuses) {
    return statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE;
  }
  [[gnu::always_inline]] void follow(int count, MPI_Request* copies, const MPI_Status* statuses) {
    earlier_handles_ = copies;
    statuses_ = statuses;
    count_ = count;
    called_ = Requests::now();
    if (count > few) [[unlikely]] {
      copy_many_handles();
      return;
    }
    const volatile MPI_Request* const from = handles_;  // or the loop becomes a slower memmove
    for (int i = 0; i < count; ++i) copies[i] = from[i];
  }
  void give_up(int count) noexcept;

 private:
  void copy_many_handles() const noexcept;
  void count_completions(int result) noexcept;
  int completions() const;
  Operation take(int index) const { return requests().take(earlier_handles_[index], called_); }

  const MPI_Request* handles_;
  Outputs outputs_;
  int count_ = 0;
  MPI_Request* earlier_handles_;
  Requests::Time called_;
  const MPI_Status* statuses_;
};

class Completing : public Completion {
 public:
  [[gnu::always_inline]] Completing(int count, const MPI_Request* handles, MPI_Status*& statuses,
                                    Outputs outputs) noexcept
      : Completion{handles, outputs} {
    if (!has_something_to_follow(count)) return;
    const bool one_status = outputs.indices != nullptr && outputs.how_many == nullptr;
    MPI_Status* const used =
        is_ignored(statuses) ? status_storage_.reserve(one_status ? 1 : count) : statuses;
    MPI_Request* const copies = handle_storage_.reserve(count);
    if (copies == nullptr || used == nullptr) [[unlikely]] {
      give_up(count);
      return;
    }
    follow(count, copies, statuses = used);
  }

 private:
  Scratch<MPI_Request> handle_storage_;
  Scratch<MPI_Status> status_storage_;
};

// The same for at most `few`, with no call on the way and nothing to free.
class CompletingFew : public Completion {
 public:
  [[gnu::always_inline]] CompletingFew(int count, const MPI_Request* handles, MPI_Status*& statuses,
                                       Outputs outputs) noexcept
      : Completion{handles, outputs} {
    if (!has_something_to_follow(count)) return;
    if (is_ignored(statuses)) statuses = lent_statuses_.data();
    follow(count, copies_.data(), statuses);
  }

 private:
  std::array<MPI_Request, few> copies_;
  std::array<MPI_Status, few> lent_statuses_;
};

}  // namespace flopwatch::impl::mpi
