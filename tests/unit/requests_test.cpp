// The table of requests, with real threads. It means most under ThreadSanitizer.
#include "adapters/mpi/requests.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <deque>
#include <thread>
#include <type_traits>

namespace flopwatch::impl::mpi {

// No timeline is recorded here.
Ticket trace(Transfer::Kind /*kind*/, MPI_Comm /*comm*/, int /*peer*/, int /*tag*/,
             double /*bytes*/, Ticket /*ticket*/) {
  return 0;
}

namespace {

// As MPI does, it gives a handle to the next caller as soon as its request has completed.
class Handles {
 public:
  MPI_Request take() {
    const std::lock_guard lock{mutex_};
    if (free_.empty()) return std::bit_cast<MPI_Request>(++made_);
    MPI_Request handle = free_.back();
    free_.pop_back();
    return handle;
  }
  void give_back(MPI_Request handle) {
    const std::lock_guard lock{mutex_};
    free_.push_back(handle);
  }

 private:
  std::mutex mutex_;
  std::deque<MPI_Request> free_;
  std::conditional_t<std::is_pointer_v<MPI_Request>, std::intptr_t, int> made_ = 0;
};

TEST(Requests, EachThreadGetsItsOwnReceivesBackThoughHandlesAreReused) {
  Handles handles;
  const auto receive_from = [&](int source) {
    for (int tag = 0; tag < 20'000; ++tag) {
      MPI_Request handle = handles.take();
      if (Requests::may_be_outdated()) requests().note_reuse(handle);
      requests().post(handle, {Operation::Kind::receive, source, tag, {}, 0, 0});
      const Requests::Time waited = Requests::now();
      handles.give_back(handle);
      if (tag % 64 == 0) std::this_thread::yield();
      const Operation taken = requests().take(handle, waited);
      ASSERT_EQ(std::pair(taken.peer, taken.tag), std::pair(source, tag));
    }
  };
  {
    std::deque<std::jthread> threads;
    for (int source = 1; source <= 4; ++source) threads.emplace_back(receive_from, source);
  }
  EXPECT_FALSE(Requests::any_pending());
}

}  // namespace
}  // namespace flopwatch::impl::mpi
