// What the two halves of the Kokkos tool share.
#pragma once

#include <flopwatch/flopwatch.h>

#define KOKKOS_HOOK extern "C" [[gnu::visibility("default")]] void

namespace flopwatch::impl::kokkos {

// The event for one of Kokkos's labels. It takes no lock once the label is known.
flopwatch_event event_named(const char* label) noexcept;

// For the pairs whose end names nothing. Each thread has its own stack.
void push(flopwatch_event event) noexcept;
void pop() noexcept;

}  // namespace flopwatch::impl::kokkos
