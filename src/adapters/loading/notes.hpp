#pragma once

#include <dlfcn.h>

#include <exception>

#include "system/environment.hpp"
#include "system/host_guard.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

// Runs `work` so that the program notices nothing of it. If it throws, the user is told why.
template <class Work>
void or_explain(Work work) noexcept {
  const HostGuard guard;
  try {
    work();
  } catch (const std::exception& problem) {
    if (is_first_rank()) warn(problem.what());
  }
  dlerror();  // a search that found nothing has left a message
}

}  // namespace flopwatch::impl
