#pragma once

#include <string>

#include "adapters/run/library.hpp"

namespace flopwatch::impl::run {

// The name of an MPI library's binary interface, as in the names of the MPI layers.
std::string abi_of(const Library& mpi);

}  // namespace flopwatch::impl::run
