// An error handler may jump out of the MPI call that failed, which then never returns to its
// wrapper. So the call is ended before the handler runs.
#pragma once

#include "system/loaded_object.hpp"

namespace flopwatch::impl::mpi {

// A function that ends the call and then runs `handler`, or else `handler` itself.
Address stand_in_for(Address handler);

// Replaces the handler. False, since the call that makes it needs no more attention.
template <class Handler>
bool intercept(Handler*& handler) {
  handler = pointer_to<Handler>(stand_in_for(address_in(handler)));
  return false;
}

}  // namespace flopwatch::impl::mpi
