// The one body that all wrappers share.
#pragma GCC diagnostic ignored "-Wshadow"  // see `from` below

#include "adapters/mpi/communicators.hpp"
#include "adapters/mpi/envelope.hpp"
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/requests.hpp"
#include "adapters/mpi/rules.hpp"
#include "adapters/mpi/signature.hpp"
#include "adapters/mpi/sizes.hpp"
#include "profile/profile.hpp"

using namespace flopwatch::impl::mpi;

// A wrapper's parameters hide these, where it has them.
constexpr std::nullptr_t from{};
constexpr std::nullptr_t to{};
constexpr std::nullptr_t root{};
constexpr std::nullptr_t tag{};
constexpr std::nullptr_t rtag{};
constexpr std::nullptr_t comm{};

#define WRAPPED_BY_HAND(name, parameters)                                            \
  FLOPWATCH_CHAINED_WRAPPER(name, parameters);                                       \
  FLOPWATCH_WRAPPER(name, parameters) {                                              \
    return flopwatch_MPI_##name##_chained(FLOPWATCH_UNWRAP parameters, PMPI_##name); \
  }

#define OBSERVE(name, parameters, call, ...)                                                    \
  const InsideMpi<flopwatch::impl::is_mpi_poll("MPI_" #name)> inside{                           \
      function_##name, envelope_of<peer_role_in(#parameters)>(from, to, root, tag, rtag, comm), \
      recording()};                                                                             \
  if (inside.is_nested()) return call parameters;                                               \
  auto afterwards = __VA_ARGS__;                                                                \
  const int outcome = call parameters;                                                          \
  afterwards(outcome);                                                                          \
  return outcome

// The observing is a function of its own so that the wrapper is only a test and a jump.
#define WRAP(name, parameters, when, ...)                                                   \
  static constinit flopwatch::impl::MpiFunction function_##name{"MPI_" #name,               \
                                                                peer_role_in(#parameters)}; \
  [[gnu::noinline]] static int observe_##name(FLOPWATCH_PARAMETERS(name, parameters)) {     \
    OBSERVE(name, parameters, PMPI_##name, __VA_ARGS__);                                    \
  }                                                                                         \
  FLOPWATCH_WRAPPER(name, parameters) {                                                     \
    return ((when) ? observe_##name : PMPI_##name)parameters;                               \
  }                                                                                         \
  FLOPWATCH_CHAINED_WRAPPER(name, parameters) {                                             \
    if (!(when)) return real parameters;                                                    \
    OBSERVE(name, parameters, real, __VA_ARGS__);                                           \
  }

#include "adapters/mpi/calls.def"
