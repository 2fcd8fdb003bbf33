// Turns the parameter names in calls.def into a declaration, with the types that mpi.h gives them.
#pragma once

#include <mpi.h>

#include <cstddef>

namespace flopwatch::impl::mpi {

template <std::size_t index, class Function>
struct Parameter;

template <class First, class... Rest>
struct Parameter<0, int(First, Rest...)> {
  using Type = First;
};

template <std::size_t index, class First, class... Rest>
struct Parameter<index, int(First, Rest...)> : Parameter<index - 1, int(Rest...)> {};

}  // namespace flopwatch::impl::mpi

// FLOPWATCH_SIGNATURE(MPI_, Wait, (request, status)) gives
//   int MPI_Wait(MPI_Request* request, MPI_Status* status)
#define FLOPWATCH_SIGNATURE(prefix, name, parameters)         \
  extern "C" [[gnu::visibility("default")]] int prefix##name( \
      FLOPWATCH_RESCAN(FLOPWATCH_START_DECLARING(PMPI_##name, FLOPWATCH_UNWRAP parameters)))

// The preprocessor does not recurse, so each step leaves the next for a later scan.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FLOPWATCH_UNWRAP(...) __VA_ARGS__
#define FLOPWATCH_START_DECLARING(function, ...) FLOPWATCH_DECLARE(function, 0, __VA_ARGS__, )
#define FLOPWATCH_DECLARE(function, index, first, ...)                                 \
  ::flopwatch::impl::mpi::Parameter<index, decltype(function)>::Type first __VA_OPT__( \
      , FLOPWATCH_DECLARE_LATER FLOPWATCH_PARENTHESES(function, index + 1, __VA_ARGS__))
#define FLOPWATCH_DECLARE_LATER() FLOPWATCH_DECLARE
#define FLOPWATCH_PARENTHESES ()
#define FLOPWATCH_SCAN_4(...) \
  FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(__VA_ARGS__))))
#define FLOPWATCH_RESCAN(...) FLOPWATCH_SCAN_4(FLOPWATCH_SCAN_4(FLOPWATCH_SCAN_4(__VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)
