// The MPI layer's link to the runtime.
#pragma once

#include <flopwatch/flopwatch.h>

#include "runtime/adapter.hpp"

namespace flopwatch::impl::mpi {

// Set when the layer is loaded. It stays null if the core is of another version, and then every
// call passes straight through.
inline constinit const AdapterHost* host = nullptr;

inline bool attached() { return host != nullptr; }
inline bool recording() { return FLOPWATCH_INTERNAL_OPEN() && attached(); }

// Counts its lifetime as time inside MPI, also when an error handler throws.
class InsideMpi {
 public:
  InsideMpi(const char* call, bool counted) : counted_{counted} {
    if (counted_) host->enter_call(call);
  }
  ~InsideMpi() {
    if (counted_) host->leave_call();
  }
  InsideMpi(const InsideMpi&) = delete;
  InsideMpi& operator=(const InsideMpi&) = delete;

 private:
  bool counted_;
};

}  // namespace flopwatch::impl::mpi
