// What the clients in this process have created through the tool.
#pragma once

#include <flopwatch/flopwatch.h>
#include <pthread.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "adapters/with_host.hpp"

namespace flopwatch::impl::perfstubs {

// Nothing calls the runtime while it holds the lock.
struct Catalogue {
  std::mutex mutex;
  std::set<flopwatch_event> timers;
  std::map<std::int32_t, std::string> counters;              // their names, by gauge
  std::map<std::string, std::set<int>> phases_of_their_own;  // the indices, by prefix
};

// Never destroyed, since clients keep their handles for good.
inline Catalogue& catalogue() {
  static Catalogue* const only = [] {
    constexpr auto unlock = [] { catalogue().mutex.unlock(); };
    auto* const made = new Catalogue;
    pthread_atfork([] { catalogue().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *only;
}

}  // namespace flopwatch::impl::perfstubs
