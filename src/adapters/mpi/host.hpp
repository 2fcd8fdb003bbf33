// The MPI layer's link to the runtime.
#pragma once

#include <flopwatch/flopwatch.h>

#include "runtime/adapter.hpp"

namespace flopwatch::impl::mpi {

// Set when the layer is loaded. It stays null if the core is of another version, and then every
// call passes straight through.
inline constinit const AdapterHost* host = nullptr;

inline bool attached() { return host != nullptr; }
inline bool recording() { return FLOPWATCH_INTERNAL_OPEN(WORK) && attached(); }

// Counts its lifetime as time inside MPI, also when an error handler throws.
class InsideMpi {
 public:
  InsideMpi(MpiFunction& function, bool wanted)
      : counted_{wanted && host->enter_call(function)}, nested_{wanted && !counted_} {}
  ~InsideMpi() {
    if (counted_) host->leave_call();
  }
  InsideMpi(const InsideMpi&) = delete;
  InsideMpi& operator=(const InsideMpi&) = delete;

  // Whether the call comes from inside another: from MPI itself, a callback, or another tool.
  bool is_nested() const { return nested_; }

 private:
  bool counted_;
  bool nested_;
};

}  // namespace flopwatch::impl::mpi
