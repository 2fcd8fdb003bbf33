// The MPI_* symbols, each a jump to its wrapper.
//
// Among shared libraries the first definition wins, so wrappers in one are bypassed if -lmpi comes
// first on the link line. The packages therefore also link this file into the program itself, where
// it wins in any order. The symbols are weak, so that a program's own wrappers still link.
#include "adapters/mpi/signature.hpp"

#define WRAPPED_BY_HAND(name, parameters)                            \
  FLOPWATCH_SIGNATURE(flopwatch_MPI_, name, parameters);             \
  FLOPWATCH_SIGNATURE(MPI_, name, parameters) __attribute__((weak)); \
  FLOPWATCH_SIGNATURE(MPI_, name, parameters) { return flopwatch_MPI_##name parameters; }
#define WRAP(name, parameters, ...) WRAPPED_BY_HAND(name, parameters)

#include "adapters/mpi/calls.def"

// The packages ask the linker for this symbol, which pulls the file out of its archive.
extern "C" [[gnu::visibility("hidden")]] void flopwatch_mpi_entry_points() {}
