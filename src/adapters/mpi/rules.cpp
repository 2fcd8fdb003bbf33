#include "adapters/mpi/rules.hpp"

#include <utility>

namespace flopwatch::impl::mpi {

void Receiving::note_failure(int result) const {
  int error_class = MPI_SUCCESS;
  PMPI_Error_class(result, &error_class);
  if (error_class != MPI_ERR_TRUNCATE) return;
  Operation receive = Operation::receive(status_->MPI_SOURCE, status_->MPI_TAG, comm_);
  receive.ticket = ticket_;
  receive.lose_sight();
}

// As soon as a request completes, another thread can be given the same handle.
bool Completing::take_early(int count) noexcept {
  taken_early_ = receive_storage_.reserve(count);
  if (taken_early_ == nullptr) return false;
  for (int i = 0; i < count; ++i) taken_early_[i] = requests().take(handles_[i]);
  return true;
}

void Completing::give_up(int count) noexcept {
  for (int i = 0; i < count; ++i) requests().take(handles_[i]);
  host->ran_out_of_memory();
}

void Completing::count_completions(int result) noexcept {
  int error_class = MPI_SUCCESS;
  if (result != MPI_SUCCESS) PMPI_Error_class(result, &error_class);
  const bool see_statuses = error_class == MPI_ERR_IN_STATUS;

  if (result == MPI_SUCCESS || see_statuses) {
    for (int i = 0, done = completions(); i < done; ++i) {
      if (see_statuses && statuses_[i].MPI_ERROR != MPI_SUCCESS) continue;
      take(outputs_.indices != nullptr ? outputs_.indices[i] : i).count_completed(statuses_[i]);
    }
  }
  if (result == MPI_SUCCESS && taken_early_ == nullptr) return;

  // A receive that failed is gone, and one that is still under way goes back.
  for (int i = 0; i < count_; ++i) {
    const Operation receive = take(i);
    if (handles_[i] != MPI_REQUEST_NULL) {
      requests().post(handles_[i], receive);
    } else {
      receive.lose_sight();
    }
  }
}

int Completing::completions() const {
  if (outputs_.flag != nullptr && *outputs_.flag == 0) return 0;
  if (outputs_.how_many != nullptr) {
    return *outputs_.how_many == MPI_UNDEFINED ? 0 : *outputs_.how_many;
  }
  if (outputs_.indices != nullptr) return *outputs_.indices == MPI_UNDEFINED ? 0 : 1;
  return count_;
}

Operation Completing::take(int index) {
  return taken_early_ != nullptr ? std::exchange(taken_early_[index], {})
                                 : requests().take(earlier_handles_[index]);
}

}  // namespace flopwatch::impl::mpi
