#include "adapters/mpi/requests.hpp"

#include <new>
#include <utility>

namespace flopwatch::impl::mpi {

void Requests::note_reuse(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry == nullptr || !entry->pending.is_awaited()) return;
  if (!concurrent_ || !entry->pending.is_receive()) return take_pending(*entry).lose_sight();
  try {
    displaced_.insert({handle, {entry->pending, entry->posted, tick()}});
    entry->pending = {};
    entry->is_pending = false;
  } catch (const std::bad_alloc&) {
    take_pending(*entry);
    host->ran_out_of_memory();
  }
}

void Requests::note(MPI_Request handle, const Operation& operation) noexcept {
  const auto lock = lock_if_concurrent();
  if (Entry* entry = find_or_make(handle)) entry->at_start = operation;
}

Operation Requests::take_persistent(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  return entry != nullptr ? std::exchange(entry->at_start, {}) : Operation{};
}

void Requests::forget(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry == nullptr) return;
  entry->at_start = {};
  const Operation receive = take_pending(*entry);
  receive.lose_sight();
  if (receive.is_receive() && !receive.is_cancelled)
    host->remark("MPI_Request_free", "receives that were freed while under way are not counted");
}

void Requests::note_cancel(MPI_Request handle) noexcept {
  const auto lock = lock_if_concurrent();
  Entry* entry = find(handle);
  if (entry == nullptr || entry->pending.kind != Operation::Kind::receive) return;
  entry->pending.is_cancelled = true;
}

void Requests::post(MPI_Request handle, const Operation& operation) noexcept {
  if (!operation.is_awaited()) return;
  const auto lock = lock_if_concurrent();
  Entry* entry = find_or_make(handle);
  if (entry == nullptr) return;
  if (!entry->pending.is_awaited()) count_pending(1);
  entry->pending = operation;
  entry->posted = tick();
  entry->envelope.store({operation.peer, operation.tag, operation.comm == MPI_COMM_WORLD},
                        std::memory_order_relaxed);
  entry->is_pending.store(operation.is_receive(), std::memory_order_release);
}

Operation Requests::take(MPI_Request handle, Time when) noexcept {
  if (!any_pending()) return {};
  const auto lock = lock_if_concurrent();
  if (!displaced_.empty()) [[unlikely]] {
    for (auto [each, end] = displaced_.equal_range(handle); each != end; ++each) {
      if (when < each->second.posted || when >= each->second.reused) continue;
      count_pending(-1);
      return displaced_.extract(each).mapped().receive;
    }
  }
  Entry* entry = find(handle);
  return entry != nullptr && entry->posted <= when ? take_pending(*entry) : Operation{};
}

void Requests::note_match(MPI_Message message, const Operation& receive) noexcept {
  if (message == MPI_MESSAGE_NO_PROC) return;
  const auto lock = lock_if_concurrent();
  try {
    Operation& match = matches_[message] = receive;
    match.ticket = trace(Transfer::Kind::post, receive.comm, receive.peer, receive.tag, 0);
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
  }
}

Operation Requests::take_match(const MPI_Message* message) noexcept {
  if (message == nullptr || *message == MPI_MESSAGE_NO_PROC) return {};
  const auto lock = lock_if_concurrent();
  const auto match = matches_.extract(*message);
  Operation receive =
      match ? match.mapped() : Operation::receive(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_NULL);
  receive.posted_at = Operation::matched;
  return receive;
}

std::size_t Requests::list_pending(std::span<Envelope> receives) const {
  std::size_t count = 0;
  for (const Entry* each = newest_; each != nullptr && count < receives.size();
       each = each->older) {
    if (each->is_pending) receives[count++] = each->envelope;
  }
  return count;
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
    const auto [place, is_new] = entries_.try_emplace(handle);
    if (is_new) {
      place->second.older = newest_;
      newest_ = &place->second;
    }
    return &place->second;
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
    return nullptr;
  }
}

// Writers take turns, so these need no atomic addition.
Requests::Time Requests::tick() {
  const Time next = now() + 1;
  clock_.store(next, std::memory_order_relaxed);
  return next;
}

void Requests::count_pending(int change) {
  pending_.store(pending_.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
}

Operation Requests::take_pending(Entry& entry) {
  if (entry.pending.is_awaited()) count_pending(-1);
  entry.is_pending.store(false, std::memory_order_relaxed);
  return std::exchange(entry.pending, {});
}

}  // namespace flopwatch::impl::mpi
