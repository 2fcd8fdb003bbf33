// The one body that all wrappers share.
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/requests.hpp"
#include "adapters/mpi/rules.hpp"
#include "adapters/mpi/signature.hpp"
#include "adapters/mpi/sizes.hpp"

using namespace flopwatch::impl::mpi;

#define WRAPPED_BY_HAND(name, parameters)
#define WRAP(name, parameters, when, ...)                 \
  FLOPWATCH_SIGNATURE(flopwatch_MPI_, name, parameters) { \
    if (!(when)) return PMPI_##name parameters;           \
    const InsideMpi inside{"MPI_" #name, recording()};    \
    auto afterwards = __VA_ARGS__;                        \
    const int outcome = PMPI_##name parameters;           \
    afterwards(outcome);                                  \
    return outcome;                                       \
  }

#include "adapters/mpi/calls.def"
