#pragma once

#include <poll.h>

#include <mutex>

namespace flopwatch::impl {

// For a snapshot, which may be taken while a signal has stopped the lock's holder for good. The
// result owns no lock if that has not come free in a tenth of a second.
inline std::unique_lock<std::mutex> bounded_lock(std::mutex& mutex) {
  std::unique_lock lock{mutex, std::try_to_lock};
  for (int tries = 0; !lock && tries < 100; ++tries) {
    poll(nullptr, 0, 1);
    static_cast<void>(lock.try_lock());
  }
  return lock;
}

}  // namespace flopwatch::impl
