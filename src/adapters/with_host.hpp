// How an adapter's entry points reach the runtime.
#pragma once

#include <cerrno>

#include "ports/adapter.hpp"
#include "ports/tool_host.hpp"

namespace flopwatch::impl {

// Runs `work` with the runtime's ToolHost, unless there is none for this adapter. It lets no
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

}  // namespace flopwatch::impl
