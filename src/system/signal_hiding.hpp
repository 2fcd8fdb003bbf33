#pragma once

#include "system/diversion.hpp"

namespace flopwatch::impl {

// Once the diversion is applied, the program sees its own signal handlers and none of flopwatch's.
// Only the first call adds anything.
void hide_signal_handlers(Diversion& diversion);

}  // namespace flopwatch::impl
