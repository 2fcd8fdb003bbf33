#pragma once

#include "record/registry.hpp"

namespace flopwatch::impl {

// Registers a name that the program has given, and reports any misuse. Gives no_id on failure.
std::int32_t enrol(Names Registry::*kind, const char* name, ClassId group = no_id,
                   const char* unit = nullptr) noexcept;

}  // namespace flopwatch::impl
