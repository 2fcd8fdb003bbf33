#pragma once

#include <span>
#include <string>
#include <vector>

#include "features/sampling/code_map.hpp"

namespace flopwatch::impl::sampling {

// The symbols that cover the addresses, which are the file's and in rising order. One is empty if
// there is none, or if the file is no longer the one that was loaded.
std::vector<std::string> symbols_at(const CodeObject& object, std::span<const Address> addresses);

// Judged from its code in memory.
bool is_unoptimised(const CodeObject& object, Address function);

}  // namespace flopwatch::impl::sampling
