// Reading an input by its content.
#pragma once

#include "readers/reading.hpp"
#include "readers/source.hpp"

namespace flopwatch::impl {

// Throws ReadError.
Profile read_profile(Source bytes, const ReadOptions& options);

}  // namespace flopwatch::impl
