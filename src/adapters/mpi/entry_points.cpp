// The MPI_* symbols, each of which calls its wrapper.
//
// Among shared libraries the first definition wins, so wrappers in one are bypassed if -lmpi comes
// first on the link line. The packages therefore link this file into the program itself, where it
// wins in any order. The symbols are weak, so that a program's own wrappers still link.
// Programs in C link it too, so it must not need the C++ runtime.
#include <dlfcn.h>

#include <cerrno>
#include <cstdarg>

#include "adapters/mpi/signature.hpp"

namespace {

// The definition that ours hides: a preloaded tool's, or else MPI's own. `found` remembers it.
template <class Function>
Function* hidden(Function*& found, const char* name, Function* otherwise) {
  if (Function* known = __atomic_load_n(&found, __ATOMIC_RELAXED)) return known;
  const int hosts_errno = errno;
  auto* next = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  errno = hosts_errno;
  if (next == nullptr) next = otherwise;
  __atomic_store_n(&found, next, __ATOMIC_RELAXED);
  return next;
}

}  // namespace

// The first call takes the longer way. If it finds no other tool, later ones jump straight on.
// Either route is right, and around an atomic load GCC would copy all the arguments: hence
// volatile.
#define WRAPPED_BY_HAND(name, parameters)                              \
  FLOPWATCH_WRAPPER(name, parameters);                                 \
  FLOPWATCH_CHAINED_WRAPPER(name, parameters);                         \
  static decltype(PMPI_##name) chain_##name;                           \
  static auto* volatile route_##name = chain_##name;                   \
  static int chain_##name(FLOPWATCH_PARAMETERS(name, parameters)) {    \
    static decltype(&PMPI_##name) found;                               \
    auto* const next = hidden(found, "MPI_" #name, PMPI_##name);       \
    if (next == PMPI_##name) route_##name = flopwatch_MPI_##name;      \
    return FLOPWATCH_CALL_CHAINED(name, parameters, next);             \
  }                                                                    \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int MPI_##name( \
      FLOPWATCH_PARAMETERS(name, parameters)) {                        \
    return route_##name parameters;                                    \
  }
#define WRAP(name, parameters, ...) WRAPPED_BY_HAND(name, parameters)

#include "adapters/mpi/calls.def"

extern "C" [[gnu::weak, gnu::visibility("default")]] int MPI_Finalize() {
  static decltype(&PMPI_Finalize) found;
  return flopwatch_MPI_Finalize_chained(hidden(found, "MPI_Finalize", PMPI_Finalize));
}

// Other tools give it further arguments, such as the name of a region.
extern "C" [[gnu::weak, gnu::visibility("default")]] int MPI_Pcontrol(const int level, ...) {
  static decltype(&PMPI_Pcontrol) found;
  flopwatch_MPI_Pcontrol(level);
  va_list more;
  va_start(more, level);
  void* const first = va_arg(more, void*);
  void* const second = va_arg(more, void*);
  void* const third = va_arg(more, void*);
  va_end(more);
  return hidden(found, "MPI_Pcontrol", PMPI_Pcontrol)(level, first, second, third);
}

// The packages ask the linker for this symbol, which pulls the file out of its archive.
extern "C" [[gnu::visibility("hidden")]] void flopwatch_mpi_entry_points() {}
