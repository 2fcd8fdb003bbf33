// What an output can show. Reports stay pure: their callers ask this, and pass the Style in.
#pragma once

#include "reports/layout.hpp"

namespace flopwatch::impl {

bool is_terminal(int descriptor);
Style style_of(int descriptor);

}  // namespace flopwatch::impl
