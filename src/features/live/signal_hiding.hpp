#pragma once

#include "system/diversion.hpp"

namespace flopwatch::impl {

// Hides the signal watch from the program and its libraries, once the diversion is applied. A
// handler that passes a signal on to the one before it would otherwise take ours for one that will
// act on it.
void hide_signal_watch(Diversion& diversion);

}  // namespace flopwatch::impl
