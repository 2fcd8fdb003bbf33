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

// FLOPWATCH_PARAMETERS(Wait, (request, status)) gives: MPI_Request* request, MPI_Status* status
#define FLOPWATCH_PARAMETERS(name, parameters) \
  FLOPWATCH_RESCAN(FLOPWATCH_START_DECLARING(PMPI_##name, FLOPWATCH_UNWRAP parameters))

// Each call has two wrappers. The first makes the call through PMPI. The second, for when another
// tool is to see the call, makes it through `real`; the added argument costs a few nanoseconds.
#define FLOPWATCH_WRAPPER(name, parameters)                           \
  extern "C" [[gnu::visibility("default")]] int flopwatch_MPI_##name( \
      FLOPWATCH_PARAMETERS(name, parameters))
#define FLOPWATCH_CHAINED_WRAPPER(name, parameters)                                           \
  extern "C"                                                                                  \
      [[gnu::visibility("default")]] int flopwatch_MPI_##name##_chained(FLOPWATCH_PARAMETERS( \
          name, parameters) FLOPWATCH_COMMA_AFTER parameters decltype(&PMPI_##name) real)
#define FLOPWATCH_CALL_CHAINED(name, parameters, real) \
  flopwatch_MPI_##name##_chained(FLOPWATCH_UNWRAP parameters FLOPWATCH_COMMA_AFTER parameters real)

extern "C" [[gnu::visibility("default")]] int flopwatch_MPI_Finalize();
extern "C" [[gnu::visibility("default")]] int flopwatch_MPI_Finalize_chained(int (*real)());
extern "C" [[gnu::visibility("default")]] int flopwatch_MPI_Pcontrol(int level, ...);

// The preprocessor does not recurse, so each step leaves the next for a later scan.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FLOPWATCH_UNWRAP(...) __VA_ARGS__
#define FLOPWATCH_COMMA_AFTER(...) __VA_OPT__(, )
#define FLOPWATCH_START_DECLARING(function, ...) \
  __VA_OPT__(FLOPWATCH_DECLARE(function, 0, __VA_ARGS__, ))
#define FLOPWATCH_DECLARE(function, index, first, ...)                                 \
  ::flopwatch::impl::mpi::Parameter<index, decltype(function)>::Type first __VA_OPT__( \
      , FLOPWATCH_DECLARE_LATER FLOPWATCH_PARENTHESES(function, index + 1, __VA_ARGS__))
#define FLOPWATCH_DECLARE_LATER() FLOPWATCH_DECLARE
#define FLOPWATCH_PARENTHESES ()
#define FLOPWATCH_SCAN_4(...) \
  FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(FLOPWATCH_UNWRAP(__VA_ARGS__))))
#define FLOPWATCH_RESCAN(...) FLOPWATCH_SCAN_4(FLOPWATCH_SCAN_4(FLOPWATCH_SCAN_4(__VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)
