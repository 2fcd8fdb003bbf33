#pragma once

#include <string>
#include <string_view>

#include "adapters/loading/library.hpp"

namespace flopwatch::impl {

// The name of the binary interface of an MPI, or of the one that a library uses, as in the names of
// the MPI layers.
std::string abi_of(const Library& mpi);

// Loads the layer for that MPI. `choice` is a value of `flopwatch run --mpi`. Throws
// std::runtime_error with the reason.
Library load_mpi_layer(const Library& mpi, std::string_view choice = "auto");

}  // namespace flopwatch::impl
