// The profilers that events can be passed on to. Each is found at run time.
#pragma once

#include <memory>
#include <stdexcept>

#include "features/forwarding/forwarder.hpp"

namespace flopwatch::impl {

// Says why a tool cannot be used.
struct Unavailable : std::runtime_error {
  using runtime_error::runtime_error;
};

// Initialises the PerfStubs tool that is loaded. `lacking` is told of each function that it should
// have but can do without.
std::unique_ptr<Tool> open_perfstubs(void (*lacking)(const char* function));

std::unique_ptr<Tool> open_nvtx();

}  // namespace flopwatch::impl
