#include "adapters/mpi/requests.hpp"

#include <new>

namespace flopwatch::impl::mpi {

void Requests::note(MPI_Request handle, const Operation& operation) noexcept {
  const auto lock = lock_if_concurrent();
  if (Entry* entry = find_or_make(handle)) entry->at_start = operation;
}

void Requests::start(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry == nullptr) return;
  if (entry->at_start.is_receive()) set_pending(*entry, entry->at_start.posted());
  entry->at_start.count_now();
}

void Requests::forget(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  if (Entry* entry = find(handle)) {
    entry->at_start = {};
    entry->pending.lose_sight();
    set_pending(*entry, {});
  }
}

void Requests::note_cancel(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry != nullptr && entry->pending.kind == Operation::Kind::receive)
    entry->pending.peer = MPI_ANY_SOURCE;
}

void Requests::post(MPI_Request handle, const Operation& receive) noexcept {
  if (!receive.is_receive()) return;
  const auto lock = lock_if_concurrent();
  if (Entry* entry = find_or_make(handle)) set_pending(*entry, receive);
}

Operation Requests::take(MPI_Request handle) noexcept {
  if (!any_pending()) return {};
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry == nullptr) return {};
  const Operation receive = entry->pending;
  set_pending(*entry, {});
  return receive;
}

void Requests::note_match(MPI_Message message, const Operation& receive) noexcept {
  if (message == MPI_MESSAGE_NO_PROC) return;
  const auto lock = lock_if_concurrent();
  try {
    matches_[message] = receive.posted();
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
  }
}

Operation Requests::take_match(const MPI_Message* message) noexcept {
  if (message == nullptr || *message == MPI_MESSAGE_NO_PROC) return {};
  const auto lock = lock_if_concurrent();
  const auto match = matches_.extract(*message);
  return match ? match.mapped() : Operation::receive(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_NULL);
}

std::unique_lock<std::mutex> Requests::lock_if_concurrent() {
  return concurrent_ ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
}

Requests::Entry* Requests::find(MPI_Request handle) {
  const auto entry = entries_.find(handle);
  return entry != entries_.end() ? &entry->second : nullptr;
}

Requests::Entry* Requests::find_or_make(MPI_Request handle) {
  try {
    return &entries_[handle];
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
    return nullptr;
  }
}

void Requests::set_pending(Entry& entry, const Operation& operation) {
  const std::size_t others =
      pending_.load(std::memory_order_relaxed) - (entry.pending.is_receive() ? 1 : 0);
  pending_.store(others + (operation.is_receive() ? 1 : 0), std::memory_order_relaxed);
  entry.pending = operation;
}

}  // namespace flopwatch::impl::mpi
