#pragma once

#include <string>

namespace flopwatch::impl {

// Opens `library` so that it can use the symbols of `provider`, which is loaded already, although
// it does not name it. Making the provider global would do that too, but libraries that the program
// loads later would then get its BLAS or HDF5 in place of their own.
//
// Returns a handle that has the symbols of both. Throws std::runtime_error with the reason.
void* open_beside(const std::string& library, const std::string& provider);

}  // namespace flopwatch::impl
