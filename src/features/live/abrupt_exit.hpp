#pragma once

#include "system/diversion.hpp"

namespace flopwatch::impl {

// Gives the process its last words when it ends without running its exit handlers, once the
// diversion is applied.
void watch_abrupt_exits(Diversion& diversion);

}  // namespace flopwatch::impl
