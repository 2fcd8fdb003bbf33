#include "adapters/mpi/rules.hpp"

#include <utility>

namespace flopwatch::impl::mpi {

void Completing::watch(int count, MPI_Status*& statuses) noexcept {
  const bool one_status = outputs_.indices != nullptr && outputs_.how_many == nullptr;
  const bool ignored = statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE;
  MPI_Status* const lent = ignored ? status_storage_.reserve(one_status ? 1 : count) : nullptr;
  watched_ = watched_storage_.reserve(count);
  if (watched_ == nullptr || (ignored && lent == nullptr)) {
    for (int i = 0; i < count; ++i) requests().take(handles_[i]);
    return host->ran_out_of_memory();
  }
  if (ignored) statuses = lent;
  statuses_ = statuses;
  count_ = count;

  // As soon as a request completes, another thread can be given the same handle.
  taken_early_ = requests().concurrent();
  for (int i = 0; i < count; ++i) {
    watched_[i].handle = handles_[i];
    if (taken_early_) watched_[i].receive = requests().take(handles_[i]);
  }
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
  if (result == MPI_SUCCESS && !taken_early_) return;

  // A receive that failed is gone, and one that is still under way goes back.
  for (int i = 0; i < count_; ++i) {
    const Operation receive = take(i);
    if (handles_[i] != MPI_REQUEST_NULL) requests().post(handles_[i], receive);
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
  Watched& watched = watched_[index];
  return taken_early_ ? std::exchange(watched.receive, {}) : requests().take(watched.handle);
}

}  // namespace flopwatch::impl::mpi
