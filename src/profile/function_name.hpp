#pragma once

#include <string>

namespace flopwatch::impl {

// A symbol as the programmer wrote it: "ns::Solver<double>::step" for C++, without parameters, and
// "heat::step" for a procedure of a Fortran module. A compiler's clones go by their function's
// name, but the body of an OpenMP region keeps its ending.
std::string function_name(const std::string& symbol);

}  // namespace flopwatch::impl
