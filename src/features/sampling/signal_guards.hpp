#pragma once

#include "system/diversion.hpp"

namespace flopwatch::impl::sampling {

// A timer's signal stays pending while a thread blocks it. It would then interrupt a call that
// unblocks signals to wait, or be taken by one that accepts any. Once the diversion is applied, the
// first kind leaves the borrowed signal blocked, and the second gets it back for the program. So
// does setting a stack for signals that our handler would overflow.
void add_signal_guards(Diversion& diversion);

}  // namespace flopwatch::impl::sampling
