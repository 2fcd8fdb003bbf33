// What the parts of the preloaded library share.
#pragma once

#include <dlfcn.h>

#include <atomic>

#include "system/loaded_object.hpp"

#define PRELOADED extern "C" [[gnu::visibility("default")]]

namespace flopwatch::impl::run {

// The C library's function that one of ours hides. Looking it up is not safe in a signal handler,
// so that is done at the start, unless a call comes even earlier.
template <class Function>
class Hidden {
 public:
  explicit constexpr Hidden(const char* name) : name_{name} {}

  Function* get() {
    if (found_ == nullptr) found_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
    return found_;
  }

 private:
  const char* name_;
  std::atomic<Function*> found_{nullptr};
};

// Looks at the libraries that are loaded, as it does at each later one.
void watch_loaded_libraries();
// Whether one of them has MPI_Init, and none the profiling interface.
bool mpi_lacks_pmpi();
// For a library that has PetscInitialize.
void watch_petsc(const LoadedObject& library);

}  // namespace flopwatch::impl::run
