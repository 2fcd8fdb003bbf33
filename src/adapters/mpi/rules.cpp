#include "adapters/mpi/rules.hpp"

#include <algorithm>
#include <chrono>

namespace flopwatch::impl::mpi {

void StatusOfCall::note_failure(int result, MPI_Comm comm, Ticket ticket) const {
  int error_class = MPI_SUCCESS;
  PMPI_Error_class(result, &error_class);
  if (error_class != MPI_ERR_TRUNCATE) return;
  Operation receive = Operation::receive(status_->MPI_SOURCE, status_->MPI_TAG, comm);
  receive.ticket = ticket;
  receive.lose_sight();
}

// A matched message is as good as received.
void Probing::note_found() const {
  if (message != nullptr && tracing())
    requests().note_match(*message, Operation::receive(from, tag, comm));
  if (following_partners() && from != MPI_PROC_NULL) {
    const int source = (*status).MPI_SOURCE;
    const std::uint32_t number = Partners::number_receive(comm, source, (*status).MPI_TAG);
    if (message == nullptr) partners().unnumber_receive(comm, source, (*status).MPI_TAG);
    partners().tell_of_message(message != nullptr ? CallPart::Kind::receive : CallPart::Kind::probe,
                               comm, source, (*status).MPI_TAG, size_received(*status), number,
                               true, 0);
  }
  Partners::note_completion();
}

Starting::Starting(int count, const MPI_Request* handles) noexcept : handles_{handles} {
  if (count <= 0 || handles == nullptr) return;
  operations_ = storage_.reserve(count);
  if (operations_ == nullptr) {
    host->ran_out_of_memory();
    return;
  }
  for (; count_ < count; ++count_)
    operations_[count_] = requests().take_persistent(handles[count_]);
}

void Starting::operator()(int result) const noexcept {
  for (int i = 0; i < count_; ++i) {
    const Operation& operation = operations_[i];
    if (operation.kind == Operation::Kind::nothing) continue;
    if (Requests::may_be_outdated() && result == MPI_SUCCESS) requests().note_reuse(handles_[i]);
    requests().note(handles_[i], operation);
    if (result != MPI_SUCCESS || !recording()) continue;
    requests().post(handles_[i], operation.posted());
    count_begun(operation, handles_[i]);
  }
}

// It may take longer than all the rest of the counting, so the estimate of the overhead gets it.
void Completion::copy_many_handles() const noexcept {
  constexpr int worth_timing = 512;
  const auto copy = [this] { std::copy_n(handles_, count_, earlier_handles_); };
  if (count_ < worth_timing) return copy();
  const auto start = std::chrono::steady_clock::now();
  copy();
  constexpr std::chrono::nanoseconds allocating_and_timing{200};
  const auto taken = std::chrono::steady_clock::now() - start + allocating_and_timing;
  host->spent(std::chrono::duration<double>{taken}.count());
}

void Completion::give_up(int count) noexcept {
  for (int i = 0; i < count; ++i) requests().take(handles_[i], Requests::now());
  host->ran_out_of_memory();
}

void Completion::count_completions(int result) noexcept {
  int error_class = MPI_SUCCESS;
  if (result != MPI_SUCCESS) PMPI_Error_class(result, &error_class);
  const bool see_statuses = error_class == MPI_ERR_IN_STATUS;

  if (result == MPI_SUCCESS || see_statuses) {
    int receives = 0;
    bool is_sampled = false;
    for (int i = 0, done = completions(); i < done; ++i) {
      if (see_statuses && statuses_[i].MPI_ERROR != MPI_SUCCESS) continue;
      const Operation operation = take(outputs_.indices != nullptr ? outputs_.indices[i] : i);
      if (operation.is_receive()) ++receives;
      if (operation.count_completed(statuses_[i])) is_sampled = true;
    }
    if (is_sampled) host->sampled_call_received(receives);
    Partners::note_completion();
  }
  // A receive that failed is gone.
  for (int i = 0; result != MPI_SUCCESS && i < count_; ++i) {
    if (handles_[i] == MPI_REQUEST_NULL) take(i).lose_sight();
  }
}

int Completion::completions() const {
  if (outputs_.flag != nullptr && *outputs_.flag == 0) return 0;
  if (outputs_.how_many != nullptr) {
    return *outputs_.how_many == MPI_UNDEFINED ? 0 : *outputs_.how_many;
  }
  if (outputs_.indices != nullptr) return *outputs_.indices == MPI_UNDEFINED ? 0 : 1;
  return count_;
}

}  // namespace flopwatch::impl::mpi
