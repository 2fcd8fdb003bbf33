// What the clients in this process have created through the tool.
#pragma once

#include <flopwatch/flopwatch.h>
#include <pthread.h>

#include <cerrno>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "runtime/adapter.hpp"
#include "runtime/tool_host.hpp"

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

// Runs `work` with the runtime's ToolHost, unless the core is of another version. It lets no
// exception or change of errno escape.
template <class Work>
void with_host(Work work) noexcept {
  const int hosts_errno = errno;
  static const AdapterHost* const host = flopwatch_internal_adapter_host(adapter_version);
  try {
    if (host != nullptr) work(*host->tools);
  } catch (...) {
    host->ran_out_of_memory();
  }
  errno = hosts_errno;
}

}  // namespace flopwatch::impl::perfstubs
